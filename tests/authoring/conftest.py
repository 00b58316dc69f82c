import pytest


@pytest.fixture(autouse=True)
def workshop(tmp_path, monkeypatch):
    """An empty folder to stand in, and a quick `arfx check`: a whole one takes seconds."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("arfx.authoring.check._WARM_UP", 1)
    monkeypatch.setattr("arfx.authoring.check._TIMED", 1)
    monkeypatch.setattr("arfx.authoring.sheet.TILE", (100, 120))
