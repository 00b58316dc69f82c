"""Fetch, verify and run the networks."""
