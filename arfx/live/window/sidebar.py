"""The right-hand panel: the camera, the virtual camera and the effects."""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from arfx.gestures import GESTURES
from arfx.live.controls import Controls
from arfx.live.feed import Playback, Webcam
from arfx.live.wardrobe import usable_effects
from arfx.live.window import theme
from arfx.live.window.chooser import Chooser
from arfx.live.window.parameters import Parameters, choose
from arfx.live.window.theme import em, heading, note, switch, tip, words
from arfx.media.camera import Device, list_cameras
from arfx.media.virtual_camera import HOW_IT_APPEARS
from arfx.plugin.look import Action
from arfx.plugin.manifest import Package
from arfx.plugin.slot import Slot
from arfx.resources import user_folder

_ACTIONS: dict[str, Action | None] = {
    "Nothing": None,
    "Next effect": "next_effect",
    "Snapshot": "snapshot",
}


class Sidebar:
    def __init__(self, controls: Controls, chooser: Chooser) -> None:
        self._controls, self._session, self._chooser = controls, controls.session, chooser
        self._parameters = Parameters(controls, chooser)
        self._installed = usable_effects()
        self._finder = ThreadPoolExecutor(1, "arfx-cameras")  # listing can take a second
        self._cameras: Future[list[Device]] | None = None

    def draw(self) -> None:
        self._camera()
        imgui.separator()
        heading("Effects")
        imgui.begin_child("effects", ImVec2(em(0.9) + imgui.get_content_region_avail().x, -em(2.6)))
        imgui.begin_child("rows", ImVec2(em(21), 0), imgui.ChildFlags_.auto_resize_y)
        self._effects()
        self._gestures()
        imgui.end_child()
        imgui.end_child()
        half = ImVec2(
            (imgui.get_content_region_avail().x - imgui.get_style().item_spacing.x) / 2, 0
        )
        if imgui.button(f"{icons.ICON_FA_FOLDER_OPEN}  Open...", half):
            self.open()
        tip("A look, a 3D model or a picture. You can also drop one on this window. (Ctrl+O)")
        imgui.same_line()
        if imgui.button(f"{icons.ICON_FA_FLOPPY_DISK}  Save look...", half):
            self.save_look()
        tip("Keep these effects and their settings in a file. (Ctrl+S)")
        self._parameters.settle()

    def open(self) -> None:
        self._chooser.open("Open a look, a model or a picture", (), self._controls.open)

    def save_look(self) -> None:
        folder = user_folder() / "looks"
        names = (folder / f"look-{number}.toml" for number in count(1))
        fresh = next(name for name in names if not name.exists())
        self._session.ask(lambda: folder.mkdir(parents=True, exist_ok=True))
        self._chooser.save("Save this look", fresh, self._controls.save_look)

    def toggle_numbered(self, number: int) -> None:
        """A stray key press must not uncover anyone, so it never takes off what hides."""
        for name in list(self._installed)[number - 1 : number]:
            worn = [slot for slot in self._session.wardrobe.pipeline.effects if slot.name == name]
            if not worn:
                self._controls.add(name)
            elif worn[0].hides:
                self._session.notices.say(f"{words(name)} hides something: click to take it off.")
            else:
                self._controls.remove(worn[0])

    def _camera(self) -> None:
        source, outputs = self._session.source, self._session.outputs
        heading("Camera")
        shown = source.name if isinstance(source, Webcam) else None
        shown = source.footage.path.name if isinstance(source, Playback) else shown
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##camera", shown or "None found"):
            if imgui.is_window_appearing() or self._cameras is None:
                self._cameras = self._finder.submit(list_cameras)
            own = (outputs.virtual.address, outputs.virtual.name) if outputs.virtual else ()
            found = self._cameras.result() if self._cameras.done() else []
            cameras = [camera for camera in found if camera.address not in own[:1]]
            cameras = [camera for camera in cameras if camera.name not in own[1:]]
            for camera in cameras:
                if imgui.selectable(camera.name, camera.name == shown)[0]:
                    self._controls.use_camera(camera.name)
            if not cameras:
                note("No camera is connected." if self._cameras.done() else "Looking...")
            imgui.end_combo()
        if switch("Virtual camera for calls", outputs.virtual is not None, "V"):
            self._controls.toggle_virtual()
        if virtual := outputs.virtual:
            note(f'Choose "{virtual.name}" as the camera in your call app.', theme.GOOD)
        else:
            note(HOW_IT_APPEARS)

    def _effects(self) -> None:
        worn = self._session.wardrobe.pipeline.effects
        for slot in worn:
            if slot.name not in self._installed:
                self._effect(slot.package, slot)
        for number, (name, package) in enumerate(self._installed.items(), 1):
            slots: list[Slot | None] = [slot for slot in worn if slot.name == name]
            for each in slots or [None]:
                self._effect(package, each, str(number) if number <= 9 else "")

    def _effect(self, package: Package, slot: Slot | None, key: str = "") -> None:
        imgui.push_id(f"{package.name} {id(slot)}")
        if switch(words(package.name), slot is not None, key):
            self._controls.remove(slot) if slot else self._controls.add(package.name)
        tip(package.manifest.description)
        if slot:
            if slot.error:
                note(f"Switched off: {slot.error}", theme.WARNING)
            self._parameters.draw(slot)
            imgui.separator()
        imgui.pop_id()

    def _gestures(self) -> None:
        imgui.spacing()
        if not imgui.collapsing_header("When I hold a gesture"):
            return
        bound = self._session.wardrobe.gestures
        for gesture in GESTURES:
            imgui.align_text_to_frame_padding()
            imgui.text_colored(theme.DIM, words(gesture))
            imgui.same_line(em(8))
            imgui.set_next_item_width(-1)
            shown = next(text for text, action in _ACTIONS.items() if action == bound.get(gesture))
            changed, action = choose(f"##{gesture}", shown, _ACTIONS)
            if changed:
                self._controls.bind(gesture, action)
