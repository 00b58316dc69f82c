import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from arfx.media.reader import read_frames

DEMO = Path(__file__).parents[2] / "demos" / "inside_the_networks.py"


def test_it_shows_a_face_and_the_lack_of_one(portrait, tmp_path):
    clip, out = tmp_path / "in.gif", tmp_path / "out.mp4"
    face, blank = Image.fromarray(portrait), Image.fromarray(portrait * 0)
    face.save(clip, append_images=[blank], save_all=True, duration=100)
    subprocess.run([sys.executable, DEMO, clip, out], check=True)
    sheets = np.array([frame.to_rgb() for frame in read_frames(out)])
    detail = sheets.reshape(2, 2, 368, 4, 328, 3)[:, :, 50:-8, :, 8:-8].std((2, 4)).max(-1)
    assert (detail[0] > 20).all()
    assert detail[1, 1].max() < detail[0, 1].max()
    assert detail[1, 1, 1] < 2  # no box survives on the blank frame
