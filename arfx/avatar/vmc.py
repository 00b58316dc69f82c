"""Sends the wearer's performance by the VMC protocol, which VSeeFace, Warudo and others take."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import OscMessageBuilder

from arfx.avatar import eyes
from arfx.avatar.channels import CHANNELS, VOWELS, channel_values
from arfx.avatar.performance import Performance
from arfx.avatar.performer import Performer
from arfx.avatar.skeleton import ARM_AT_REST, TURN_SHARES, turn_between
from arfx.avatar.wearer import Wearer
from arfx.avatar.wiring import SMILES
from arfx.errors import ArfxError
from arfx.geometry import Floats
from arfx.gltf.rotation import between, to_quaternion
from arfx.gltf.vrm0 import PRESETS
from arfx.gltf.vrm1 import LookAt
from arfx.scene import Scene
from arfx.signals.names import BLENDSHAPES

HOST, PORT = "127.0.0.1", 39539

# Each bone's place on its parent, in metres, for an adult in VRM's T-pose; left bones are given.
# Some receivers apply positions, and zeros would fold the body up.
_OFFSETS = {
    "Spine": (0, 0.06, 0), "Neck": (0, 0.13, -0.02), "Head": (0, 0.075, 0.01),
    "Eye": (0.016, 0.06, 0.025), "UpperArm": (0.085, -0.01, 0), "LowerArm": (0.22, 0, 0),
}  # fmt: skip
_PRESETS = {old: new for old, new in PRESETS.items() if new in (*VOWELS, "blinkLeft", "blinkRight")}


class VmcSender:
    """`address` is HOST, HOST:PORT or PORT; by default, this machine.

    It sends VRM's presets, which every model has. With `perfect_sync` it sends ARKit's 52 in
    their place: a model with both sets would move twice as far if it got both.
    """

    def __init__(
        self, address: str = "", *, perfect_sync: bool = False, mirror: bool = False
    ) -> None:
        family, self._destination = _resolve(address)
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._perfect_sync, self._mirror = perfect_sync, mirror
        self._wearer, self._performer = Wearer(), Performer()
        self._arms = list(_arms())

    def send(self, scene: Scene) -> None:
        performance = self._performer.follow(self._wearer.find(scene), scene.time)
        if self._mirror:
            performance = performance.mirrored()
        bundle = OscBundleBuilder(IMMEDIATELY)
        for message in (
            _message("OK", 1),
            _message("T", float(scene.time or 0)),
            *self._arms,
            *self._bones(performance),
            *(_message("Blend/Val", *pair) for pair in self._blends(performance).items()),
            _message("Blend/Apply"),
        ):
            bundle.add_content(message)
        with suppress(OSError):  # a receiver may come and go; the next frame tries again
            self._socket.sendto(bundle.build().dgram, self._destination)

    def _bones(self, performance: Performance) -> Iterator[OscMessage]:
        inherited = 0.0
        for name in ("Spine", "Neck", "Head"):
            share = TURN_SHARES[name.lower()]
            yield _bone(name, _OFFSETS[name], turn_between(performance.turn, inherited, share))
            inherited = share
        for side, sign in (("Left", 1), ("Right", -1)):
            rotation = eyes.eye_rotation(performance.gaze, LookAt(), left=sign > 0)
            yield _bone(f"{side}Eye", np.multiply(_OFFSETS["Eye"], (sign, 1, 1)), rotation)

    def _blends(self, performance: Performance) -> dict[str, float]:
        values = dict(zip(CHANNELS, channel_values(performance.shapes).tolist(), strict=True))
        if self._perfect_sync:
            return {name[0].upper() + name[1:]: values[name] for name in BLENDSHAPES}
        blends = {old: values[new] for old, new in _PRESETS.items()}
        # Many models can only blink with both eyes, so the wink shapes get just the difference.
        blends["Blink"] = both = values["blink"]
        blends["Blink_L"] -= both
        blends["Blink_R"] -= both
        blends["Fun"] = values["smile"] * SMILES["relaxed"]
        return blends

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _resolve(address: str) -> tuple[socket.AddressFamily, tuple[object, ...]]:
    try:
        parts = urlsplit(f"//:{address}" if address.isdecimal() else f"//{address}")
        if parts.path or parts.port == 0:
            raise ValueError("write it as HOST:PORT")
        found = socket.getaddrinfo(
            parts.hostname or HOST, parts.port or PORT, type=socket.SOCK_DGRAM
        )
    except (ValueError, OSError) as error:
        raise ArfxError(f"cannot send VMC to {address!r}: {error}") from error
    family, *_, destination = min(found)  # IPv4 first: most receivers listen on nothing else
    return family, destination


def _arms() -> Iterator[OscMessage]:
    for side, sign in (("Left", 1), ("Right", -1)):
        above: Floats = np.eye(3)
        flip = np.array([sign, 1.0, 1.0])
        for bone, direction in ARM_AT_REST.items():
            turned = between(flip * (1, 0, 0), flip * direction)
            yield _bone(side + bone, flip * _OFFSETS[bone], above.T @ turned)
            above = turned


def _bone(name: str, offset: Floats | Sequence[float], rotation: Floats) -> OscMessage:
    """Unity's axes are glTF's with x reversed."""
    place, turn = np.multiply(offset, (-1.0, 1, 1)), to_quaternion(rotation) * (1, -1, -1, 1)
    return _message("Bone/Pos", name, *place.tolist(), *turn.tolist())


def _message(address: str, *arguments: str | float) -> OscMessage:
    builder = OscMessageBuilder(f"/VMC/Ext/{address}")
    for argument in arguments:
        builder.add_arg(argument)
    return builder.build()
