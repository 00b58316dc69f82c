import numpy as np
import pytest

from arfx import Frame
from arfx.media.color import ColorSpec
from arfx.tracking.detector import suppress
from arfx.tracking.region import Region, crop


@pytest.mark.parametrize("seed", range(10))
def test_a_crop_shows_each_point_where_the_region_says(seed):
    random = np.random.default_rng(seed)
    region = Region(*random.uniform((100, 100, 30, -4), (150, 150, 130, 4)))
    rows, columns = np.indices((256, 256), np.uint8)
    picture = crop(Frame.of(np.dstack([columns, rows, rows])), region, 32)
    centres = np.indices((32, 32))[::-1].reshape(2, -1).T + 0.5
    placed = region.place(centres, 32)
    errors = picture[..., :2].reshape(-1, 2) + 0.5 - placed
    assert np.abs(errors).max() < 0.6
    assert np.abs(errors.mean(0)).max() < 0.05
    assert np.allclose(region.locate(placed, 32), centres)
    around = Region.around(placed, region.angle)
    assert around == pytest.approx(region._replace(size=region.size * 31 / 32))


@pytest.mark.parametrize("depth", [8, 10])
def test_beyond_the_frame_is_black_or_its_edge(depth):
    color = ColorSpec("bt709", False, depth)
    planes = tuple(np.empty(shape, color.dtype) for shape in [(40, 40), (20, 20), (20, 20)])
    frame, region = Frame(planes, color).filled((200, 90, 30)), Region(20, 20, 80)
    assert np.allclose(crop(frame, region, 16), (200, 90, 30), atol=2)
    padded = crop(frame, region, 16, black=True)
    assert np.allclose(padded[[0, 8], [0, 8]], [(0, 0, 0), (200, 90, 30)], atol=2)


def test_overlapping_candidates_merge_by_score():
    rows = np.array([[(50, 50), (20, 20)], [(53, 50), (20, 20)], [(90, 50), (20, 20)]], float)
    scores, merged = suppress(np.array([0.4, 0.8, 0.6]), rows)
    assert scores == [0.8, 0.6]
    assert np.allclose([row[0] for row in merged], [(52, 50), (90, 50)])
