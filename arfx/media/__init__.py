"""Frames, and the files and devices they come from."""
