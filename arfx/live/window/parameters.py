"""A control for every parameter that an effect declares."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from arfx.live.controls import Controls
from arfx.live.window.chooser import Chooser
from arfx.live.window.theme import DIM, em, tip, words
from arfx.plugin.params import Color, Param
from arfx.plugin.slot import Slot

_FIRST_COLOR = Color(0, 177, 64)
_ECHO_SECONDS = 0.5  # an edit is shown for this long, while the session takes it up


class Parameters:
    def __init__(self, controls: Controls, chooser: Chooser) -> None:
        self._controls, self._chooser = controls, chooser
        self._edited: tuple[Slot, str] | None = None
        self._draft: Any = None
        self._edited_at = 0.0
        self._unsent = False

    def draw(self, slot: Slot) -> None:
        if not slot.package.params or not imgui.begin_table("parameters", 2):
            return
        imgui.table_setup_column("name", imgui.TableColumnFlags_.width_fixed, em(8))
        imgui.table_setup_column("control", imgui.TableColumnFlags_.width_stretch)
        values = slot.values
        for name, param in slot.package.params.items():
            imgui.push_id(name)
            imgui.table_next_column()
            imgui.align_text_to_frame_padding()
            imgui.text_colored(DIM, words(name))
            tip(param.help)
            imgui.table_next_column()
            imgui.set_next_item_width(-1)
            self._edit(slot, name, param, values.get(name, param.default))
            imgui.pop_id()
        imgui.end_table()

    def settle(self) -> None:
        """Once a frame. A value that sets the effect up afresh waits until it is let go."""
        if self._edited is None:
            return
        slot, name = self._edited
        param = slot.package.params.get(name)  # a reload can take it away
        if not (param and param.needs_setup and imgui.is_any_item_active()):
            self._send()
        if self._unsent:
            self._edited_at = time.monotonic()
        elif time.monotonic() - self._edited_at > _ECHO_SECONDS:
            self._edited = None

    def _send(self) -> None:
        if self._edited and self._unsent:
            self._controls.set(*self._edited, self._draft)
            self._unsent = False

    def _edit(self, slot: Slot, name: str, param: Param, value: Any) -> None:
        value = self._draft if self._edited == (slot, name) else value
        if param.type == "file":
            then = partial(self._controls.set, slot, name)
            browse = partial(self._chooser.open, words(name), param.extensions, then)
            changed, value = _file(param, value, browse)
        else:
            changed, value = _plain(param, value)
        if changed:
            if self._edited != (slot, name):
                self._send()
            self._edited, self._draft, self._unsent = (slot, name), value, True
            self._edited_at = time.monotonic()


def _plain(param: Param, value: Any) -> tuple[bool, Any]:
    low, high = param.range
    clamp = imgui.SliderFlags_.always_clamp
    match param.type:
        case "float":
            decimals = 0 if high - low > 100 else 1 if high - low > 10 else 2 + (high - low < 0.5)
            # Dear ImGui works in 32 bits, where a range's end can fall just outside it.
            ends = max(low, -1e30), min(high, 1e30)
            changed, value = imgui.slider_float("##", value, *ends, f"%.{decimals}f", clamp)
            return changed, min(max(round(value, 6), low), high)
        case "int":
            return imgui.slider_int(
                "##", value, int(max(low, -1e9)), int(min(high, 1e9)), flags=clamp
            )
        case "bool":
            return imgui.checkbox("##", value)
        case "color":
            return _color(value)
        case "choice":
            return choose("##", words(value), {words(choice): choice for choice in param.choices})
    return imgui.input_text("##", value)


def _color(value: Color) -> tuple[bool, Color]:
    flags = imgui.ColorEditFlags_.display_hex | imgui.ColorEditFlags_.no_options
    changed, parts = imgui.color_edit3("##color", [part / 255 for part in value], flags)
    return changed, Color(*(min(max(round(part * 255), 0), 255) for part in parts))


def _file(param: Param, value: Any, browse: partial[None]) -> tuple[bool, Any]:
    options: dict[str, Any] = {words(choice): choice for choice in param.choices}
    options |= {"None": ""} if not param.default else {}
    options |= {"A colour": _FIRST_COLOR} if param.or_color else {}
    options["Choose a file..."] = browse
    shown = "A colour" if isinstance(value, Color) else words(str(value or "none"))
    changed, picked = choose("##", value.name if isinstance(value, Path) else shown, options)
    if picked is browse:
        browse()
    elif changed:
        return True, picked
    if isinstance(value, Color):
        imgui.set_next_item_width(-1)
        return _color(value)
    return False, value


def choose(label: str, shown: str, options: dict[str, Any]) -> tuple[bool, Any]:
    """A drop-down list: whether one of `options` was picked, and which."""
    picked: tuple[bool, Any] = False, None
    if imgui.begin_combo(label, shown, imgui.ComboFlags_.height_large):
        for text, option in options.items():
            if imgui.selectable(text, text == shown)[0]:
                picked = True, option
        imgui.end_combo()
    return picked
