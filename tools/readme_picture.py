"""Write docs/banner.jpg from frames of the demo: python -m tools.readme_picture"""

from pathlib import Path

import numpy as np
from PIL import Image

from arfx.offline.demo import demo_frames

BANNER = Path(__file__).parents[1] / "docs" / "banner.jpg"
FRAMES = (99, 150)


def main() -> None:
    shown = [picture for index, picture in enumerate(demo_frames()) if index in FRAMES]
    Image.fromarray(np.hstack(shown)).save(BANNER, quality=85)


if __name__ == "__main__":
    main()
