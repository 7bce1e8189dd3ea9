"""The whole command table: the engine's live commands, and those that run in the caller."""

from dataclasses import replace

from ..engine.commands.table import Argument, Command, Effect, Shape, Where, join
from ..engine.session.commands import COMMANDS as LIVE

_PORTS = (0, 65_535)
_PATCH = Argument("patch", Shape.TEXT, "A YAML file or a bundled name.", positional=True)
_RATE = Argument("rate", Shape.WHOLE, "Sample rate in Hz.", limits=(8000, 192_000))
_NODES = Argument(
    "nodes", Shape.LIST, "A Python file of your own nodes.", metavar="FILE", is_for_models=False
)
_BLOCK = Argument("block", Shape.WHOLE, "Frames a callback (128).", limits=(1, 65_536))
_ALLOW = Argument("allow", Shape.LIST, "A folder that Claude may read and write.", metavar="DIR")

# The settings of a rig. rig.yaml gives their defaults.
RIG = (
    Argument("device", Shape.TEXT, "Part of an audio device's name, or null.", metavar="NAME"),
    Argument("input", Shape.TEXT, "The input device. Live input needs one.", metavar="NAME"),
    _RATE,
    _BLOCK,
    Argument("osc_port", Shape.WHOLE, "Where OSC listens (5510).", limits=_PORTS, metavar="N"),
    Argument("osc_out_port", Shape.WHOLE, "Where replies go (5511).", limits=_PORTS, metavar="N"),
    Argument("osc_error_port", Shape.WHOLE, "Where errors go (5512).", limits=_PORTS, metavar="N"),
    Argument(
        "osc_tcp_port", Shape.WHOLE, "Where OSC listens over TCP.", limits=_PORTS, metavar="N"
    ),
    Argument("osc_host", Shape.LIST, "A host that feedback may be pointed at.", metavar="HOST"),
    Argument("osc_xmit", Shape.WHOLE, "Start as FAUST's -xmit does.", limits=(0, 2), metavar="N"),
    Argument(
        "http_port", Shape.WHOLE, "The panel and OSCQuery (5510).", limits=_PORTS, metavar="N"
    ),
    Argument("midi", Shape.LIST, "Part of a MIDI input's name. All by default.", metavar="NAME"),
    Argument("midi_out", Shape.LIST, "A MIDI output that is told of changes.", metavar="NAME"),
    Argument("midi_clock", Shape.TEXT, "Follow only this input's clock, or off.", metavar="NAME"),
    Argument("midi_clock_out", Shape.LIST, "A MIDI output that is sent clock.", metavar="NAME"),
    Argument("lan", Shape.FLAG, "Open OSC to the network, and the panel behind a token."),
    Argument("lan_from", Shape.LIST, "The same, for this host only.", metavar="HOST"),
    _ALLOW,
    _NODES,
    Argument("linger", Shape.WHOLE, "Seconds to play on with no client (60).", metavar="S"),
)

_OWN = [
    Command(
        "play",
        "Play a patch live. Ctrl-C fades out.",
        f"{__package__}.play:play",
        Where.CALLER,
        (_PATCH, *RIG),
    ),
    Command(
        "render",
        "Render a patch to an audio file, through the same code that plays it.",
        f"{__package__}.render:render",
        Where.CALLER,
        (
            replace(_PATCH, required=True),
            Argument("output", Shape.TEXT, "The file to write.", required=True, short="-o"),
            Argument("seconds", Shape.VALUE, "Length. By default 5, or the input's and its tail."),
            Argument("input", Shape.TEXT, "An audio file for the patch's input.", metavar="FILE"),
            Argument("midi_file", Shape.TEXT, "A MIDI file to play.", metavar="FILE"),
            Argument("note", Shape.LIST, "A note to hold throughout."),
            Argument("set", Shape.SETTINGS, "A value to start with."),
            _RATE,
            _BLOCK,
            _NODES,
            Argument("raw", Shape.FLAG, "No limiter, and the patch's own channel count."),
            Argument("overwrite", Shape.FLAG, "Replace the output file if it exists."),
        ),
        example="keys -o chord.wav --note C3 --note G3 --seconds 2",
    ),
    Command(
        "check",
        "List every error in a patch, without a device.",
        f"{__package__}.check:check",
        Where.CALLER,
        (replace(_PATCH, required=True), _RATE, _NODES),
    ),
    Command(
        "soundcheck",
        "Try each song of a set list off the air, and say what would go wrong.",
        f"{__package__}.soundcheck:soundcheck",
        Where.CALLER,
        (replace(_PATCH, required=True), *RIG[:3], _NODES),
    ),
    Command(
        "nodes",
        "List the node types, or explain one.",
        f"{__package__}.catalogue:nodes",
        Where.CALLER,
        (
            Argument("type", Shape.TEXT, "A node type, or a category.", positional=True),
            Argument("manual", Shape.FLAG, "Print all of them as Markdown.", is_for_models=False),
            Argument("schema", Shape.FLAG, "Print a JSON Schema of patches.", is_for_models=False),
            _NODES,
        ),
        example="reverb",
        effect=Effect.READS,
        advice="The list comes with a short guide to writing patches.",
        call={"type": "reverb"},
        returns={"guide": "string", "help": "string"}
        | dict.fromkeys(("nodes", "inputs", "parameters", "settings", "meters"), "array"),
    ),
    Command(
        "export",
        "Write a layout of a patch for Open Stage Control.",
        f"{__package__}.export:export",
        Where.CALLER,
        (
            replace(_PATCH, help="A YAML file or a bundled name. What is playing if left out."),
            Argument(
                "output", Shape.TEXT, "The .json to write. NAME.json if left out.", short="-o"
            ),
            Argument("target", Shape.TEXT, "Where it sends (127.0.0.1:5510).", metavar="HOST:PORT"),
            _NODES,
            Argument("overwrite", Shape.FLAG, "Replace the file if it exists."),
        ),
        example="keys -o keys.json",
    ),
    Command(
        "devices",
        "List audio devices and MIDI ports.",
        f"{__package__}.doctor:devices",
        Where.CALLER,
    ),
    Command(
        "doctor",
        "Say what is missing, and how to get it.",
        f"{__package__}.doctor:doctor",
        Where.CALLER,
    ),
    Command(
        "mcp serve",
        "Serve MCP on standard input and output, or HTTP. Starts an engine on first need.",
        f"{__package__}.mcp_serve:serve",
        Where.CALLER,
        (
            _PATCH,
            Argument("http", Shape.TEXT, "Serve at /mcp on this address.", metavar="HOST:PORT"),
            Argument(
                "tools", Shape.TEXT, "widgets adds a tool for each parameter.", metavar="SETS"
            ),
            Argument("name", Shape.TEXT, "The name that the server gives."),
            Argument("version", Shape.TEXT, "The version that it gives."),
            Argument("extend", Shape.LIST, "A Python file of your own tools.", metavar="FILE"),
            Argument("log", Shape.TEXT, "Add every message to this file.", metavar="FILE"),
            *RIG,
        ),
    ),
    Command(
        "mcp install",
        "Add Sideman to Claude Code, Claude Desktop or Cursor.",
        f"{__package__}.mcp_install:install",
        Where.CALLER,
        (
            Argument(
                "client",
                Shape.TEXT,
                "claude-code, claude-desktop or cursor. All that are found if left out.",
                positional=True,
                choices=("claude-code", "claude-desktop", "cursor"),
            ),
            replace(_PATCH, help="A patch to start with.", positional=False),
            _ALLOW,
        ),
        example="claude-desktop --allow ~/songs",
    ),
]

TABLE = join(_OWN, LIVE)
