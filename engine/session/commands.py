"""The live commands. This file imports nothing slow, so the shell can read it."""

from dataclasses import replace
from functools import partial
from typing import Any

from ..commands.table import Argument, Command, Effect, Shape, Where, join


def _live(module: str, name: str, summary: str, *arguments: Argument, **more: Any) -> Command:
    function = name + "_" * (name in ("set", "next", "map", "quit"))
    return Command(
        name, summary, f"{__package__}.{module}:{function}", Where.ENGINE, arguments, **more
    )


def _staging(tool: str, name: str, summary: str, *arguments: Argument, **more: Any) -> Command:
    return _live("staging", name, summary, *arguments, tool=tool, **{"effect": Effect.ACTS} | more)


def _named(name: str, help: str) -> Argument:
    return Argument(name, Shape.TEXT, help, positional=True, required=True)


def _inside(name: str, help: str) -> Argument:
    """One that only Sideman's own clients give."""
    return Argument(name, Shape.FLAG, help, is_for_models=False, is_for_shell=False)


def _as_in(command: str, *arguments: Argument) -> list[Argument]:
    return [replace(each, help=f"As in {command}.", positional=False) for each in arguments]


_AT = Argument("at", Shape.TEXT, "now, beat, bar, in 4 bars, or armed to wait for fire.")
_OVER = Argument("over", Shape.VALUE, "How long the move takes, such as 2s or 4bars.")
_OVERWRITE = Argument("overwrite", Shape.FLAG, "Replace what exists. Only if the user says so.")
_SPECTROGRAM = Argument("spectrogram", Shape.FLAG, "Add a picture.")
_SCENE = _named("name", "A scene's name or number.")
_MOVES = (
    Argument("values", Shape.SETTINGS, "New values by path.", positional=True),
    Argument("by", Shape.SETTINGS, 'Relative moves, as in {"master": "-3dB"} or "1oct".'),
)
_SOURCES = (
    Argument("patch", Shape.TEXT, "A YAML file or a bundled name.", positional=True),
    Argument("text", Shape.TEXT, "The YAML itself, in place of a file."),
)
_EDITS = (
    Argument("add", Shape.ENTRIES, "New nodes by path."),
    Argument("remove", Shape.LIST, "Nodes to take out.", metavar="PATH"),
    Argument("replace", Shape.ENTRIES, "Whole new entries for nodes."),
    Argument("rewire", Shape.ENTRIES, 'One key each, as in {"room/in": "echo", "out": "room"}.'),
)
_POSITION = {"tempo": "number", "metre": "string", "running": "boolean", "bar": "integer"}
_COMPARISON = {"before": "object", "after": "object", "change": "object", "words": "string"}

_READING = [
    _live(
        "describing",
        "describe",
        "Map the playing patch: signal flow, values, macros, scenes, limits and what changed.",
        Argument("path", Shape.TEXT, "Only this group or node, with ranges.", positional=True),
        Argument("find", Shape.TEXT, "Only parameters that match these words."),
        Argument("page", Shape.WHOLE, "Of a long answer.", limits=(1, 10_000)),
        Argument("text", Shape.FLAG, "Give the patch's YAML instead."),
        example="--find reverb",
        effect=Effect.READS,
        advice="Call it once for a patch that you have not seen. A path is node/parameter.",
        returns={"patch": "string null", "flow": "object", "parameters": "array", "more": "string"}
        | dict.fromkeys(("macros", "scenes", "locked", "player_changed"), "array"),
    ),
    _live(
        "reading",
        "get",
        "Read parameters.",
        Argument(
            "paths",
            Shape.LIST,
            "Parameters or groups. Any unique ending of a path will do. All if left out.",
            positional=True,
        ),
        _inside("whole", "However many there are."),
        example="filter/cutoff master",
        effect=Effect.READS,
        call={"paths": ["filter/cutoff", "master"]},
        returns={"values": "array"},
    ),
    _live(
        "reading",
        "status",
        "Show the device, levels, load, xruns, ports and the place in the song.",
        effect=Effect.READS,
        returns=dict.fromkeys(("xruns", "blocks", "load", "peak_db"), "number")
        | {"device": "string", **_POSITION},
    ),
    _live(
        "listening",
        "listen",
        "Measure the sound: loudness, peak, limiter, bands, brightness, pitch, key and width.",
        Argument(
            "source",
            Shape.TEXT,
            "master (default), input or input.2: the last seconds. A node's path: the next.",
            positional=True,
        ),
        Argument("seconds", Shape.VALUE, "0.4 to 5. 2 if left out."),
        _SPECTROGRAM,
        Argument("output", Shape.TEXT, "A .png to draw it in.", short="-o", is_for_models=False),
        replace(_OVERWRITE, is_for_models=False),
        example="room --seconds 1",
        effect=Effect.READS,
        call={"source": "input"},
        returns=dict.fromkeys(("lufs", "peak_db", "brightness_hz", "width"), "number")
        | {"words": "string", "limiter": "object", "bands_db": "object"}
        | {"pitch": "object null", "key": "string null"},
    ),
    _live(
        "audition",
        "audition",
        "Try a set, an edit or a load off the air, and measure the difference and the CPU cost.",
        *_as_in("set", *_MOVES),
        *_as_in("edit", *_EDITS),
        *_as_in("load", *_SOURCES),
        Argument("notes", Shape.LIST, "To try it with. A chord if left out."),
        Argument("seconds", Shape.VALUE, "3 if left out."),
        _SPECTROGRAM,
        example="--values room/mix=60%",
        effect=Effect.READS,
        advice="Nothing is heard or changed. Effects get the recent input.",
        call={"values": {"room/mix": "60%"}},
        returns=_COMPARISON | {"played": "string", "difference_db": "number", "cpu": "object"},
    ),
    _live(
        "reading",
        "changes",
        "The change feed.",
        Argument("since", Shape.WHOLE, "The last `latest` seen.", limits=(0, 2**53)),
        hidden=True,
    ),
]

_surface = partial(_live, "panels", hidden=True)
_SURFACES = [
    _surface("outline", "The patch, for a client to build controls."),
    _surface("watch", "What has moved.", _inside("afresh", "Start with everything.")),
    _surface(
        "touch",
        "Move parameters by hand.",
        Argument("positions", Shape.SETTINGS, "From 0 to 1 along their scales."),
        Argument("values", Shape.SETTINGS, "Or values."),
    ),
    _surface(
        "key",
        "Press or lift a key.",
        Argument("key", Shape.VALUE, "All are lifted if left out."),
        Argument("velocity", Shape.VALUE, "From 0, which lifts it, to 1."),
    ),
]

_PLAYING = [
    _live(
        "playing",
        "set",
        "Move parameters, together and without a click.",
        *_MOVES,
        _OVER,
        _AT,
        Argument("measure", Shape.FLAG, "Wait for it, and compare the sound before and after."),
        _inside("hold", "A button stays down."),
        example="filter/cutoff=800Hz --by master=-3dB --over 2bars",
        effect=Effect.SETS,
        advice="Write values with their units. Out of range is clamped. Any error changes nothing.",
        call={"values": {"filter/cutoff": "800Hz"}, "over": "4bars", "at": "bar"},
        returns={"values": "array", "held_by_ai_rules": "array", "armed": "object", **_COMPARISON},
    ),
    _live(
        "playing",
        "note",
        "Play notes together.",
        Argument(
            "notes",
            Shape.LIST,
            "Names such as C3 or F#4, or keys 0..127. C4 is 60.",
            positional=True,
            required=True,
        ),
        Argument("to", Shape.TEXT, "One polyphonic group. All that listen if left out."),
        Argument("velocity", Shape.VALUE, "0% to 100%. 80% if left out."),
        Argument("duration", Shape.VALUE, "Such as 500ms or 2beats. One second if left out."),
        _AT,
        example="C3 G3 --duration 2beats",
        effect=Effect.ACTS,
        call={"notes": ["C3", "G3"], "duration": "2beats"},
        returns={"notes": "array", "to": "array", "duration": "string"},
    ),
    _live(
        "playing",
        "panic",
        "Stop the transport, silence all notes and tails, and cancel pending changes.",
        effect=Effect.SETS,
        advice="Live input and sources that need no note keep sounding: lower master for those.",
    ),
    _live("playing", "quit", "Fade out and end the engine."),
]

_EDITING = [
    _live(
        "editing",
        "load",
        "Play another patch or set list, while the old one rings out.",
        *_SOURCES,
        example="keys",
        effect=Effect.ACTS,
        advice="Errors change nothing, and are all listed. sideman_nodes teaches the language.",
        call={"patch": "keys"},
        returns={"patch": "string", "file": "string", "description": "string"},
    ),
    _live(
        "editing",
        "edit",
        "Change the playing patch's nodes, as one batch and without a click.",
        *_EDITS,
        example="--add 'echo={type: delay, in: lead}' --rewire room/in=echo",
        effect=Effect.ACTS,
        advice="Rewire what should read a new node, or read a removed one. Errors change nothing.",
        call={
            "add": {"echo": {"type": "delay", "in": "lead", "time": "1/8D"}},
            "rewire": {"room/in": "echo"},
        },
        returns={"edited": "string"},
    ),
    _live(
        "editing",
        "pattern",
        "Write or change a pattern. It takes effect on the bar.",
        _named("name", "The pattern's name."),
        Argument(
            "steps", Shape.TEXT, 'Notes ("C3+G3 _ . Eb3!"), hits ("X..x") or values. _ holds.'
        ),
        Argument("to", Shape.TEXT, "A polyphonic group, or a parameter."),
        Argument("rate", Shape.TEXT, "The length of a step. 1/16 if left out."),
        Argument("swing", Shape.VALUE, "0% to 100%."),
        Argument("gate", Shape.VALUE, "How much of its last step a note lasts. 80% if left out."),
        Argument("arp", Shape.TEXT, "Plays the held keys: up, down, updown, random or played."),
        Argument("octaves", Shape.WHOLE, "Of an arpeggio.", limits=(1, 4)),
        Argument("remove", Shape.FLAG, "Take the pattern away."),
        example='riff --to bass --steps "C2 _ . C3"',
        effect=Effect.ACTS,
        advice="To mute one, set its `on` path.",
        call={"name": "riff", "to": "bass", "steps": "C2 _ . C3"},
        returns={"patterns": "array", **_POSITION},
    ),
    _live(
        "editing",
        "map",
        "Put a parameter, a scene or a command on the next MIDI control that moves.",
        Argument("path", Shape.TEXT, "A parameter.", positional=True),
        Argument("min", Shape.VALUE, "Its value at the bottom of the knob."),
        Argument("max", Shape.VALUE, "Its value at the top."),
        Argument("scene", Shape.TEXT, "A scene, for a switch to recall."),
        Argument("do", Shape.TEXT, "A command for a switch, such as next, tap, fire or panic."),
        Argument("cc", Shape.WHOLE, "This controller number, with no waiting.", limits=(0, 127)),
        Argument("mode", Shape.TEXT, "For a switch.", choices=("toggle", "momentary", "any")),
        Argument("encoder", Shape.TEXT, "If it is one.", choices=("twos", "offset", "signed")),
        Argument("takeover", Shape.TEXT, "scale if left out.", choices=("scale", "pickup", "jump")),
        Argument("also", Shape.FLAG, "Keep what the control was taught before."),
        Argument("remove", Shape.FLAG, "Forget the target's mappings. Alone, stop waiting."),
        example="room/mix --max 60%",
        effect=Effect.ACTS,
        advice="It returns at once: ask the user to move the control. Mappings are kept.",
        call={"path": "room/mix", "max": "60%"},
        returns={"learning": "string", "mapped": "string", "removed": "integer"},
    ),
    _live(
        "editing",
        "save",
        "Write the patch, with its edits and live values, keeping its comments.",
        Argument("file", Shape.TEXT, "A .yaml. Its own file if left out.", positional=True),
        Argument("rig", Shape.FLAG, "Save the set list's rig, not the song."),
        _OVERWRITE,
        example="tonight.yaml",
        effect=Effect.WRITES,
        call={"file": "tonight.yaml"},
        returns={"saved": "string"},
    ),
    _live(
        "editing",
        "record",
        "Record the master output, with a log that render can replay.",
        Argument("file", Shape.TEXT, "A .wav. Under recordings if left out.", positional=True),
        Argument("stop", Shape.FLAG, "End the recording."),
        _OVERWRITE,
        example="tonight.wav",
        effect=Effect.WRITES,
        tool="save",
        returns={"recording": "object", "recorded": "object"},
    ),
]

_STAGING = [
    _staging(
        "transport",
        "start",
        "Start the song from bar 1, after any count-in.",
        call={"action": "start"},
        returns=_POSITION,
    ),
    _staging("transport", "stop", "Stop the transport and release all notes.", _AT),
    _staging("transport", "tap", "Tap the tempo."),
    _staging(
        "transport", "metre", "Change the metre from the next bar.", _named("metre", "Such as 6/8.")
    ),
    _staging(
        "transport",
        "pending",
        "List the changes that are waiting, moving or armed.",
        effect=Effect.READS,
        returns={"changes": "array"},
    ),
    _staging(
        "transport",
        "cancel",
        "Cancel pending changes.",
        Argument("id", Shape.WHOLE, "Only this one.", positional=True),
        returns={"cancelled": "array"},
    ),
    _staging("transport", "fire", "Make the armed changes now.", returns={"fired": "array"}),
    _staging(
        "scene",
        "scene",
        "Recall a scene.",
        _SCENE,
        _OVER,
        _AT,
        example="chorus --over 1bar --at bar",
        call={"name": "chorus", "at": "bar"},
        returns={"scene": "string", "moved": "integer", "held_by_ai_rules": "array"},
    ),
    _staging(
        "scene",
        "capture",
        "Keep the present values as a scene.",
        _SCENE,
        Argument("paths", Shape.LIST, "Only these parameters or groups.", positional=True),
        replace(_OVERWRITE, is_for_shell=False),
        returns={"captured": "integer", "file": "string"},
    ),
    _staging(
        "scene",
        "morph",
        "Put two scenes at the ends of the fader /sideman/morph.",
        _SCENE,
        _named("to", "The scene at 100%."),
        returns={"morph": "array"},
    ),
    _staging(
        "scene",
        "scenes",
        "List the scenes, or what one sets.",
        replace(_SCENE, required=False),
        effect=Effect.READS,
        returns={"scenes": "array"},
    ),
    _staging(
        "song",
        "next",
        "Go to the next song.",
        _AT,
        example="--at bar",
        call={"action": "next", "at": "bar"},
        returns={"song": "string", "number": "integer", "notes": "string"},
    ),
    _staging("song", "previous", "Go to the song before.", _AT),
    _staging("song", "goto", "Go to a song.", _named("song", "Its name or number."), _AT),
    _staging("song", "songs", "List the songs.", effect=Effect.READS, returns={"songs": "array"}),
    _staging(
        "undo",
        "undo",
        "Take back the last command, but not what the player has moved since.",
        returns={"undone": "string", "held_by_ai_rules": "array"},
    ),
    _staging("undo", "redo", "Make the last undone command again.", returns={"redone": "string"}),
    _staging(
        "undo",
        "history",
        "Say who changed what.",
        Argument("last", Shape.WHOLE, "How many (20).", limits=(1, 100)),
        effect=Effect.READS,
        returns={"history": "array"},
    ),
]

COMMANDS = [*_READING, *_PLAYING, *_EDITING, *_STAGING, *_SURFACES]
TABLE = join(COMMANDS)
