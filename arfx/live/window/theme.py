"""The window's fonts and colours, and the few widgets that Dear ImGui lacks."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from imgui_bundle import ImVec2, ImVec4, imgui

FONT_SIZE = 16


def _rgb(code: int, alpha: float = 1) -> ImVec4:
    return ImVec4((code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255, alpha)


WELL, PANEL, FIELD, HOVER = _rgb(0x0E0F13), _rgb(0x1B1D24), _rgb(0x2B2E38), _rgb(0x3A3E4B)
TEXT, DIM = _rgb(0xECEEF3), _rgb(0x9AA0AF)
ACCENT, ACCENT_LIGHT = _rgb(0x4F6BED), _rgb(0x7D93FA)
GOOD, WARNING, RECORDING = _rgb(0x52C98B), _rgb(0xF2B85C), _rgb(0xD43F4E)
TOAST, PROBLEM = _rgb(0x22252E, 0.95), _rgb(0x4A2227, 0.97)
CLEAR = _rgb(0, 0)


def apply(scale: float) -> None:
    fonts = files("imgui_bundle") / "assets" / "fonts"
    atlas = imgui.get_io().fonts
    atlas.add_font_from_file_ttf(str(fonts / "Roboto" / "Roboto-Regular.ttf"), FONT_SIZE)
    icons = imgui.ImFontConfig()
    icons.merge_mode = True
    atlas.add_font_from_file_ttf(str(fonts / "Font_Awesome_6_Free-Solid-900.otf"), 13, icons)

    style = imgui.get_style()
    style.window_padding, style.frame_padding = ImVec2(16, 14), ImVec2(10, 6)
    style.item_spacing, style.cell_padding = ImVec2(8, 8), ImVec2(0, 3)
    style.frame_rounding = style.grab_rounding = style.popup_rounding = style.child_rounding = 6
    style.window_border_size, style.scrollbar_size = 0, 10
    style.scale_all_sizes(scale)
    style.font_scale_dpi = scale
    palette = [
        (TEXT, "text"),
        (DIM, "text_disabled"),
        (PANEL, "window_bg title_bg"),
        (CLEAR, "scrollbar_bg"),
        (_rgb(0x22252E), "popup_bg"),
        (FIELD, "frame_bg button header separator title_bg_active"),
        (HOVER, "frame_bg_hovered frame_bg_active button_hovered header_hovered border"),
        (HOVER, "scrollbar_grab"),
        (ACCENT, "button_active header_active slider_grab plot_histogram"),
        (ACCENT_LIGHT, "slider_grab_active check_mark"),
        (_rgb(0, 0.55), "modal_window_dim_bg"),
    ]
    for color, names in palette:
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), color)


def em(count: float) -> float:
    return count * imgui.get_font_size()


def words(name: str) -> str:
    """eye-color and mouth_open as a person would write them."""
    return name.replace("_", " ").replace("-", " ").replace("#", " ").capitalize()


@contextmanager
def colored(role: int, color: ImVec4) -> Iterator[None]:
    imgui.push_style_color(role, color)
    yield
    imgui.pop_style_color()


def note(text: str, color: ImVec4 = DIM) -> None:
    """Wrapped text. Nothing in it is read as a format."""
    with colored(imgui.Col_.text, color):
        imgui.push_text_wrap_pos(0)
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()


def heading(text: str) -> None:
    imgui.push_font(None, 13)
    note(text.upper())
    imgui.pop_font()


def tip(text: str) -> None:
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(em(24))
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def switch(label: str, on: bool, hint: str = "") -> bool:
    """A whole row that toggles, with its switch at the right. True when clicked."""
    corner, width, height = (
        imgui.get_cursor_screen_pos(),
        imgui.get_content_region_avail().x,
        em(1.7),
    )
    clicked = imgui.invisible_button(f"switch {label}", ImVec2(max(width, 1), height))
    draw, paint = imgui.get_window_draw_list(), imgui.get_color_u32
    middle, right, radius = corner.y + height / 2, corner.x + width, em(0.62)
    baseline = middle - em(0.5)
    draw.add_text(ImVec2(corner.x, baseline), paint(TEXT), label)
    draw.add_text(ImVec2(right - em(3) - imgui.calc_text_size(hint).x, baseline), paint(DIM), hint)
    hovered = imgui.is_item_hovered()
    track = (ACCENT_LIGHT if hovered else ACCENT) if on else (DIM if hovered else HOVER)
    left = right - em(2.3)
    draw.add_rect_filled(
        ImVec2(left, middle - radius), ImVec2(right, middle + radius), paint(track), radius
    )
    knob = ImVec2(right - radius if on else left + radius, middle)
    draw.add_circle_filled(knob, radius - em(0.14), paint(TEXT))
    return clicked


def bar(label: str, share: float, value: str = "", color: ImVec4 = ACCENT_LIGHT) -> None:
    """One row of a meter."""
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    imgui.dummy(ImVec2(width, em(0.75)))
    draw, paint = imgui.get_window_draw_list(), imgui.get_color_u32
    draw.add_text(corner, paint(TEXT), label[:14])
    draw.add_text(
        ImVec2(corner.x + width - imgui.calc_text_size(value).x, corner.y), paint(DIM), value
    )
    left, right = corner.x + em(6.6), corner.x + width - em(4) * bool(value)
    for end, fill in ((right, FIELD), (left + (right - left) * min(max(share, 0), 1), color)):
        if end - left >= 1:
            top, bottom = ImVec2(left, corner.y + em(0.3)), ImVec2(end, corner.y + em(0.75))
            draw.add_rect_filled(top, bottom, paint(fill), em(0.2))
