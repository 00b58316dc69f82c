"""Try every built-in frame on a photo, side by side.

python demos/try_on.py PHOTO SHEET.png
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import arfx

LOOKS = [
    ["glasses:frame=round,lens=clear"],
    ["glasses:frame=rectangular,lens=clear", "lipstick:color=#a8453f"],
    ["glasses:frame=aviator,lens=gradient"],
    ["glasses:frame=cat-eye,pattern=tortoise", "makeup"],
    ["glasses:frame=browline,lens=clear"],
]

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    photo = ImageOps.exif_transpose(Image.open(sys.argv[1])).convert("RGB")
    photo.thumbnail((800, 800))
    pictures = []
    with arfx.Pipeline() as pipeline:
        for look in LOOKS:
            pipeline.set_effects(look)
            pictures.append(pipeline.process(np.asarray(photo)))
    with Path(sys.argv[2]).open("xb") as sheet:  # never over another file
        Image.fromarray(np.hstack(pictures)).save(sheet)
