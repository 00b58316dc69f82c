"""Asking for a file without holding up the window."""

import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import portable_file_dialogs as dialogs

from arfx.live.window.theme import WARNING, em, note
from arfx.plugin.params import expand_home, is_file

_POPUP = "Choose a file"


class Chooser:
    """The desktop's own dialog, or a box to type a path in where Linux has none installed."""

    def __init__(self) -> None:
        self._native = sys.platform != "linux" or any(map(shutil.which, ("zenity", "kdialog")))
        self._dialog: dialogs.open_file | dialogs.save_file | None = None
        self._then: Callable[[Path], None] | None = None
        self._title = self._typed = self._suffix = ""

    def open(self, title: str, extensions: Iterable[str], then: Callable[[Path], None]) -> None:
        # On macOS these become part of a script, and an effect's author wrote them.
        patterns = " ".join(f"*{each}" for each in extensions if each[1:].isalnum())
        if self._start(title, then) and self._native:
            kinds = ["Usable files", patterns] * bool(patterns)
            self._dialog = dialogs.open_file(title, "", [*kinds, "All files", "*"])

    def save(self, title: str, suggested: Path, then: Callable[[Path], None]) -> None:
        if self._start(title, then):
            self._typed, self._suffix = str(suggested), suggested.suffix
            if self._native:
                self._dialog = dialogs.save_file(title, self._typed, ["Looks", f"*{self._suffix}"])

    def draw(self) -> None:
        if self._dialog and self._dialog.ready(0):
            result = self._dialog.result()
            self._dialog = None
            chosen = "".join(result[:1]) if isinstance(result, list) else result
            path = self._path(chosen)
            # The dialog asked about replacing the name as typed, not with a suffix added.
            if chosen and path != Path(chosen) and path.exists():
                self._typed = str(path)
            else:
                self._finish(path if chosen else None)
        if self._then and not self._dialog:
            self._draw_box()

    def close(self) -> None:
        if self._dialog:
            self._dialog.kill()

    def _start(self, title: str, then: Callable[[Path], None]) -> bool:
        if self._then:
            return False
        self._title, self._then, self._typed, self._suffix = title, then, "", ""
        return True

    def _path(self, text: str) -> Path:
        text = text.strip().strip("\"'")
        return expand_home(text if text.lower().endswith(self._suffix) else text + self._suffix)

    def _finish(self, path: Path | None) -> None:
        then, self._then = self._then, None
        if then and path:
            then(path)

    def _draw_box(self) -> None:
        imgui.open_popup(_POPUP)
        imgui.set_next_window_size(ImVec2(em(36), 0))
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), pivot=ImVec2(0.5, 0.5))
        if not imgui.begin_popup_modal(_POPUP, None, imgui.WindowFlags_.no_decoration)[0]:
            return
        imgui.text_unformatted(self._title)
        note("Type the file's path. With zenity installed, you can browse for it.")
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        _, self._typed = imgui.input_text(
            "##path", self._typed, imgui.InputTextFlags_.auto_select_all
        )
        path = self._path(self._typed)
        replaces = bool(self._suffix) and is_file(path)
        if replaces:
            note("A file has this name already.", WARNING)
        accepted = imgui.button("Replace" if replaces else "OK", ImVec2(em(6), 0))
        accepted |= imgui.is_key_pressed(imgui.Key.enter, False) and not replaces
        imgui.same_line()
        cancelled = imgui.button("Cancel", ImVec2(em(6), 0)) or imgui.is_key_pressed(
            imgui.Key.escape
        )
        if accepted or cancelled:
            imgui.close_current_popup()
            self._finish(path if accepted and self._typed.strip() else None)
        imgui.end_popup()
