"""Makeup and glasses in a call: choose the virtual camera in Zoom, Meet or Teams.

python demos/virtual_camera.py [CAMERA_OR_CLIP]
"""

import sys

import arfx


def announce(frame: arfx.Frame, scene: arfx.Scene) -> None:
    """Any function is a sink: it gets each finished frame, and what was tracked in it."""
    for event in scene.events:
        print(f"{frame.time:6.2f} s  {event.name}")


if __name__ == "__main__":
    source = sys.argv[1] if sys.argv[1:] else None
    try:
        stats = arfx.run_live(["makeup", "glasses"], source=source, sinks=["virtual", announce])
    except arfx.ArfxError as error:
        sys.exit(str(error))
    print(stats.summary())
