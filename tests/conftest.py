import os

import pytest

# No test may find the developer's own JACK server, or start one unasked.
os.environ["JACK_DEFAULT_SERVER"] = f"sideman-none-{os.getpid()}"
os.environ["JACK_NO_START_SERVER"] = "1"

from stack import Home, Jack


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a rig of its own, and ends whatever it started there."""
    own = Home(tmp_path / "home")
    monkeypatch.setenv("SIDEMAN_HOME", str(own.path))
    monkeypatch.chdir(tmp_path)
    yield own
    own.close()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def jack(home, monkeypatch):
    server = Jack()
    monkeypatch.setenv("JACK_DEFAULT_SERVER", server.name)
    yield server
    home.close()
    server.close()
