from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arfx.cli import options
from arfx.errors import ArfxError
from arfx.files import check_output

if TYPE_CHECKING:
    from arfx.scene import Scene
    from arfx.signals.profile import Profile

CAMERA_PATIENCE = 60  # seconds


@click.command()
@click.argument("out", type=options.FILE, default="calibration.json")
@click.option(
    "--source", metavar="CAMERA|FILE", help="A camera or a clip.  [default: the first camera]"
)
@options.tracker
@options.overwrite
def calibrate(out: Path, source: str | None, tracker: str, overwrite: bool) -> None:
    """Fit the signals to your face, and save that for --calibration.

    With a camera, follow the prompts for about ten seconds. A clip must show the face at rest
    for a second or so; a wide smile, an open mouth and raised brows in it set the gains.
    OUT is calibration.json unless you name another.
    """
    from arfx.media.camera import find_camera, is_camera, read_camera
    from arfx.media.reader import read_frames
    from arfx.offline.progress import counted
    from arfx.signals.session import profile_from_footage
    from arfx.tracking.tracker import Tracker

    if out.suffix.lower() != ".json":
        raise ArfxError(f"{out}: a calibration is saved as .json; to read a clip, use --source")
    clip = Path(source) if source and not is_camera(source) else None
    check_output(out, overwrite=overwrite, inputs=[clip] if clip else [])
    frames = read_frames(clip) if clip else read_camera(find_camera(source))
    with closing(frames), Tracker(max_faces=1, backend=tracker) as faces:
        scenes = map(faces.track, frames)
        if clip:
            profile = profile_from_footage(counted(scenes, "Watching", None, shown=True), clip)
        else:
            profile = _guide(scenes)
    profile.save(out, overwrite=overwrite)
    click.echo(f"Saved {out}. Give it to live, render or track with --calibration.")


def _guide(scenes: Iterable["Scene"]) -> "Profile":
    from arfx.signals.session import CalibrationSession

    session, shown = CalibrationSession(), ""
    for scene in scenes:
        session.add(scene)
        if session.profile:
            return session.profile
        if session.prompt != shown:
            click.echo(shown := session.prompt)
        if session.waited > CAMERA_PATIENCE:
            break
    raise ArfxError("the camera did not show a resting face; try more light, and face the camera")
