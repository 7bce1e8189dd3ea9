"""The audio clock as seen from the wall clock, for time tags and MIDI clock."""

import time

from .monitor import Monitor

_DRIFT = 2e-4  # More than two crystals differ by.
_STEADY_SECONDS = 0.001
_LOST_SECONDS = 0.05


class WallClock:
    """Frames come a block at a time, so the best guide is the look that found the most of them.

    The answer moves only in steps, so that two moments keep their distance to the frame.
    """

    def __init__(self, monitor: Monitor, rate: int, block: int) -> None:
        self._monitor, self._rate, self._block_seconds = monitor, rate, block / rate
        self.frames_until_heard = 0  # From `frame_at` to the speaker.
        self._looked_at = self._lead = self._steady_lead = 0.0
        self.look()

    def look(self) -> None:
        frames, now = self._monitor.count("frame"), time.monotonic()
        seen, expected = frames / self._rate - now, self._lead - _DRIFT * (now - self._looked_at)
        is_lost = not self._looked_at or seen < expected - self._block_seconds - _LOST_SECONDS
        self._lead, self._looked_at = seen if is_lost else max(seen, expected), now
        if abs(self._lead - self._steady_lead) > _STEADY_SECONDS:
            self._steady_lead = self._lead

    def frame_at(self, moment: float) -> float:
        """For a `time.monotonic`. It is the first frame that is sure not to be made yet."""
        self.look()
        return (moment + self._steady_lead) * self._rate

    def frame_heard_at(self, moment: float) -> float:
        return self.frame_at(moment) - self.frames_until_heard
