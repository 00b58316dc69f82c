"""The arfx command."""
