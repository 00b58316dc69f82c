"""From a face to a posed model."""
