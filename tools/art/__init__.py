"""The pictures, models and colour grades of the built-in effects."""
