"""The renderer for 3D models, which props and avatars share, and the head that hides them."""
