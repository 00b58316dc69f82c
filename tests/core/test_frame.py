import subprocess

import numpy as np
import pytest

from arfx import ArfxError, Frame
from arfx.files import whole_file
from arfx.geometry import Box, Camera
from arfx.media.color import ColorSpec, to_linear, to_signal


@pytest.mark.parametrize("seed", range(20))
def test_writing_what_was_read_changes_no_bit(seed):
    random = np.random.default_rng(seed)
    width, height = random.integers(5, 40, 2)
    across, down = [(2, 2), (2, 1), (1, 1)][seed % 3]
    color = ColorSpec("bt709", False, [8, 10][seed % 2])
    shapes = [(height, width), *[(-(-height // down), -(-width // across))] * 2]
    frame = Frame(tuple(random.integers(0, color.peak, s, color.dtype) for s in shapes), color)
    copy = frame.copy()
    box = Box(2, 2, width, height)
    copy.write(box, frame.read(box))
    assert all(map(np.array_equal, copy.planes, frame.planes))


@pytest.mark.parametrize("matrix", ["bt601", "bt709", "bt2020"])
@pytest.mark.parametrize("full_range", [False, True])
def test_codes_agree_with_ffmpeg(matrix, full_range, ffmpeg_path):
    rgb = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    scale = f"scale=out_color_matrix={matrix}:out_range={'pc' if full_range else 'tv'}"
    command = f"-f rawvideo -pix_fmt rgb24 -s 16x16 -i - -vf {scale} -pix_fmt yuv444p -f rawvideo -"
    done = subprocess.run([ffmpeg_path, *command.split()], input=rgb.tobytes(), capture_output=True)
    expected = np.frombuffer(done.stdout, np.uint8).reshape(3, 16, 16).transpose(1, 2, 0)
    assert abs(ColorSpec(matrix, full_range).encode(rgb) - expected.astype(int)).max() <= 1


@pytest.mark.parametrize(("transfer", "white"), [("srgb", 1), ("hlg", 0.75), ("pq", 0.58)])
def test_transfers_invert_and_put_white_where_bt2408_does(transfer, white):
    signal = np.linspace(0.01, 1, 200)
    assert to_signal(to_linear(signal, transfer), transfer) == pytest.approx(signal, abs=1e-5)
    assert to_signal(np.ones(1), transfer) == pytest.approx(white, abs=0.002)


@pytest.mark.parametrize("shape", [(4, 4), (4, 4, 4), (0, 4, 3)])
def test_other_arrays_are_refused(shape):
    with pytest.raises(ArfxError, match="H x W x 3"):
        Frame.of(np.zeros(shape, np.uint8))


def test_unproject_undoes_project():
    points = np.random.default_rng(1).uniform((-1, -1, -3), (1, 1, -0.2), (50, 3))
    camera = Camera(1280, 720)
    assert camera.unproject(camera.project(points), -points[:, 2]) == pytest.approx(points)


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")

    def interrupted():
        with whole_file(path, overwrite=True) as partial:
            partial.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
