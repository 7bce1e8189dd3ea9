"""Controls that take several messages: 14-bit pairs, and registered and unregistered parameters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

PAIR_SECONDS = 0.03
FINEST = 16_383

_DATA, _DATA_LOW, _UP, _DOWN = 6, 38, 96, 97
_SELECTORS = {99: ("nrpn", 0), 98: ("nrpn", 1), 101: ("rpn", 0), 100: ("rpn", 1)}


class Gesture(NamedTuple):
    """One move of one control."""

    kind: str
    number: int
    value: int
    top: int = 127

    @property
    def position(self) -> float:
        return self.value / self.top


@dataclass
class _Pair:
    """Either half may come first, or alone, so each waits a moment for the other."""

    high: int | None = None
    low: int | None = None
    waiting: tuple[bool, int, float] | None = None  # Whether it is the high half, and since when.
    has_led_with_high: bool = False
    has_sent_low_alone: bool = False

    def take(self, is_high: bool, value: int, now: float) -> Iterator[int]:
        was_high, other, _ = self.waiting or (None, 0, 0)
        # The standard's order. Its low halves stand alone, and must not pair with the next high.
        is_standard = self.has_led_with_high and self.has_sent_low_alone
        if was_high is (not is_high) and (was_high or not is_standard):
            self.high, self.low = (value, other) if is_high else (other, value)
            self.waiting, self.has_led_with_high = None, bool(was_high)
            yield self.high << 7 | self.low
            return
        yield from self.flush()
        self.waiting = is_high, value, now
        if is_standard and not is_high:
            yield from self.flush()

    def flush(self) -> Iterator[int]:
        if not self.waiting:
            return
        (is_high, value, _), self.waiting = self.waiting, None
        if is_high:
            self.high = value
            # Repeating the bits takes a 7-bit 127 to the very top.
            yield value << 7 | (value if self.low is None or value == 127 else 0)
        elif self.high is not None:
            self.low, self.has_sent_low_alone = value, True
            yield self.high << 7 | value

    def step(self, by: int) -> int:
        whole = max(0, min((self.high or 0) * 128 + (self.low or 0) + by, FINEST))
        self.high, self.low = divmod(whole, 128)
        return whole


@dataclass
class Decoder:
    """For one channel of one device. `is_wanted` says whether a control has a mapping."""

    is_wanted: Callable[[str, int], object]
    _pairs: dict[tuple[str, int], _Pair] = field(default_factory=dict)
    _kind: str = ""
    _selected: list[int] = field(default_factory=lambda: [0, 0])

    def take(self, control: int, value: int, now: float) -> Iterator[Gesture]:
        number = self._selected[0] << 7 | self._selected[1]
        is_data = control in (_DATA, _DATA_LOW, _UP, _DOWN) and number != FINEST
        if control in _SELECTORS and not self.is_wanted("cc", control):
            self._kind, half = _SELECTORS[control]
            self._selected[half] = value
        elif is_data and self._kind == "rpn":
            yield from [Gesture("rpn", number, value)] * (control == _DATA)
        elif is_data and self._kind:
            pair = self._pairs.setdefault(("nrpn", number), _Pair())
            if control in (_UP, _DOWN):
                values = [*pair.flush(), pair.step((1 if control == _UP else -1) * _step_of(pair))]
            else:
                values = list(pair.take(control == _DATA, value, now))
            yield from (Gesture("nrpn", number, each, FINEST) for each in values)
        elif control < 64 and self.is_wanted("cc14", control & 31):
            pair = self._pairs.setdefault(("cc14", control & 31), _Pair())
            for each in pair.take(control < 32, value, now):
                yield Gesture("cc14", control & 31, each, FINEST)
        else:
            yield Gesture("cc", control, value)

    def overdue(self, now: float) -> Iterator[Gesture]:
        for (kind, number), pair in self._pairs.items():
            if pair.waiting and now - pair.waiting[2] >= PAIR_SECONDS:
                yield from (Gesture(kind, number, each, FINEST) for each in pair.flush())


def _step_of(pair: _Pair) -> int:
    return 1 if pair.low else 128
