"""The driver that keeps only the newest frame."""
