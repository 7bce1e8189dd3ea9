"""The `sideman` command line, generated from the command table."""

import argparse
import re
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from ..engine.commands.client import Client
from ..engine.commands.table import Argument, Caller, Reply, Shape, Where, enveloped
from ..engine.values.errors import SidemanError, quoted, spelling_hint
from . import printing
from .commands import TABLE
from .home import home

INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if unknown := re.match(r"unrecognized arguments: (--[\w-]+)", message):
            flags = [flag for action in self._actions for flag in action.option_strings]
            raise SidemanError("bad_argument", message, spelling_hint(unknown[1], flags))
        raise SidemanError("bad_argument", message, f"See '{self.prog} --help'")


def _add(parser: argparse.ArgumentParser, argument: Argument) -> None:
    is_pairs = argument.shape in (Shape.SETTINGS, Shape.ENTRIES)
    is_many = is_pairs or argument.shape is Shape.LIST
    options: dict[str, Any] = {"help": argument.help.replace("%", "%%")}
    if is_pairs:
        options["help"] = options["help"].partition(", as in")[0]
    if argument.shape is Shape.FLAG:
        options |= {"action": "store_true", "default": None}
    else:
        usual = "PATH=VALUE" if is_pairs else argument.name.upper()
        options["metavar"] = argument.metavar or usual
    if argument.positional:
        parser.add_argument(argument.name, nargs="*" if is_many else "?", **options)
    else:
        flags = filter(None, [argument.short, "--" + argument.name.replace("_", "-")])
        options |= {"action": "append"} if is_many else {}
        parser.add_argument(*flags, **options)


def _overview() -> str:
    listed = [command for command in TABLE.values() if not command.hidden]
    lines = [f"  {command.name:11} {command.summary}" for command in listed]
    return "\n".join(["usage: sideman COMMAND [--json] [--help] ...", "", *lines])


def _run(name: str, words: Sequence[str], output: printing.Output) -> Reply:
    if name not in TABLE:
        hint = spelling_hint(name, (known for known in TABLE if not TABLE[known].hidden))
        raise SidemanError("unknown_command", f"there is no command {quoted(name)}", hint)
    command = TABLE[name]
    example = f"example: sideman {name} {command.example}" if command.example else None
    parser = _Parser(f"sideman {name}", None, command.summary, example, allow_abbrev=False)
    for argument in command.arguments:
        if argument.is_for_shell:
            _add(parser, argument)
    parser.add_argument("--json", action="store_true", help="Print the result as JSON.")
    arguments = vars(parser.parse_intermixed_args(words))
    del arguments["json"]
    caller = Caller("shell")
    if command.where is Where.CALLER:
        return command.run(arguments, caller, output)
    return Client(home(), caller).call(name, arguments)


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    output = printing.Output(as_json="--json" in words)
    words = [word for word in words if word != "--json"]
    if not words or words[0] in ("-h", "--help", "help"):
        print(_overview())
        return 0
    length = 2 if " ".join(words[:2]) in TABLE else 1
    name = " ".join(words[:length])
    try:
        envelope = enveloped(name, lambda: _run(name, words[length:], output))
        output.finish(envelope)
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0 if envelope["ok"] else int(envelope["error"]["exit_code"])
