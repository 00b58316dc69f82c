"""From landmarks to blendshapes, signals and events."""
