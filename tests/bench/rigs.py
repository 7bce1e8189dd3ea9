"""What the benchmarks of a live engine share."""

import os
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from stack import Home, Jack


@contextmanager
def fresh_home():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SIDEMAN_HOME"] = f"{folder}/home"
        with closing(Home(Path(folder) / "home", warm=False)) as home:
            yield home


@contextmanager
def jack_server():
    with closing(Jack(waits=False)) as jack:
        os.environ["JACK_DEFAULT_SERVER"] = jack.name
        yield jack
