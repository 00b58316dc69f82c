"""With the models cached, no command opens an internet socket unless an option asks for one."""

import os
import re
import shutil
import socket
import subprocess
import sys

import pytest

from arfx.cli.main import main
from arfx.media.writer import VideoWriter
from arfx.models import store

# Each runs in a folder that holds in/smile.mp4, and must leave the file that is named after it.
COMMANDS = {
    "batch": ("in out -e lipstick -j 1", "out/smile.mp4"),
    "calibrate": ("me.json --source in/smile.mp4", None),
    "check": ("lipstick --sheet sheet.png", "sheet.png"),
    "demo": ("demo.mp4", "demo.mp4"),
    "doctor": ("", None),
    "effects": ("", None),
    "live": ("--source in/smile.mp4 --sink out.mp4 -e avatar", "out.mp4"),
    "models": ("", None),
    "moments": ("in/smile.mp4 out", "out/moment_01.jpg"),
    "new": ("mine --kind python", "mine/effect.toml"),
    "render": ("in/smile.mp4 out.mp4 -e glasses -e background", "out.mp4"),
    "track": ("in/smile.mp4 out.jsonl --hands", "out.jsonl"),
}
# What the two say that can't succeed here: the portrait smiles, and there may be no camera.
SAYS = {"calibrate": "never at rest", "doctor": "OpenGL"}
# The whole demo, at a tenth of its frame rate.
BRIEF_DEMO = """from arfx.cli.main import main
from arfx.offline import demo
demo.RATE, demo.FRAMES = demo.RATE // 10, demo.FRAMES // 10
main()"""


@pytest.fixture(scope="module")
def smile(portrait, tmp_path_factory):
    store.fetch(store.DEFAULT_MODELS)
    path = tmp_path_factory.mktemp("in") / "smile.mp4"
    with VideoWriter(path, rate=10) as writer:
        for _ in range(12):
            writer.write(portrait[:256, 96:352])
    return path


@pytest.fixture
def trace(smile, tmp_path):
    """Runs arfx, and gives its result and the internet sockets that it or any child opened."""
    strace = shutil.which("strace") or pytest.skip("needs strace")
    shutil.copytree(smile.parent, tmp_path / "in")
    # Some libraries keep their telemetry quiet when they see that they are in CI.
    quieting = re.compile("^(CI|GITHUB_ACTIONS|PYTEST_.*|DO_NOT_TRACK)$|TELEMETRY")
    environment = {name: value for name, value in os.environ.items() if not quieting.search(name)}

    def run(words):
        log = tmp_path / "calls.log"
        tracer = [strace, "-f", "--seccomp-bpf", "-e", "trace=socket,execve", "-o", log]
        program = ["-c", BRIEF_DEMO] if words.startswith("demo") else ["-m", "arfx"]
        done = subprocess.run(
            [*tracer, sys.executable, *program, *words.split()],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=600,
        )
        calls = log.read_text()
        assert "execve(" in calls, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done, re.findall(r"socket\((?:AF_INET6?|AF_PACKET),.*", calls)

    return run


@pytest.mark.parametrize("command", main.list_commands(None))
def test_a_command_opens_no_internet_socket(trace, tmp_path, command):
    arguments, made = COMMANDS[command]
    done, sockets = trace(f"{command} {arguments}")
    assert sockets == []
    if command in SAYS:
        assert SAYS[command] in done.stdout + done.stderr
    else:
        assert done.returncode == 0, done.stderr
    assert made is None or (tmp_path / made).is_file()


def test_the_trace_sees_the_socket_that_vmc_asks_for(trace):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(10)
        port = receiver.getsockname()[1]
        _, sockets = trace(f"live --source in/smile.mp4 --sink null --vmc 127.0.0.1:{port}")
        assert b"/VMC/" in receiver.recv(65536)
    assert sockets
