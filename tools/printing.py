"""Envelopes as the shell shows them."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TextIO

from ..engine.commands.table import Reply


class Output:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.verbatim = ""  # Set by a command whose result is a document.
        self.is_done = False  # Set by a command that has said all it has to.

    def show(self, envelope: Reply, lines: Iterable[str], stream: TextIO | None = None) -> None:
        if self.as_json:
            lines, stream = [json.dumps(envelope)], sys.stdout
        # A reader that has gone, as `head` does, is no reason to stop the sound.
        with suppress(BrokenPipeError):
            for line in lines:
                print(printable(line), file=stream or sys.stdout, flush=True)

    def finish(self, envelope: Reply) -> None:
        if not envelope["ok"]:
            error = envelope["error"]
            lines = error["message"].splitlines() if "problems" in error else _sentence(error)
            self.show(envelope, lines, sys.stderr)
        elif not self.is_done:
            self.show(envelope, self.verbatim.splitlines() or _lines(envelope))


def printable(text: str) -> str:
    """Patches come from other people, and must not be able to drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _sentence(error: Reply) -> list[str]:
    return [f"sideman: {error['message']}", *filter(None, [error["hint"]])]


def _lines(envelope: Reply) -> Iterator[str]:
    for key, value in envelope.items():
        if key in ("ok", "command", "png") or value in (None, "", [], {}):
            continue
        if key == "values":
            yield from _columns([_reading(reading) for reading in value], "")
        elif key == "text":
            yield from value.splitlines()
        elif key == "warnings":
            yield from (f"warning: {warning}" for warning in value)
        elif isinstance(value, dict):
            yield f"{key}:"
            yield from _columns([[name, _plain(item)] for name, item in value.items()], "  ")
        elif key == "saved" and isinstance(value, list):
            yield from (f"saved: {file}" for file in value)
        elif isinstance(value, list) and isinstance(value[0], dict):
            yield f"{key}:"
            yield from _columns([_cells(item) for item in value], "  ")
        else:
            yield f"{key}: {_plain(value)}"


def _reading(reading: Reply) -> list[str]:
    remarks = ["(clamped)"] if reading["clamped"] else []
    if reading.get("pending"):
        remarks.append(f"(on its way to {reading['target']:g} {reading['unit']}".rstrip() + ")")
    return [reading["path"], reading["display"], *remarks]


def _cells(item: Reply) -> list[str]:
    """Text speaks for itself. A number, a flag or a source needs its name."""
    return [
        value if isinstance(value, str) and key != "driven_by" else f"{key}: {_plain(value)}"
        for key, value in item.items()
    ]


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_plain, value)) or "none"
    if isinstance(value, dict):
        return ", ".join(f"{key} {_plain(each)}" for key, each in value.items())
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)


def _columns(rows: list[list[str]], indent: str) -> Iterator[str]:
    count = max(map(len, rows))
    widths = [
        max((len(row[i]) for row in rows if i < len(row) - 1), default=0) for i in range(count)
    ]
    for row in rows:
        yield (indent + "  ".join(map(str.ljust, row, widths))).rstrip()
