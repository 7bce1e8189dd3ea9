"""Voice allocation. A note always starts at once, on a fresh voice."""

from collections.abc import Iterator

from ..native import F64, Operand, Value, Variable, loop, maximum, select, subroutine, when
from .core import Core
from .events import Event
from .program import EXPRESSION, SILENCE, TICK, Handover, Pool, Program, Unit, Voice, VoiceState
from .ramps import aim

FADE_SECONDS = 0.005
BEND_SECONDS = 0.01

_HELD_IS_STOLEN_LAST = 1 << 60


def in_use(pool: Pool) -> Iterator[Voice]:
    for voice in pool.voices.each(pool.reach):
        with when(voice.state != VoiceState.FREE):
            yield voice


def sounding(core: Core) -> Iterator[tuple[Pool, Voice]]:
    """Every voice in use, in ringing programs too."""
    for program in core.sounding.chain("following"):
        for pool in program.circuit.each_pool():
            for voice in in_use(pool):
                yield pool, voice


@subroutine
def start(core: Core, event: Event) -> None:
    pool, now = event.pool, core.clock.frame
    for voice in in_use(pool):
        with when(voice.note == event.note):
            release(core, pool, voice)
    _make_room(core, pool)

    index = _spare_voice(pool)
    pool.reach = maximum(pool.reach, index + 1)
    voice = pool.voices[index]
    unit = voice.unit
    with when(voice.state == VoiceState.FREE):
        unit.awake += 1
    _clear(unit, voice.lane)
    with when((voice.ghost.address != 0) & (event.program.circuit.handover == Handover.FADING)):
        _clear(voice.ghost, voice.ghost_lane)
    voice.state, voice.gate, voice.quiet = VoiceState.HELD, 1, 0
    voice.key, voice.velocity = event.key, event.value
    voice.note, voice.player = event.note, event.player
    core.notes_started += 1
    voice.started, voice.order = now, core.notes_started
    take_up(core, pool, voice, event)
    aim(core, voice.fade, 1.0, 0)


def take_up(core: Core, pool: Pool, voice: Voice, event: Event) -> None:
    """A new note starts with the wheel and the finger where they already are."""
    aim(core, voice.pitch, (event.key + event.bend * pool.bend_range + event.shift).to(F64), 0)
    express(core, voice, event, 0)


def express(core: Core, voice: Voice, event: Event, frames: Operand) -> None:
    for name in EXPRESSION:
        slot, wanted = getattr(voice, name), getattr(event, name).to(F64)
        with when(slot.target != wanted):
            aim(core, slot, wanted, frames)


def _clear(unit: Unit, lane: Value) -> None:
    for row in loop(unit.rows):
        unit.cells[row * unit.lanes + lane] = 0


def _make_room(core: Core, pool: Pool) -> None:
    """At full polyphony, fades the oldest released voice, or else the oldest held one."""
    playing, victim, lowest = Variable(0), Variable(pool.voices.address), Variable(2**62)
    for voice in in_use(pool):
        with when(voice.state != VoiceState.FADING):
            playing.set(playing + 1)
            worth = voice.order + select(voice.state == VoiceState.HELD, _HELD_IS_STOLEN_LAST, 0)
            with when(worth < lowest):
                lowest.set(worth)
                victim.set(voice.address)
    with when(playing >= pool.polyphony):
        fade_out(core, Voice(victim.get()))


def _spare_voice(pool: Pool) -> Value:
    """The first free voice, which keeps vectors full. Failing that, the one most nearly faded."""
    best, soonest = Variable(0), Variable(2**62)
    for index in loop(pool.count):
        voice = pool.voices[index]
        is_free = voice.state == VoiceState.FREE
        free_at = select(is_free, -1, voice.fade.end)
        with when((is_free | (voice.state == VoiceState.FADING)) & (free_at < soonest)):
            soonest.set(free_at)
            best.set(index)
    return best.get()


@subroutine
def fade_out(core: Core, voice: Voice) -> None:
    with when(voice.state != VoiceState.FADING):
        voice.state = VoiceState.FADING
        has_sounded = voice.started < core.clock.frame
        aim(core, voice.fade, 0.0, select(has_sounded, core.clock.frames(FADE_SECONDS), 0))


@subroutine
def release(core: Core, pool: Pool, voice: Voice) -> None:
    with when(voice.state == VoiceState.HELD):
        voice.state = VoiceState.RELEASED
        _close_gate(core, pool, voice)


def set_gate(voice: Voice, gate: Operand) -> None:
    voice.gate = gate
    voice.changed()


def _close_gate(core: Core, pool: Pool, voice: Voice) -> None:
    """A note that ends on its first frame keeps its gate until the next tick, so it is heard."""
    with when((voice.gate > 0) & (voice.started < core.clock.frame)):
        set_gate(voice, 0)
        with when(pool.hears_gate == 0):
            fade_out(core, voice)


def bend(core: Core, pool: Pool, voice: Voice, event: Event) -> None:
    pitch = voice.key + event.value * pool.bend_range + event.shift
    aim(core, voice.pitch, pitch, core.clock.frames(BEND_SECONDS))


def tick(core: Core, program: Program) -> None:
    """Frees the voices that have faded, or that were released and have stayed silent."""
    for pool in program.circuit.each_pool():
        reach = Variable(0)
        for voice in in_use(pool):
            peak = voice.unit.cells + voice.lane
            voice.quiet = select((peak[0] < SILENCE) & (voice.gate == 0), voice.quiet + TICK, 0)
            peak[0] = 0
            with when(voice.state == VoiceState.RELEASED):
                _close_gate(core, pool, voice)
            is_due = (voice.gate == 0) & (voice.started < core.clock.frame)
            with when((voice.state == VoiceState.HELD) & is_due):
                set_gate(voice, 1)
            has_faded = (voice.state == VoiceState.FADING) & (voice.fade.end <= core.clock.frame)
            with when(has_faded | (voice.quiet > pool.patience)):
                voice.state = VoiceState.FREE
                voice.unit.awake -= 1
                aim(core, voice.fade, 0.0, 0)
            reach.set(voice.number + 1)
        pool.reach = reach
