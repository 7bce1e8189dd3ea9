"""What `play` prints into a pipe: a few lines at the start, then a line for each change."""

import time

from ..engine.commands.client import Client
from ..engine.commands.table import Reply
from .printing import Output

STATUS_SECONDS = 0.1


def heading(status: Reply) -> str:
    where = f"{status['device']}, {status['rate']} Hz, {status['block']} frames"
    song = f"{status['number']}/{status['songs']} {status['song']}" if "song" in status else ""
    return f"playing {song or status['patch']} on {where}"


def ports(status: Reply) -> list[str]:
    osc, midi = status["osc"], status["midi"]
    return [
        *([f"PANEL {status['panel']['url']}"] if "panel" in status else []),
        f"OSC   {osc['host']}:{osc['port']}, replies to {osc['out_port']}, TCP {osc['tcp_port']}",
        f"MIDI  {', '.join(midi['inputs']) or 'no inputs'}"
        + f", clock from {status.get('clock')}" * ("clock" in status),
        *([f"REC   {status['recording']['file']}"] if status["recording"] else []),
        *status.get("notes", "").splitlines(),
    ]


class PlainView:
    def __init__(self, client: Client, output: Output) -> None:
        self._client, self._output = client, output
        self._said: list[str] = []
        self._next_status = 0.0

    def open(self) -> None:
        self._status = self._client.ask("status") | {"command": "play"}
        self._show_status()

    def update(self) -> None:
        if time.monotonic() >= self._next_status:
            self._next_status = time.monotonic() + STATUS_SECONDS
            self._status = self._client.ask("status")
            self._show_status()
        self._show_changes(self._client.changes())

    def close(self) -> None:
        pass

    def _show_status(self) -> None:
        status = self._status
        lines = [heading(status), *ports(status), *(f"warning: {w}" for w in status["warnings"])]
        lines += [f"xruns {status['xruns']}"] if status["xruns"] else []
        if news := [line for line in lines if line not in self._said]:
            self._output.show(status, news)
        self._said = lines

    def _show_changes(self, changes: list[Reply]) -> None:
        if changes:
            lines = [f"{each['source']}: {each['path']} {each['display']}" for each in changes]
            self._output.show({"ok": True, "command": "changes", "changes": changes}, lines)
