"""Where a value goes when a knob moves that may be somewhere else.

All are places along the knob's travel, 0 to 1, though the value may lie beyond that.
"""

NEAR = 2.5 / 127
STEEPEST = 8  # Times the knob's own speed.
CLICK = 1 / 127
FASTEST = 6  # Clicks to a click.
MOST_CLICKS = 15  # In one message, so that one in another dialect cannot be a leap.

_BRISK_SECONDS = 0.06


def taken_over(
    mode: str, last: float | None, now: float, value: float, *, is_ramping: bool
) -> float | None:
    """For a knob that has not caught its value. None leaves the value, and any ramp, alone."""
    would_go_backward = last is not None and (now - last) * (now - value) < 0
    if mode == "jump" or (abs(now - value) <= NEAR and not would_go_backward):
        return now
    if last is None or last == now:
        return None
    has_crossed = min(last, now) <= value <= max(last, now)
    if (mode == "pickup" and 0 <= value <= 1) or is_ramping:
        return now if has_crossed else None
    # Both head for the same end, so that they meet there if not before.
    end = float(now > last)
    speed = min((end - value) / (end - last), STEEPEST)
    return value + (now - last) * speed if speed >= 0 else None


def clicks(dialect: str, value: int) -> int:
    """How far an endless knob has turned."""
    if dialect == "offset":
        return value - 64
    if value < 64:
        return value
    return value - 128 if dialect == "twos" else 64 - value


def accelerated(count: int, seconds_since_last: float) -> float:
    """A knob that sends larger counts accelerates by itself."""
    speed = _BRISK_SECONDS / max(seconds_since_last, 1e-6) if abs(count) == 1 else 1
    return max(-MOST_CLICKS, min(count, MOST_CLICKS)) * CLICK * max(1, min(speed, FASTEST))
