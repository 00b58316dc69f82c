"""OpenGL: the context, the canvas and what draws on it."""
