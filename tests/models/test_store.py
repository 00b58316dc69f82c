import hashlib
import io
import os
import socket
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from arfx import ArfxError
from arfx.models import store, surgery
from arfx.models.network import Network

WHEEL = "mediapipe-0.10.21-cp312-cp312-manylinux_2_28_x86_64.whl"


@pytest.fixture(scope="module")
def real():
    return {model.name: store.load(model) for model in store.DEFAULT_MODELS}


@pytest.fixture
def server(tmp_path):
    """Serves a folder on loopback, and lists the paths asked for."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            running.asked.append(self.path)

    root = tmp_path / "served"
    (root / "mediapipe").mkdir(parents=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as running:
        running.root, running.asked = root, []
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def folder(real, server, tmp_path, monkeypatch):
    """A machine with no models, whose only package index is the server."""
    for name in [name for name in os.environ if name.upper().endswith("_PROXY") or "PIP_" in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", server.url)
    for name in ("XDG_CACHE_HOME", "HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("ARFX_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def publish(server, files):
    with zipfile.ZipFile(server.root / "mediapipe" / WHEEL, "w") as wheel:
        info = "mediapipe-0.10.21.dist-info"
        wheel.writestr(
            f"{info}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0")
        for name, contents in files.items():
            wheel.writestr(f"mediapipe/modules/some/{name}", contents)


def kept(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def test_two_processes_share_one_download(real, server, folder):
    publish(server, real)
    command = [sys.executable, "-m", "arfx", "models"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert all(str(folder) in process.communicate()[0] for process in both)
    assert [process.returncode for process in both] == [0, 0]
    assert kept(folder) == real
    assert server.asked.count(f"/mediapipe/{WHEEL}") == 1

    server.asked.clear()
    assert store.load(store.PALM) == real[store.PALM.name]
    assert not server.asked

    (folder / store.PALM.name).write_bytes(b"damaged")
    assert store.load(store.PALM) == real[store.PALM.name]


def test_a_changed_model_is_refused(real, server, folder):
    publish(server, dict.fromkeys(real, b"something else"))
    with pytest.raises(ArfxError, match="wrong SHA-256"):
        store.load(store.FACE_MESH)
    assert not kept(folder)


def test_no_network_and_no_cache_gives_one_message(folder, cli, monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        done = cli("models", ok=False)
    message = done.stderr.splitlines()[-1]
    assert all(words in message for words in (str(folder), "`arfx models`", "ARFX_MODELS"))
    assert "WARNING" not in done.stderr


def test_a_model_with_an_address(server, folder):
    (server.root / "a.task").write_bytes(b"weights")
    model = store.Model("a.task", hashlib.sha256(b"weights").hexdigest(), f"{server.url}/a.task")
    with pytest.raises(ArfxError, match="wrong SHA-256"):
        store.load(model._replace(sha256="0" * 64))
    with pytest.raises(ArfxError, match="not found"):
        store.load(model._replace(url=f"{server.url}/gone"))
    assert store.load(model) == b"weights"
    assert kept(folder) == {"a.task": b"weights"}


def test_a_named_folder_that_is_a_file(folder):
    folder.write_text("")
    with pytest.raises(ArfxError, match="cannot keep the models here"):
        store.load(store.PALM)


def test_derived_files_are_made_once_and_again_if_damaged(folder):
    made = io.BytesIO(b"abc")
    assert [store.derived("part", lambda: made.read(1)) for _ in range(2)] == [b"a", b"a"]
    (store.folders()[-1] / "part").write_bytes(b"cut short")
    assert store.derived("part", lambda: made.read(1)) == b"b"


def test_surgery_changes_no_result(real, portrait, monkeypatch):
    whole, picture = real[store.FACE_MESH.name], portrait[20:212, 130:322]
    widened = Network(surgery.cut(whole, [0], [186, 710]))(picture)
    monkeypatch.setattr(surgery, "_widen_slopes", lambda model: None)
    plain = Network(surgery.cut(whole, [0], [186, 710]))(picture)
    assert plain[1].item() > 10
    assert all(np.allclose(a, b, atol=1e-4) for a, b in zip(widened, plain, strict=True))
