"""The keys that are down, for mono groups and arpeggios."""

from ..native import Value, Variable, minimum, select, when
from .events import Event
from .program import MOST_KEYS, Keys


def remember(keys: Keys, event: Event) -> None:
    """When it is full, the oldest key is forgotten."""
    forget(keys, select(keys.count == MOST_KEYS, keys.down.note, event.note))
    key = keys.down[minimum(keys.count, MOST_KEYS - 1)]
    key.note, key.player, key.key, key.velocity = event.note, event.player, event.key, event.value
    keys.count = minimum(keys.count + 1, MOST_KEYS)


def forget(keys: Keys, note: Value) -> None:
    kept = Variable(0)
    for key in keys.down.each(keys.count):
        with when(key.note != note):
            keys.down[kept].copy_from(key)
            kept.set(kept + 1)
    keys.count = kept
