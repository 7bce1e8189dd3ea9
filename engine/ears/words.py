"""Measurements in plain words."""

from bisect import bisect

from ..values.units import Quantity, Unit, display
from .measures import QUIETEST_DB, Measures

_LOUDNESS = (-40, -28, -16, -9), ("very quiet", "quiet", "moderate", "loud", "very loud")
_TONES = (350, 900, 2500, 5000), ("very dark", "dark", "balanced", "bright", "very bright")
_WIDTHS = (0.02, 0.25, 1.3), ("mono", "narrow", "wide", "out of phase")


def _word(number: float, scale: tuple[tuple[float, ...], tuple[str, ...]]) -> str:
    return scale[1][bisect(scale[0], number)]


def _hertz(found: Measures) -> str:
    return display(Quantity(float(f"{found['brightness_hz']:.2g}")), Unit.HERTZ)


def _limiting(found: Measures) -> str:
    share, deepest = found.get("limiter", {"share": 0, "deepest_db": 0}).values()
    said = f"the limiter works {share:.0%} of the time, by up to {deepest} dB"
    return said if deepest >= 0.1 else ""


def in_words(found: Measures) -> str:
    if found["peak_db"] < QUIETEST_DB:
        return "Silent."
    if not (bands := found.get("bands_db")):
        return "It moves too slowly to be heard."
    level = f"{found['lufs']} LUFS" if found["lufs"] > QUIETEST_DB else "under -70 LUFS"
    strongest = max(bands, key=bands.get).replace("_", " ")
    parts = [
        f"{_word(found['lufs'], _LOUDNESS)} ({level})",
        f"{_word(found['brightness_hz'], _TONES)} with most in the {strongest} band",
        _word(found["width"], _WIDTHS),
    ]
    if note := found.get("pitch"):
        parts += [f"on {note['note']}" + f" {note['cents']:+} cents" * (abs(note["cents"]) >= 10)]
    if found.get("key"):
        parts += [f"likely in {found['key']}"]
    if found.get("clipped_samples", 0) > 2:
        parts += ["it reaches full scale"]
    if limiting := _limiting(found):
        parts += [limiting + ", which can distort" * (found["limiter"]["deepest_db"] >= 3)]
    line = ", ".join(parts)
    return f"{line[0].upper()}{line[1:]}."


def compared(before: Measures, after: Measures) -> Measures:
    """Both sets of measures, how they differ, and that in words."""
    keys = [key for key in ("lufs", "peak_db", "brightness_hz", "width") if key in before]
    change = {key: round(after[key] - before[key], 2) for key in keys if key in after}
    return {"before": before, "after": after, "change": change, "words": _news(before, after)}


def _news(before: Measures, after: Measures) -> str:
    if "bands_db" not in before or "bands_db" not in after:
        return f"Before: {in_words(before)} After: {in_words(after)}"
    parts, louder = [], after["lufs"] - before["lufs"]
    if abs(louder) >= 0.5:
        parts += [f"{abs(louder):.1f} dB {'louder' if louder > 0 else 'quieter'}"]
    if not 0.93 < (ratio := after["brightness_hz"] / max(before["brightness_hz"], 1)) < 1.07:
        parts += [f"{'brighter' if ratio > 1 else 'darker'} ({_hertz(before)} to {_hertz(after)})"]
    if abs(wider := after["width"] - before["width"]) >= 0.05:
        parts += ["wider" if wider > 0 else "narrower"]
    notes = [each["pitch"]["note"] for each in (before, after) if each["pitch"]]
    if len(set(notes)) == 2:
        parts += [f"{notes[0]} became {notes[1]}"]
    if _limiting(before) or _limiting(after):
        parts += [_limiting(after) or "the limiter is idle now"]
    line = ", ".join(parts) or "about the same level, tone and width"
    return f"{line[0].upper()}{line[1:]}."
