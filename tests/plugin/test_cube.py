import random
import shutil
import subprocess

import numpy as np
import pytest

from arfx import ArfxError, Frame, Pipeline, Scene
from arfx.plugin.cube import read_cube
from arfx.resources import EFFECTS

SMALL = 'TITLE "a"\nLUT_1D_SIZE 2\nDOMAIN_MAX 1 1 2\nLUT_3D_SIZE 2\n0 0 0\n1 .5 1\n' + "".join(
    f"{g} {b} {r}\n" for b in (0, 1) for g in (0, 1) for r in (0, 1)
)


def graded(tmp_path, text, rgb):
    (tmp_path / "a.cube").write_text(text)
    (tmp_path / "effect.toml").write_text('version = 1\n[[layer]]\nkind = "lut"\nfile = "a.cube"')
    with Pipeline(tmp_path) as pipeline:
        return pipeline.render(Frame.of(rgb), Scene(*rgb.shape[1::-1])).to_rgb()


def test_a_lattice_agrees_with_ffmpeg(tmp_path, ffmpeg_path):
    choose = np.random.default_rng(0)
    rgb = choose.integers(0, 256, (32, 32, 3), np.uint8)
    rows = "".join(f"{r:.5f} {g:.5f} {b:.5f}\n" for r, g, b in choose.random((125, 3)))
    ours = graded(tmp_path, f"LUT_3D_SIZE 5\n{rows}", rgb)
    command = (
        "-f rawvideo -pix_fmt rgb24 -s 32x32 -i - -vf lut3d=a.cube:interp=trilinear -f rawvideo -"
    )
    done = subprocess.run(
        [ffmpeg_path, *command.split()], input=rgb.tobytes(), capture_output=True, cwd=tmp_path
    )
    assert abs(ours.ravel().astype(int) - np.frombuffer(done.stdout, np.uint8)).max() <= 2


def test_a_shaper_and_its_domain_come_before_the_lattice(tmp_path):
    result = graded(tmp_path, SMALL, np.full((2, 2, 3), (200, 100, 40), np.uint8))
    assert result[0, 0] == pytest.approx((50, 20, 200), abs=1)


@pytest.mark.parametrize("name", ["1d_domain", "3d_colour_correct", "resolve_shaper_plus_3d"])
def test_real_luts_apply(tmp_path, data, portrait, name):
    result = graded(tmp_path, (data / f"odd/lut_{name}.cube").read_text(), portrait)
    assert result.std() > 1
    # That one's domain stretches its curves so that, from 0 to 1, they change nothing.
    assert np.array_equal(result, portrait) == (name == "1d_domain")


def test_a_damaged_file_is_read_or_explained(tmp_path):
    choose, outcomes = random.Random(0), set()
    for _ in range(500):
        words = SMALL.split(" ")
        words[choose.randrange(len(words))] = choose.choice(
            ["", "nan", "1e99", "0,5", "-1", "\n", "\0", "9" * 9, "1"]
        )
        (tmp_path / "a.cube").write_text(" ".join(words))
        try:
            outcomes.add(type(read_cube(tmp_path / "a.cube")).__name__)
        except ArfxError as error:
            outcomes.add(str(error).startswith(str(tmp_path)))
    assert outcomes == {"Cube", True}


def test_damaged_luts_and_manifests_stay_within_the_caps(fuzz, tmp_path):
    (tmp_path / "a.cube").write_text(SMALL)
    manifest = shutil.copy(EFFECTS / "reshape/effect.toml", tmp_path)
    assert 50 < fuzz(120, tmp_path / "a.cube", manifest) <= 120
