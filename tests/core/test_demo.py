import av
import numpy as np


def test_the_demo_writes_a_moving_video_and_spares_an_earlier_one(cli, tmp_path):
    (tmp_path / "arfx-demo.mp4").write_text("mine")
    assert "arfx-demo-2.mp4" in cli("demo", cwd=tmp_path).stdout
    assert (tmp_path / "arfx-demo.mp4").read_text() == "mine"
    with av.open(tmp_path / "arfx-demo-2.mp4") as video:
        frames = np.array([f.to_ndarray(format="gray")[::8, ::8] for f in video.decode(video=0)])
    assert len(frames) == 240
    for panel in np.split(frames[:60].astype(int), 2, axis=2):
        assert abs(panel[20] - panel[0]).mean() > 1
