"""The effect API."""
