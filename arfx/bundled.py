"""In a checkout, makes shaders/, assets/ and effects/ importable where the wheel puts them."""

from pathlib import Path

__path__ = [str(Path(__file__).parents[1])]
