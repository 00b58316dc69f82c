"""The error that arfx raises for anything its user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class ArfxError(Exception):
    """The message names the file or value and the cause. The command line prints it alone."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence to end a message about a misspelt name."""
    names = sorted(known)
    if close := get_close_matches(word, names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
