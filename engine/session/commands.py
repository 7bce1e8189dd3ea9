"""The live commands. This file imports nothing slow, so the shell can read it."""

from ..commands.table import Argument, Command, Effect, Shape, Where, join

_READING = f"{__package__}.reading"
_PLAYING = f"{__package__}.playing"
_AT = Argument("at", Shape.TEXT, "now, beat, bar, in 4 bars, or armed to wait for fire.")

_OVER = Argument("over", Shape.VALUE, "How long the move takes, such as 2s or 4bars.")
_EDITING = f"{__package__}.editing"
_OVERWRITE = Argument(
    "overwrite", Shape.FLAG, "Replace a file that exists. Only if the user says so."
)


def _named(name: str, help: str) -> Argument:
    return Argument(name, Shape.TEXT, help, positional=True, required=True)


def _staging(
    tool: str, name: str, summary: str, *arguments: Argument, example: str = "", reads: bool = False
) -> Command:
    handler = f"{__package__}.staging:{name}{'_' * (name == 'next')}"
    effect = Effect.READS if reads else Effect.ACTS
    return Command(name, summary, handler, Where.ENGINE, arguments, example, effect, tool=tool)


_SCENE = _named("name", "A scene's name or number.")

COMMANDS = [
    Command(
        "describe",
        "Map the playing patch: signal flow, parameters, values and ranges.",
        f"{_READING}:describe",
        Where.ENGINE,
        (
            Argument(
                "path", Shape.TEXT, "Only this group or node, with help text.", positional=True
            ),
        ),
        effect=Effect.READS,
        advice="Call it once before changing a patch that you have not seen.",
    ),
    Command(
        "get",
        "Read parameters.",
        f"{_READING}:get",
        Where.ENGINE,
        (
            Argument(
                "paths",
                Shape.LIST,
                "Parameters or groups. Any unique ending of a path will do. All if left out.",
                positional=True,
            ),
        ),
        example="filter/cutoff master",
        effect=Effect.READS,
    ),
    Command(
        "set",
        "Move parameters, together and without a click.",
        f"{_PLAYING}:set_",
        Where.ENGINE,
        (
            Argument(
                "values",
                Shape.SETTINGS,
                'New values by path, as in {"filter/cutoff": "800Hz", "room/mix": "30%"}.',
                positional=True,
            ),
            Argument("by", Shape.SETTINGS, 'Relative moves, as in {"master": "-3dB"} or "1oct".'),
            _OVER,
            _AT,
        ),
        example="filter/cutoff=800Hz --by master=-3dB --over 2bars",
        effect=Effect.SETS,
        advice="Write values with their units. Out of range is clamped. Any error changes nothing.",
    ),
    Command(
        "note",
        "Play notes together.",
        f"{_PLAYING}:note",
        Where.ENGINE,
        (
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
        ),
        example="C3 G3 --duration 2beats",
        effect=Effect.ACTS,
    ),
    Command(
        "load",
        "Play another patch or set list, while the old one rings out.",
        f"{_EDITING}:load",
        Where.ENGINE,
        (
            Argument("patch", Shape.TEXT, "A YAML file or a bundled name.", positional=True),
            Argument("text", Shape.TEXT, "The YAML itself, in place of a file."),
        ),
        example="keys",
        effect=Effect.ACTS,
        advice="A patch with errors changes nothing, and every error is listed.",
    ),
    Command(
        "status",
        "Show the device, levels, load, xruns and ports.",
        f"{_READING}:status",
        Where.ENGINE,
        effect=Effect.READS,
    ),
    Command(
        "panic",
        "Stop the transport, silence all notes and tails, and cancel pending changes.",
        f"{_PLAYING}:panic",
        Where.ENGINE,
        effect=Effect.SETS,
        advice="Live input and sources that need no note keep sounding: lower master for those.",
    ),
    Command(
        "edit",
        "Change the playing patch's nodes, as one batch and without a click.",
        f"{_EDITING}:edit",
        Where.ENGINE,
        (
            Argument(
                "add", Shape.ENTRIES, 'New nodes, as in {"echo": {"type": "delay", "in": "lead"}}.'
            ),
            Argument("remove", Shape.LIST, "Nodes to take out.", metavar="PATH"),
            Argument("replace", Shape.ENTRIES, "Whole new entries for nodes."),
            Argument(
                "rewire", Shape.ENTRIES, 'One key each, as in {"room/in": "echo", "out": "room"}.'
            ),
        ),
        example="--add 'echo={type: delay, in: lead}' --rewire room/in=echo",
        effect=Effect.ACTS,
        advice="Rewire whatever read a removed node. Any error changes nothing.",
    ),
    Command(
        "pattern",
        "Write or change a pattern. It takes effect on the bar.",
        f"{_EDITING}:pattern",
        Where.ENGINE,
        (
            _named("name", "The pattern's name."),
            Argument(
                "steps", Shape.TEXT, 'Notes ("C3+G3 _ . Eb3!"), hits ("X..x") or values. _ holds.'
            ),
            Argument("to", Shape.TEXT, "A polyphonic group, or a parameter."),
            Argument("rate", Shape.TEXT, "The length of a step. 1/16 if left out."),
            Argument("swing", Shape.VALUE, "0% to 100%."),
            Argument(
                "gate", Shape.VALUE, "How much of its last step a note lasts. 80% if left out."
            ),
            Argument("arp", Shape.TEXT, "Plays the held keys: up, down, updown, random or played."),
            Argument("octaves", Shape.WHOLE, "Of an arpeggio.", limits=(1, 4)),
            Argument("remove", Shape.FLAG, "Take the pattern away."),
        ),
        example='riff --to bass --steps "C2 _ . C3"',
        effect=Effect.ACTS,
        advice="To mute one, set its `on` path.",
    ),
    Command(
        "save",
        "Write the patch, with its edits and live values, keeping its comments.",
        f"{_EDITING}:save",
        Where.ENGINE,
        (
            Argument("file", Shape.TEXT, "Its own file if left out.", positional=True),
            Argument("rig", Shape.FLAG, "Save the set list's rig, not the song."),
            _OVERWRITE,
        ),
        effect=Effect.WRITES,
    ),
    Command(
        "record",
        "Record the master output, with a log that render can replay.",
        f"{_EDITING}:record",
        Where.ENGINE,
        (
            Argument(
                "file", Shape.TEXT, "A .wav. In the rig's folder if left out.", positional=True
            ),
            Argument("stop", Shape.FLAG, "End the recording."),
            _OVERWRITE,
        ),
        example="tonight.wav",
        effect=Effect.WRITES,
    ),
    _staging("transport", "start", "Start the song from bar 1, after any count-in."),
    _staging("transport", "stop", "Stop the transport and release all notes.", _AT),
    _staging("transport", "tap", "Tap the tempo."),
    _staging(
        "transport", "metre", "Change the metre from the next bar.", _named("metre", "Such as 6/8.")
    ),
    _staging(
        "scene",
        "scene",
        "Recall a scene.",
        _SCENE,
        _OVER,
        _AT,
        example="chorus --over 1bar --at bar",
    ),
    _staging(
        "scene",
        "capture",
        "Keep the present values as a scene.",
        _SCENE,
        Argument("paths", Shape.LIST, "Only these parameters or groups.", positional=True),
    ),
    _staging(
        "scene",
        "morph",
        "Put two scenes at the ends of the fader /sideman/morph.",
        _SCENE,
        _named("to", "The scene at 100%."),
    ),
    _staging("scene", "scenes", "List the scenes.", reads=True),
    _staging("song", "next", "Go to the next song.", _AT, example="--at bar"),
    _staging("song", "previous", "Go to the song before.", _AT),
    _staging("song", "goto", "Go to a song.", _named("song", "Its name or number."), _AT),
    _staging("song", "songs", "List the songs.", reads=True),
    _staging(
        "pending", "pending", "List the changes that are waiting, moving or armed.", reads=True
    ),
    _staging(
        "pending",
        "cancel",
        "Cancel pending changes.",
        Argument("id", Shape.WHOLE, "Only this one.", positional=True),
    ),
    _staging("pending", "fire", "Make the armed changes now."),
    _staging(
        "history", "undo", "Take back the last command, but not what the player has moved since."
    ),
    _staging("history", "redo", "Make the last undone command again."),
    _staging(
        "history",
        "history",
        "Say who changed what.",
        Argument("last", Shape.WHOLE, "How many (20).", limits=(1, 100)),
        reads=True,
    ),
    Command("quit", "Fade out and end the engine.", f"{_PLAYING}:quit_", Where.ENGINE),
    Command(
        "changes",
        "The change feed.",
        f"{_READING}:changes",
        Where.ENGINE,
        (Argument("since", Shape.WHOLE, "The last `latest` seen.", limits=(0, 2**53)),),
        hidden=True,
    ),
]

TABLE = join(COMMANDS)
