"""The engine process, which also notes when each move by hand has reached the store."""

import json
import sys
import time
from pathlib import Path

from sideman.engine.session.session import Session
from sideman.tools import engine_process

home, stamps, touch = Path(sys.argv[1]), [], Session.touch


def timed_touch(session, values, who, *rest):
    touch(session, values, who, *rest)
    stamps.append((who, next(iter(values.values())).number, time.monotonic()))


Session.touch = timed_touch
engine_process.main(home, json.loads(sys.argv[2]))
(home / "stamps.json").write_text(json.dumps(stamps))
