"""SMPTE timecode."""

import re
from fractions import Fraction

_TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})")


def advanced(timecode: str, frames: int, rate: Fraction) -> str | None:
    """The label `frames` later; None where `timecode` is not one."""
    if not (match := _TIMECODE.fullmatch(timecode)) or not (nominal := round(rate)):
        return None
    hours, minutes, seconds, frame = (int(match[part]) for part in (1, 2, 3, 5))
    # Drop-frame skips this many labels at the start of each minute but every tenth.
    skipped = nominal // 15 if match[4] != ":" and nominal % 30 == 0 else 0
    minutes += 60 * hours
    count = (60 * minutes + seconds) * nominal + frame - skipped * (minutes - minutes // 10)
    tens, rest = divmod(count + frames, 600 * nominal - 9 * skipped)
    short_minutes = max(rest - skipped, 0) // (60 * nominal - skipped)
    seconds, frame = divmod(count + frames + skipped * (9 * tens + short_minutes), nominal)
    separator = ";" if skipped else ":"
    return (
        f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{separator}{frame:02}"
    )
