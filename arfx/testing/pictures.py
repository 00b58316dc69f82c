"""Comparing a picture with one that was saved before."""

import os
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from arfx.geometry import Pixels

VISIBLE = 6  # 8-bit steps; OpenGL drivers differ by fewer, except along edges
UPDATE_VARIABLE = "ARFX_UPDATE_PICTURES"


def difference(one: Pixels, other: Pixels) -> Pixels:
    """(H, W), the largest difference among each pixel's channels."""
    largest: Pixels = np.abs(one.astype(np.int16) - other).max(axis=2)
    return largest


def assert_matches(
    picture: Pixels, reference: Path | str, *, tolerance: int = VISIBLE, share: float = 0.0005
) -> None:
    """Fail if more than `share` of the pixels differ by over `tolerance` from the PNG `reference`.

    A failure saves NAME.actual.png and NAME.diff.png beside it. A missing reference is saved,
    except in CI, and ARFX_UPDATE_PICTURES=1 saves every one afresh.
    """
    __tracebackhide__ = True  # pytest then shows the test's own line
    reference = Path(reference)
    actual, diff = (reference.with_suffix(f".{kind}.png") for kind in ("actual", "diff"))
    for stale in (actual, diff):
        stale.unlink(missing_ok=True)
    reference.parent.mkdir(parents=True, exist_ok=True)
    if os.environ.get(UPDATE_VARIABLE) == "1" or not (reference.exists() or os.environ.get("CI")):
        Image.fromarray(picture).save(reference, "PNG")
        warnings.warn(f"saved {reference}; look at it, then commit it", stacklevel=2)
        return
    if (problem := _compare(picture, reference, tolerance, share, diff)) is not None:
        Image.fromarray(picture).save(actual)
        raise AssertionError(
            f"{reference}: {problem}\nThe new picture is {actual}. "
            f"To accept it, run again with {UPDATE_VARIABLE}=1."
        )


def _compare(
    picture: Pixels, reference: Path, tolerance: int, share: float, diff: Path
) -> str | None:
    if not reference.exists():
        return "no such file"
    with Image.open(reference) as image:
        expected = np.asarray(image.convert("RGBA" if picture.shape[2] == 4 else "RGB"))
    if expected.shape != picture.shape:
        return f"its shape is {expected.shape}, not {picture.shape}"
    steps = difference(picture, expected)
    if (wrong := steps > tolerance).mean() <= share:
        return None
    marked = np.where(wrong[..., None], (255, 0, 64), picture[..., :3] // 3).astype(np.uint8)
    Image.fromarray(np.hstack([expected[..., :3], picture[..., :3], marked])).save(diff)
    return f"{wrong.sum()} pixels ({wrong.mean():.2%}) differ, by up to {steps.max()}; see {diff}"
