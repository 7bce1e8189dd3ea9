"""Mono and legato groups. The newest key has the one voice, and hands it back when it lifts."""

from ..native import F64, Value, Variable, minimum, select, when
from . import voices
from .core import Core
from .events import Event
from .program import MOST_KEYS, Mode, Pool, Voice, VoiceState
from .ramps import aim


def press(core: Core, event: Event) -> None:
    pool, has_taken_over = event.pool, Variable(False)
    is_held = Variable(False)
    for voice in voices.in_use(pool):
        with when(voice.state != VoiceState.FADING):
            has_taken_over.set(True)
            is_held.set(voice.state == VoiceState.HELD)
            _take_over(core, pool, voice, event)
    with when(~has_taken_over):
        voices.start(core, event)

    pool.key_count = select(is_held, pool.key_count, 0)
    _forget(pool, select(pool.key_count == MOST_KEYS, pool.keys.note, event.note))
    key = pool.keys[minimum(pool.key_count, MOST_KEYS - 1)]
    key.note, key.player, key.key = event.note, event.player, event.key
    pool.key_count = minimum(pool.key_count + 1, MOST_KEYS)


def _take_over(core: Core, pool: Pool, voice: Voice, event: Event) -> None:
    """The voice keeps its state, so it glides and its envelopes go on from where they are."""
    with when((pool.mode == Mode.MONO) | (voice.state != VoiceState.HELD)):
        # `voices.tick` opens the gate again, once it has been shut for at least a frame.
        voices.set_gate(voice, 0)
        voice.started, voice.velocity = core.clock.frame, event.value
    voice.state, voice.quiet = VoiceState.HELD, 0
    voice.key, voice.note, voice.player = event.key, event.note, event.player
    voice.changed()
    aim(core, voice.pitch, (event.key + event.bend * pool.bend_range).to(F64), 0)


def lift(core: Core, pool: Pool, voice: Voice, note: Value) -> None:
    """If another key is still down, the voice goes back to it, and so misses this note-off."""
    _forget(pool, note)
    with when((voice.note == note) & (pool.key_count > 0)):
        key = pool.keys[pool.key_count - 1]
        aim(core, voice.pitch, voice.pitch.target + (key.key - voice.key), 0)
        voice.key, voice.note, voice.player = key.key, key.note, key.player
        voice.changed()


def _forget(pool: Pool, note: Value) -> None:
    kept = Variable(0)
    for key in pool.keys.each(pool.key_count):
        with when(key.note != note):
            pool.keys[kept].copy_from(key)
            kept.set(kept + 1)
    pool.key_count = kept
