"""The driver that keeps every frame."""
