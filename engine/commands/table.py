"""A command is defined once. The shell and every bridge are generated from these definitions."""

import json
import logging
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, TypeAlias

from ..values.errors import ENGINE_FAULT, Problem, SidemanError, about, quoted, spelling_hint
from ..values.folders import Folders
from ..values.units import parse_switch, parse_whole

Reply: TypeAlias = dict[str, Any]


def is_model(source: str) -> bool:
    """Whether a patch's `ai` rules bind it."""
    return source in ("mcp", "voice")


@dataclass(frozen=True)
class Caller:
    source: str
    folders: Folders = field(default_factory=Folders)
    name: str = ""  # Tells one client from another of the same source.


class Shape(Enum):
    TEXT = auto()
    VALUE = auto()  # A number, or text in the value grammar.
    WHOLE = auto()
    FLAG = auto()
    LIST = auto()
    SETTINGS = auto()  # From paths to values.
    ENTRIES = auto()  # From paths to pieces of a patch, as data or as YAML.


@dataclass(frozen=True)
class Argument:
    name: str
    shape: Shape
    help: str
    positional: bool = False
    required: bool = False
    limits: tuple[int, int] = (0, 2**31)
    metavar: str = ""
    short: str = ""
    is_for_models: bool = True
    is_for_shell: bool = True
    choices: tuple[str, ...] = ()

    def coerce(self, given: Any) -> Any:
        """Lenient, because clients send numbers, lists and objects as JSON in a string."""
        is_collection = self.shape in (Shape.LIST, Shape.SETTINGS, Shape.ENTRIES)
        if is_collection and isinstance(given, str) and given.lstrip()[:1] in ("[", "{"):
            try:
                given = json.loads(given)
            except (ValueError, RecursionError) as error:
                raise SidemanError("bad_argument", f"{quoted(given)} is not valid JSON") from error
        match self.shape:
            case Shape.LIST:
                return [
                    str(_single(item)) for item in (given if isinstance(given, list) else [given])
                ]
            case Shape.SETTINGS if isinstance(given, dict):
                return {path: _single(value) for path, value in given.items()}
            case Shape.ENTRIES if isinstance(given, dict):
                return given
            case Shape.SETTINGS | Shape.ENTRIES:
                return dict(map(_setting, given if isinstance(given, list) else [given]))
            case Shape.WHOLE:
                return parse_whole(_single(given), *self.limits)
            case Shape.FLAG:
                return parse_switch(_single(given))
            case Shape.TEXT if self.choices and given not in self.choices:
                hint = spelling_hint(str(given), self.choices)
                raise SidemanError("bad_argument", f"{quoted(given)} is not one of them", hint)
            case Shape.TEXT:
                return str(_single(given))
        return _single(given)


def _single(given: object) -> str | float:
    if not isinstance(given, str | int | float):
        raise SidemanError("bad_argument", f"{quoted(json.dumps(given))} is not a number or text")
    return given


def _setting(given: object) -> tuple[str, str]:
    path, equals, value = str(given).partition("=")
    if not equals:
        hint = "Write PATH=VALUE, such as filter/cutoff=800Hz"
        raise SidemanError("bad_argument", f"{quoted(given)} gives no value for a path", hint)
    return path, value


class Where(Enum):
    ENGINE = auto()  # The handler gets the session, then the caller.
    CALLER = auto()  # The handler gets the caller.


class Effect(Enum):
    """What a model's tool does. A command with none is not offered to models."""

    READS = auto()
    SETS = auto()
    ACTS = auto()
    WRITES = auto()  # It may replace a file.


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    handler: str  # "module:function", imported on first use so that the shell starts fast.
    where: Where
    arguments: tuple[Argument, ...] = ()
    example: str = ""  # The shell's arguments.
    effect: Effect | None = None
    advice: str = ""
    hidden: bool = False
    tool: str = ""  # Commands with the same one are the actions of a single MCP tool.
    call: Mapping[str, Any] = field(default_factory=dict)  # A model's example.
    returns: Mapping[str, str] = field(default_factory=dict)  # The JSON type of each key.

    def coerce(self, given: Mapping[str, Any]) -> dict[str, Any]:
        known = {argument.name: argument for argument in self.arguments}
        arguments = {}
        for name, value in given.items():
            if name not in known:
                message = f"{self.name} has no argument {quoted(name)}"
                raise SidemanError("bad_argument", message, spelling_hint(name, known))
            if value is not None:
                with about(name):
                    arguments[name] = known[name].coerce(value)
        for name, argument in known.items():
            if argument.required and not arguments.get(name):
                raise SidemanError("bad_argument", f"{self.name} needs '{name}'", argument.help)
        return arguments

    def run(self, given: Mapping[str, Any], *context: object) -> Reply:
        """Returns the envelope, and never raises."""
        return enveloped(
            self.name, lambda: pkgutil.resolve_name(self.handler)(*context, **self.coerce(given))
        )


Table: TypeAlias = dict[str, Command]


def join(*exports: Iterable[Command]) -> Table:
    return {command.name: command for commands in exports for command in commands}


def enveloped(name: str, work: Callable[[], Reply]) -> Reply:
    try:
        return {"ok": True, "command": name} | work()
    except SidemanError as error:
        return failure(name, error)
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", name)
        message = f"a fault in Sideman itself: {error!r}"
        return failure(name, SidemanError("internal", message, exit_code=ENGINE_FAULT))


def failure(name: str, error: SidemanError) -> Reply:
    details: Reply = {key: getattr(error, key) for key in ("code", "message", "hint", "exit_code")}
    if error.problems:
        details["problems"] = [vars(problem) for problem in error.problems]
    return {"ok": False, "command": name, "error": details}


def contents(envelope: Reply) -> Reply:
    return {key: value for key, value in envelope.items() if key not in ("ok", "command")}


def unwrap(envelope: Reply) -> Reply:
    """The envelope if it is a success. Otherwise raises its error."""
    if envelope["ok"]:
        return envelope
    details = dict(envelope["error"])
    problems = tuple(Problem(**problem) for problem in details.pop("problems", ()))
    raise SidemanError(**details, problems=problems)
