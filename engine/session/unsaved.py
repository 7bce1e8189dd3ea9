"""Keeps work that exists only in a running engine, as a patch that can be played again."""

import json
import time
from pathlib import Path
from tempfile import mkdtemp

from ..patch.file import FORMAT
from .session import Session


def save(session: Session, folder: Path) -> Path | None:
    """Writes a variation of the playing patch. The user's own file is never touched."""
    with session.lock:
        source, surface = session.source, session.parameters.surface
        moved, tempo = session.parameters.moved(), session.parameters.tempo
    if source is None or (source.path and not moved):
        return None
    folder.mkdir(parents=True, exist_ok=True)
    own = Path(mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=folder))
    if not source.path:
        (own / "base.yaml").write_bytes(source.text)

    def quote(text: object) -> str:
        return json.dumps(str(text), ensure_ascii=False)

    lines = [
        f"format: {FORMAT}",
        f"name: {quote(surface.name)}",
        f"tempo: {tempo:g}",
        f"use: {quote(source.path or 'base.yaml')}",
        "set:",
        *(f"  {quote(p.path)}: {quote(p.domain.display(value))}" for p, value in moved.items()),
    ]
    file = own / "patch.yaml"
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return file
