"""Keeps work that exists only in a running engine, as a patch that can be played again."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from ..patch.source import PatchSource
from .bill import Part
from .session import Session


def save(session: Session, folder: Path) -> list[Path]:
    """Writes a copy of each patch that differs from its file. The user's own are never touched."""
    with session.turn:
        texts: dict[Part, PatchSource] = {}
        bill, own = session.show.bill, folder / "patch" / "patch.yaml"
        for part in bill.parts if bill else ():
            if not session.watcher.is_saved(part.source):
                texts[part] = session.reviser.relocated(part, own, {})
        for program in session.programs.in_place():
            part = session.show.part_of(program)
            with session.lock:
                moved = session.parameters.moved(program)
            as_entered = (
                {p: v for p, v in program.values.items() if p in moved}
                if bill and bill.source
                else {}
            )
            if moved != as_entered or not session.watcher.is_saved(program.source):
                texts[part] = session.reviser.relocated(part, own, moved)
        files = []
        for part, source in {each[1].text: each for each in reversed(texts.items())}.values():
            folder.mkdir(parents=True, exist_ok=True)
            files.append(
                Path(mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=folder), own.name)
            )
            session.reviser.write(part, replace(source, path=files[-1]))
        return files
