"""The control window: a mirrored preview, its buttons and meters, and the sidebar."""

import ctypes
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import glfw
from imgui_bundle import ImVec2, ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from arfx.geometry import Box
from arfx.live.controls import Controls
from arfx.live.window import theme
from arfx.live.window.chooser import Chooser
from arfx.live.window.meters import Meters
from arfx.live.window.sidebar import Sidebar
from arfx.live.window.surface import Surface
from arfx.live.window.theme import colored, em, note, tip
from arfx.media.frame import Frame

SIZE = 1200, 700
_FIXED = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move
_NOTICE_SECONDS, _PROBLEM_SECONDS = 5, 15


class App:
    def __init__(self, controls: Controls) -> None:
        self.surface = Surface("arfx", *SIZE)
        self._controls, self._session = controls, controls.session
        self._touched_at = self._drawn_at = 0.0
        self._chooser = Chooser()
        self._sidebar, self._meters = Sidebar(controls, self._chooser), Meters(self._session)
        handle = self.surface.handle
        imgui.create_context()
        imgui.get_io().set_ini_filename("")
        # macOS and Wayland scale the framebuffer; elsewhere the window's own units grow.
        scale = glfw.get_window_size(handle)[0] / self.surface.box.width
        scale *= glfw.get_window_content_scale(handle)[0]
        theme.apply(scale)
        glfw.set_window_size_limits(handle, round(960 * scale), round(520 * scale), -1, -1)
        glfw.set_drop_callback(handle, self._dropped)  # type: ignore[arg-type]  # the stub is wrong
        imgui.backends.glfw_init_for_opengl(ctypes.cast(handle, ctypes.c_void_p).value or 0, True)
        imgui.backends.opengl3_init("#version 330 core")

        key, control = imgui.Key, imgui.Key.mod_ctrl
        self._keys: dict[int, Callable[[], None]] = {
            key.s: controls.snapshot,
            key.r: controls.toggle_recording,
            key.c: controls.toggle_calibration,
            key.n: controls.next_effect,
            key.h: controls.cover,
            key.v: controls.toggle_virtual,
            control | key.o: self._sidebar.open,
            control | key.s: self._sidebar.save_look,
            control | key.q: self._session.stop.set,
        }
        for number in range(1, 10):
            self._keys[key._0 + number] = partial(self._sidebar.toggle_numbered, number)

    @property
    def has_input(self) -> bool:
        return imgui.get_current_context().input_events_queue.size() > 0

    def is_stale(self) -> bool:
        """Whether the controls need drawing, even with no new frame to show."""
        now = time.monotonic()
        if self.has_input:
            self._touched_at = now
        return now - self._touched_at < 0.3 or now - self._drawn_at > 0.25

    def _dropped(self, _: object, paths: list[str]) -> None:
        for path in paths:
            self._controls.open(Path(path))

    def draw(self, frame: Frame) -> None:
        self._drawn_at = time.monotonic()
        well = theme.WELL.x, theme.WELL.y, theme.WELL.z, 1.0
        self.surface.begin(well)
        imgui.backends.opengl3_new_frame()
        imgui.backends.glfw_new_frame()
        imgui.new_frame()
        io = imgui.get_io()
        width, height = io.display_size.x, io.display_size.y
        preview = ImVec2(width - em(23), height - em(12.8))
        with _panel("sidebar", preview.x, 0, width - preview.x, height):
            self._sidebar.draw()
        with _panel("below", 0, preview.y, preview.x - 1, height - preview.y):
            self._toolbar()
            column = ImVec2(imgui.get_content_region_avail().x / 2 - em(1), 0)
            for index, meter in enumerate((self._meters.face, self._meters.speed)):
                imgui.same_line(spacing=em(2)) if index else imgui.spacing()
                imgui.begin_child(f"meter {index}", column, 0, imgui.WindowFlags_.no_scrollbar)
                meter()
                imgui.end_child()
        self._messages(preview)
        self._chooser.draw()
        if not io.want_text_input and not imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
            for chord, action in self._keys.items():
                if imgui.is_key_chord_pressed(chord):
                    action()
        imgui.render()
        density = io.display_framebuffer_scale.x
        area = Box(0, 0, round(preview.x * density), round(preview.y * density))
        self.surface.show(frame, area, (0.2, 0.21, 0.25, 1), mirrored=True)
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
        glfw.swap_buffers(self.surface.handle)

    def close(self) -> None:
        self._chooser.close()
        glfw.make_context_current(self.surface.handle)
        imgui.backends.opengl3_shutdown()
        imgui.backends.glfw_shutdown()
        imgui.destroy_context()

    def _toolbar(self) -> None:
        controls, outputs = self._controls, self._session.outputs
        if _tool(icons.ICON_FA_CAMERA, "Snapshot", "Save a picture. (S)"):
            controls.snapshot()
        minutes, seconds = divmod(int(time.monotonic() - outputs.recording_since), 60)
        recording = bool(outputs.recorders)
        icon = icons.ICON_FA_STOP if recording else icons.ICON_FA_CIRCLE
        label = f"Stop {minutes}:{seconds:02}" if recording else "Record"
        if _tool(icon, label, "Record video, without sound. (R)", theme.RECORDING, recording):
            controls.toggle_recording()
        calibrating = controls.calibrating is not None
        label = "Cancel" if calibrating else "Calibrate"
        hint = "Fit smiles and blinks to your own face. Right-click to forget the last fit. (C)"
        if _tool(icons.ICON_FA_FACE_SMILE, label, hint, theme.ACCENT, calibrating):
            controls.toggle_calibration()
        if imgui.is_item_clicked(imgui.MouseButton_.right):
            controls.forget_calibration()
        if _tool(icons.ICON_FA_FORWARD_STEP, "Next effect", "Try the next effect. (N)"):
            controls.next_effect()
        covered = self._session.wardrobe.covered
        icon = icons.ICON_FA_EYE if covered else icons.ICON_FA_EYE_SLASH
        label, hint = "Show me" if covered else "Hide me", "Cover the whole picture. (H)"
        if _tool(icon, label, hint, theme.ACCENT, covered):
            controls.cover(not covered)
        imgui.new_line()

    def _messages(self, preview: ImVec2) -> None:
        """Cards stacked down from the top of the preview."""
        notices, now = self._session.notices, time.monotonic()
        cards = [(text, theme.PROBLEM) for text in list(notices.standing.values())]
        if self._session.wardrobe.covered:
            cards.append(
                ('The picture is covered. Click "Show me" when you are ready.', theme.TOAST)
            )
        cards += [
            (notice.text, theme.PROBLEM if notice.is_problem else theme.TOAST)
            for notice in list(notices.recent)
            if now - notice.at < (_PROBLEM_SECONDS if notice.is_problem else _NOTICE_SECONDS)
        ]
        top = em(0.8)
        if calibrating := self._controls.calibrating:
            with _card("calibrating", preview, top, theme.TOAST):
                imgui.push_font(None, 22)
                note(calibrating.prompt, theme.TEXT)
                imgui.pop_font()
                imgui.progress_bar(calibrating.progress, ImVec2(-1, em(0.4)), "")
                top += imgui.get_window_height() + em(0.4)
        for index, (text, color) in enumerate(cards):
            with _card(f"notice {index}", preview, top, color):
                note(_sentence(text)[:600], theme.TEXT)
                if imgui.is_window_hovered():
                    imgui.set_tooltip("Click to copy")
                    if imgui.is_mouse_clicked(imgui.MouseButton_.left):
                        imgui.set_clipboard_text(text.rpartition("Run: ")[2])
                top += imgui.get_window_height() + em(0.4)


def _sentence(text: str) -> str:
    """Messages begin in lower case, or with a name that must stay as it is."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() else text


def _tool(icon: str, label: str, hint: str, color: ImVec4 = theme.FIELD, lit: bool = False) -> bool:
    width = (imgui.get_window_width() - 2 * imgui.get_style().window_padding.x - em(2)) / 5
    with (
        colored(imgui.Col_.button, color if lit else theme.FIELD),
        colored(imgui.Col_.button_hovered, color if lit else theme.HOVER),
    ):
        clicked = imgui.button(f"{icon}  {label}###{hint}", ImVec2(width, em(2.2)))
    tip(hint)
    imgui.same_line(spacing=em(0.5))
    return clicked


@contextmanager
def _panel(
    name: str, left: float, top: float, width: float, height: float, flags: int = 0
) -> Iterator[None]:
    imgui.set_next_window_pos(ImVec2(left, top))
    imgui.set_next_window_size(ImVec2(width, height))
    imgui.begin(name, None, _FIXED | flags | imgui.WindowFlags_.no_scroll_with_mouse)
    yield
    imgui.end()


@contextmanager
def _card(name: str, preview: ImVec2, top: float, color: ImVec4) -> Iterator[None]:
    width = min(preview.x - em(2), em(40))
    passive = imgui.WindowFlags_.no_focus_on_appearing
    imgui.push_style_var(imgui.StyleVar_.window_rounding, em(0.5))
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(em(1), em(0.6)))
    with (
        colored(imgui.Col_.window_bg, color),
        _panel(name, (preview.x - width) / 2, top, width, 0, passive),
    ):
        yield
    imgui.pop_style_var(2)
