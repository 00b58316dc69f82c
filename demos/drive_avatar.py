"""Drive an avatar with your face, in a window that streaming software can capture.

python demos/drive_avatar.py [person|fox|MODEL.vrm [CAMERA_OR_CLIP]]
"""

import sys

import arfx


def show_signals(_: arfx.Frame, scene: arfx.Scene) -> None:
    for face in scene.faces[:1]:
        bars = (
            f"{name} {'#' * round(5 * level):5}" for name, level in face.signals._asdict().items()
        )
        print(*bars, end="\r")


if __name__ == "__main__":
    model = sys.argv[1] if sys.argv[1:] else "fox"
    source = sys.argv[2] if sys.argv[2:] else None
    # With a background the camera is never shown, and the head is led to make up for the delay.
    avatar = f"avatar:model={model},background=transparent,mirror=true"
    try:
        arfx.run_live(avatar, source=source, sinks=["stage", show_signals])
    except arfx.ArfxError as error:
        sys.exit(str(error))
