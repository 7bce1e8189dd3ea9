"""Mono and legato groups. The newest key has the one voice, and hands it back when it lifts."""

from ..native import Value, Variable, select, when
from . import keys, voices
from .core import Core
from .events import Event
from .program import Mode, Pool, Voice, VoiceState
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

    pool.held.count = select(is_held, pool.held.count, 0)
    keys.remember(pool.held, event)


def _take_over(core: Core, pool: Pool, voice: Voice, event: Event) -> None:
    """The voice keeps its state, so it glides and its envelopes go on from where they are."""
    with when((pool.mode == Mode.MONO) | (voice.state != VoiceState.HELD)):
        # `voices.tick` opens the gate again, once it has been shut for at least a frame.
        voices.set_gate(voice, 0)
        voice.started, voice.velocity = core.clock.frame, event.value
    voice.state, voice.quiet = VoiceState.HELD, 0
    voice.key, voice.note, voice.player = event.key, event.note, event.player
    voice.changed()
    voices.take_up(core, pool, voice, event)


def lift(core: Core, pool: Pool, voice: Voice, note: Value) -> None:
    """If another key is still down, the voice goes back to it, and so misses this note-off."""
    keys.forget(pool.held, note)
    with when((voice.note == note) & (pool.held.count > 0)):
        key = pool.held.down[pool.held.count - 1]
        aim(core, voice.pitch, voice.pitch.target + (key.key - voice.key), 0)
        voice.key, voice.note, voice.player = key.key, key.note, key.player
        voice.changed()
