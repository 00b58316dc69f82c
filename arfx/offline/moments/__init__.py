"""The best few seconds of a long recording."""
