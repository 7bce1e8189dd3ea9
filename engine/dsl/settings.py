"""Settings: what a node is told once, as it is compiled."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from ..values.domain import Domain, Kind
from ..values.units import Unit


class Form(Enum):
    VALUE = "value"  # Arrives as a float, a bool, or the name of a choice.
    FILE = "audio file"  # Arrives as a `Sound`.
    STREAM = "audio file of any length"  # Arrives as a path.
    KEYS = "[lowest, highest] keys"
    TEXT = "text"
    ROWS = "list"  # Arrives as a list of dicts.


@dataclass(frozen=True)
class Setting:
    form: Form
    default: Any
    help: str
    domain: Domain = field(default_factory=Domain)
    required: bool = False
    columns: "dict[str, Setting]" = field(default_factory=dict)


def number(default: float, low: float, high: float, unit: Unit, help: str) -> Any:
    return Setting(Form.VALUE, default, help, Domain(unit, low, high))


def switch(help: str) -> Any:
    return Setting(Form.VALUE, False, help, Domain(kind=Kind.TOGGLE))


def one_of(names: str, help: str) -> Any:
    choices = tuple(names.split())
    return Setting(Form.VALUE, choices[0], help, Domain.of_choices(choices))


def audio_file(help: str, *, required: bool = True) -> Any:
    return Setting(Form.FILE, None, help, required=required)


def stream(help: str) -> Any:
    return Setting(Form.STREAM, None, help, required=True)


def keys(help: str) -> Any:
    return Setting(Form.KEYS, (0, 127), help)


def text(help: str) -> Any:
    return Setting(Form.TEXT, "", help, required=True)


def rows(help: str, **columns: Setting) -> Any:
    return Setting(Form.ROWS, (), help, columns=columns)
