import json
import shutil
from pathlib import Path

import distributed
import pytest
from PIL import Image

from arfx.errors import ArfxError
from arfx.offline.batch import render_folder
from arfx.offline.jobs import run


@pytest.fixture
def folder(ff, tmp_path):
    (tmp_path / "in/day 2").mkdir(parents=True)
    ff.pattern(tmp_path / "in/a.mp4")
    ff.pattern(tmp_path / "in/a.avi")
    Image.new("RGB", (32, 32), "teal").save(tmp_path / "in/day 2/100%d.png")
    return tmp_path / "in"


def test_bad_files_and_crashes_cost_only_themselves(cli, ff, folder, effect_folder, tmp_path):
    (folder / "broken.mp4").write_text("not a video")
    (folder / "notes.txt").touch()
    ff.pattern(folder / "crash.mkv", size="48x48")
    effect = effect_folder("if frame.width == 48: os.kill(os.getpid(), signal.SIGKILL)")
    done = cli("batch", folder, tmp_path / "out", "-e", effect, "--crf", "30", ok=False)
    assert "3 rendered, 0 skipped, 2 failed" in done.stdout
    assert "Warning" not in done.stderr
    report = json.loads((tmp_path / "out/arfx-report.json").read_text())
    broken, crash = (file["error"] for file in report["files"] if file["status"] == "failed")
    assert "broken.mp4: not a video" in broken
    assert "crash.mkv: its worker crashed" in crash
    assert report["ignored"] == ["notes.txt"]
    written = {path.name for path in (tmp_path / "out").rglob("*.*") if path.is_file()}
    assert written == {"a.mp4", "a.avi.mp4", "100%d.png", "arfx-report.json"}


def test_a_rerun_skips_only_what_is_finished(ff, folder, effect_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("arfx.offline.batch.run_here", lambda jobs, _: (run(job) for job in jobs))
    output, effect = folder / "out", effect_folder("pass")

    def rerun(effects=effect, **settings):
        return "".join(
            result.status[0] for result in render_folder(folder, output, effects, **settings)
        )

    assert rerun() == "rrr"
    assert rerun() == "sss"
    ff.pattern(folder / "a.avi", "-y -vf hflip")
    (output / "day 2/100%d.png").unlink()
    assert rerun() == "rsr"
    (Path(effect) / "lookup.txt").write_text("the effect has changed")
    assert rerun() == "rrr"
    (output / "a.mp4").write_text("someone's own edit")
    assert rerun(f"{effect}:start=0.1") == "rfr"
    assert (output / "a.mp4").read_text() == "someone's own edit"
    assert rerun(f"{effect}:start=0.1", overwrite=True) == "srs"

    (tmp_path / "card 2").mkdir()
    ff.pattern(tmp_path / "card 2/a.mp4", "-vf vflip")
    (result,) = render_folder(tmp_path / "card 2", output, effect)
    assert "made from another input" in result.error


def test_faults_of_the_whole_batch_are_refused_at_once(folder, tmp_path):
    for output, effect, message in (
        (folder, "mesh", "holds the input"),
        (folder / "day 2", "mesh", "holds some of the input"),
        (tmp_path / "out", "glases", "Did you mean"),
    ):
        with pytest.raises(ArfxError, match=message):
            render_folder(folder, output, effect)
    assert not (tmp_path / "out").exists()


def test_a_cluster_finishes_when_one_of_two_workers_is_killed(ff, folder, effect_folder, tmp_path):
    for number in range(3):
        shutil.copy(folder / "a.mp4", folder / f"copy{number}.mp4")
    once = tmp_path / "alive"
    once.touch()
    effect = effect_folder(
        f"with __import__('contextlib').suppress(FileNotFoundError):\n"
        "    if (frame.time or 0) > 0.2:\n"
        f"        Path({str(once)!r}).unlink()\n"
        "        os.kill(os.getpid(), signal.SIGKILL)"
    )
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path / "dask"),
    ) as cluster:
        results = render_folder(folder, tmp_path / "out", effect, cluster=cluster.scheduler_address)
    assert not once.exists()
    # A job whose result died with the worker runs again, and finds its file finished.
    assert [(result.error, Path(result.output).exists()) for result in results] == [
        (None, True)
    ] * 6
    assert [len(ff.times(path)) for path in (tmp_path / "out").glob("*.mp4")] == [10] * 5
