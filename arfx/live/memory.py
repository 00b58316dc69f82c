"""What the window reopens with: the last camera, look and calibration."""

from pathlib import Path

import msgspec
import tomli_w

from arfx.errors import ArfxError
from arfx.files import whole_file
from arfx.live.notices import Notices
from arfx.live.wardrobe import Wardrobe
from arfx.plugin.look import Look, save_look
from arfx.resources import user_folder
from arfx.stored import read_toml

VERSION = 1


class Settings(msgspec.Struct, omit_defaults=True):
    version: int
    camera: str | None = None
    calibration: str | None = None
    hides: bool = False  # the picture was hidden, so it must not reopen bare


class Memory:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._path = user_folder() / "window.toml"
        self._look_path = user_folder() / "last-look.toml"
        self.settings = Settings(VERSION)
        self._look: Look | None = None
        try:
            if self._path.exists():
                self.settings = read_toml(self._path, Settings, newest_version=VERSION)
        except (ArfxError, OSError) as error:
            notices.warn(error)
            self.settings.hides = True  # there is no knowing

    def restore_look(self, wardrobe: Wardrobe) -> None:
        if self._look_path.exists():
            try:
                wardrobe.wear([self._look_path])
            except (ArfxError, OSError) as error:
                self._notices.warn(f"your last look did not load: {error}")
        wardrobe.covered |= self.settings.hides and not wardrobe.pipeline.hides

    def remember(self, wardrobe: Wardrobe, camera: str | None, calibration: Path | None) -> None:
        settings = Settings(
            VERSION,
            camera or self.settings.camera,
            str(calibration.absolute()) if calibration else None,
            wardrobe.covered or wardrobe.pipeline.hides,
        )
        look = wardrobe.look
        if (settings, look) == (self.settings, self._look):
            return
        self.settings, self._look = settings, look
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(self._path, overwrite=True) as partial:
            partial.write_text(tomli_w.dumps(msgspec.to_builtins(self.settings)), "utf-8")
        # A look that failed to load, say from a drive that is unplugged, is kept for next time.
        if look.effects or not wardrobe.covered:
            save_look(look, self._look_path)
