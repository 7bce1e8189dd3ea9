"""What `play` draws in a terminal."""

from collections.abc import Iterator

from rich.console import Group
from rich.live import Live
from rich.text import Text

from ..engine.commands.table import Reply
from ..engine.runtime.monitor import Monitor
from ..engine.values.units import SILENCE_DB
from .plain_view import PlainView, heading, ports
from .printing import printable

METER_CELLS = 40
METER_FLOOR_DB = -60
CHANGES_SHOWN = 6


class LiveView(PlainView):
    """Reads its meters straight from the engine's shared memory."""

    _live: Live | None = None

    def open(self) -> None:
        super().open()
        self._monitor = Monitor.attach(self._status["monitor"])
        self._recent: dict[str, Reply] = {}
        self._live = Live(auto_refresh=False, vertical_overflow="crop")
        self._live.start()

    def close(self) -> None:
        if self._live:
            self._live.stop()

    def _show_status(self) -> None:
        pass

    def _show_changes(self, changes: list[Reply]) -> None:
        for change in changes:
            self._recent.pop(change["path"], None)
            self._recent[change["path"]] = change
        self._recent = dict(list(self._recent.items())[-CHANGES_SHOWN:])
        if self._live:
            self._live.update(Group(*self._lines()), refresh=True)

    def _lines(self) -> Iterator[Text]:
        status = self._status
        yield _line(heading(status), "bold")
        yield from (_line(line, "dim") for line in ports(status))
        yield from (Text(printable(warning), "yellow") for warning in status["warnings"])
        yield Text()
        for direction, levels in zip(("out", "in"), self._monitor.peaks_db(), strict=True):
            for number, level in enumerate(levels, 1):
                if number <= 2 or level > METER_FLOOR_DB:
                    yield _meter(f"{direction} {number}", level)
        health = f"load {status['load']:.1%}   xruns {status['xruns']}   voices {status['voices']}"
        place = f"bar {status['bar']}.{int(status['beat'])}" if status["running"] else "stopped"
        waiting = f"   {status['pending']} pending" * bool(status["pending"])
        line = _line(f"{health}   {status['tempo']:g} BPM {status['metre']} {place}{waiting}", "")
        yield line.append("   limiting", "bold red") if self._monitor.is_limiting() else line
        yield Text()
        for change in self._recent.values():
            yield _line(f"{change['source']:6}{change['path']}  {change['display']}", "")
        yield _line("Ctrl-C fades out", "dim")


def _line(text: str, style: str) -> Text:
    return Text(printable(text), style, no_wrap=True, overflow="ellipsis")


def _meter(name: str, level_db: float) -> Text:
    lit = max(0, min(round(METER_CELLS * (1 - level_db / METER_FLOOR_DB)), METER_CELLS))
    colour = "red" if level_db > -1.5 else "yellow" if level_db > -6 else "green"
    figure = "  -inf dB" if level_db <= SILENCE_DB else f"{level_db:6.1f} dB"
    cells = ("█" * lit, colour), ("·" * (METER_CELLS - lit), "dim")
    return Text.assemble(f"{name:7}", *cells, figure, no_wrap=True)
