"""The live commands. This file imports nothing slow, so the shell can read it."""

from ..commands.table import Argument, Command, Effect, Shape, Where

_READING = f"{__package__}.reading"
_PLAYING = f"{__package__}.playing"
_AT = Argument("at", Shape.TEXT, "now, beat or bar. While the transport is off, all mean now.")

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
            Argument("over", Shape.VALUE, "How long the move takes, such as 2s or 4bars."),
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
        "Play another patch, while the old one rings out.",
        f"{_PLAYING}:load",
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
        "Silence all notes and tails, and cancel pending changes.",
        f"{_PLAYING}:panic",
        Where.ENGINE,
        effect=Effect.SETS,
        advice="Live input and sources that need no note keep sounding: lower master for those.",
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
