"""`arfx new` and `arfx check`: starting an effect, and seeing that it works."""
