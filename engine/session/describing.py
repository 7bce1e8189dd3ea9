"""`describe`: the playing patch on one page, whatever its size."""

import json
import math
from collections.abc import Iterable
from typing import Any, TypeVar

from ..commands.table import Caller, Reply, is_model
from ..patch.house import HOUSE
from ..patch.model import Parameter, Surface
from ..patch.source import bundled, bundled_shows
from ..values.errors import SidemanError, listed, quoted
from . import probe
from .parameters import Parameters
from .policy import span
from .reading import on_stage, patch_warnings
from .session import Session

PAGE = 7400  # Characters of JSON, which with the envelope are under 2,000 tokens.

_LONGEST_LINE = 500
_LONGEST_PART = 700

Item = TypeVar("Item")


def describe(
    session: Session,
    caller: Caller,
    path: str = "",
    find: str = "",
    page: int = 1,
    text: bool = False,
) -> Reply:
    with session.lock:
        session.tend()
        parameters = session.parameters.snapshot()
        if text:
            return {"text": session.reviser.program_at(path).source.decoded()}
        heading = {} if path or find else _heading(session, caller, takes_news=page == 1)
    reply: Reply = {"patch": parameters.surface.name or None}
    if path or find:
        found = _matching(parameters, path, find)
        lists = _paged([_detailed(session, parameters, each) for each in found], PAGE, PAGE)
        return reply | {"parameters": _page(lists, page)} | _more(page, len(lists))
    # The news has room of its own, so that the pages do not move with it.
    taken = _size(heading | {"player_changed": []}) + _LONGEST_PART
    flow = _flow(parameters)
    room = math.inf if _size(heading) + _size(flow) <= PAGE else PAGE - taken
    pages = _paged(flow.items(), room, PAGE)
    shown = {"flow": dict(_page(pages, page))} | _more(page, len(pages))
    return reply | (heading if page == 1 else {}) | shown


def _heading(session: Session, caller: Caller, *, takes_news: bool) -> Reply:
    parameters, surface = session.parameters, session.parameters.surface
    news = session.feed.news_for(f"{caller.source} {caller.name}") if takes_news else []
    bill, stage = session.show.bill, on_stage(session)
    parts: Reply = {
        "description": surface.description[:300],
        **{key: stage[key] for key in ("song", "number") if key in stage},
        "notes": stage.get("notes", "")[:300],
        "songs": [part.song.name for part in bill.parts] if bill and bill.source else [],
        **session.transport.status(),
        "master": parameters.display(HOUSE["master"]),
        "show_mode": session.policy.is_showtime,
        "macros": [_macro(parameters, p) for p in surface.parameters.values() if p.is_macro],
        "scenes": list(session.scenes.all(session.programs.in_place())),
        **session.policy.described(),
        "midi": [str(each).replace(f"/{surface.name}/", "") for each in session.learning.mappings],
        "player_changed": [
            f"{surface.short(each.path)} {each.display} ({each.source})"
            for each in reversed(news)
            if not (is_model(each.source) or each.source == probe.SOURCE)
        ],
        "bundled": [] if surface.name else [*bundled(), *bundled_shows()],
        "warnings": patch_warnings(session),
    }
    return {key: _cut(value) for key, value in parts.items() if value not in ("", [], {})}


def _macro(parameters: Parameters, control: Parameter) -> str:
    short, domain = parameters.surface.short, control.domain
    parts = [f"{short(control.path)} {parameters.display(control)} ({domain.display_range()})"]
    parts += [f"words: {listed(control.words, 8)}"] * bool(control.words)
    parts += [f"moves {listed(map(short, control.targets), 4)}"] * bool(control.targets)
    return "; ".join([*parts, *filter(None, [control.help[:80]])])


def _cut(value: Any) -> Any:
    if not isinstance(value, list | dict) or _size(value) <= _LONGEST_PART:
        return value
    items = list(value.items() if isinstance(value, dict) else value)
    kept = [each for each in _paged(items, _LONGEST_PART, PAGE)[0] if _size(each) <= _LONGEST_PART]
    rest = f"{len(items) - len(kept)} more"
    return dict(kept) | {"...": rest} if isinstance(value, dict) else [*kept, rest]


def _flow(parameters: Parameters) -> dict[str, str]:
    """A line for each node, in running order: its type, what feeds it, and its values."""
    surface = parameters.surface
    lines = {path: [f"pattern to {surface.short(p.to)}"] for path, p in surface.patterns.items()}
    lines |= {path: [line] for path, line in surface.flow.items()}
    lines |= {path: ["never heard"] for path in surface.unheard}
    for each in surface.parameters.values():
        owner = each.path
        while owner and owner not in lines:
            owner = owner.rpartition("/")[0]
        source = each.driven_by and f"from {each.driven_by.rpartition('/')[2]}"
        said = f"{each.path[len(owner) + 1 :]} {source or parameters.display(each)}"
        if owner and said != "bypass off" and not each.is_macro:
            lines[owner].append(said + " (meter)" * each.is_meter)
    whole = _without_repeats({path: ", ".join(parts) for path, parts in lines.items()})
    return {_label(surface, path): _clipped(line) for path, line in whole.items()}


def _label(surface: Surface, path: str) -> str:
    return "out" if path == f"/{surface.name}" else surface.short(path)


def _clipped(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}... (describe its path)"


def _without_repeats(lines: dict[str, str]) -> dict[str, str]:
    """A group with the same nodes as an earlier one keeps only the lines that differ."""
    members: dict[str, list[str]] = {}
    for path in lines:
        group, _, name = path.rpartition("/")
        members.setdefault(group, []).append(name)
    firsts, kept = dict[frozenset[str], str](), dict(lines)
    for group, names in members.items():
        first = firsts.setdefault(frozenset(names), group)
        same = [name for name in names if lines[f"{first}/{name}"] == lines[f"{group}/{name}"]]
        if first != group and group in kept and len(same) > 1:
            kept[group] += f", otherwise like {first.split('/', 2)[-1]}"
            for name in same:
                if f"{group}/{name}" not in members:
                    del kept[f"{group}/{name}"]
    return kept


def _matching(parameters: Parameters, path: str, find: str) -> list[Parameter]:
    flow, words = parameters.surface.flow, find.casefold().split()

    def matches(each: Parameter) -> bool:
        kind = flow.get(each.path.rpartition("/")[0], "").partition(",")[0]
        text = " ".join([parameters.surface.short(each.path), kind, *each.words, each.help])
        return all(word in text.casefold() for word in words)

    found = list(filter(matches, parameters.paths.find_all(path, endings=True)))
    if not found:
        hint = "Try fewer words, or a node type such as reverb"
        raise SidemanError("unknown_path", f"no parameter matches {quoted(find)}", hint)
    # Those that have the words in their path come first.
    return sorted(found, key=lambda each: not all(word in each.path.casefold() for word in words))


def _detailed(session: Session, parameters: Parameters, parameter: Parameter) -> Reply:
    if parameter.driven_by:
        return {"path": parameter.path, "driven_by": parameter.driven_by}
    rules = session.policy.rules
    detailed = {
        "path": parameter.path,
        "display": parameters.display(parameter),
        "range": _clipped(parameter.domain.display_range()),
        "help": _clipped(parameter.help),
        "words": _cut(list(parameter.words)),
        "moves": _cut(list(parameter.targets)),
        "meter": parameter.is_meter,
        "locked": parameter.path in rules.locked,
        "limits": parameter.path in rules.limits and span(parameter, rules),
    }
    return {key: value for key, value in detailed.items() if value}


def _size(value: object) -> int:
    return len(json.dumps(value))


def _paged(items: Iterable[Item], first: float, later: int) -> list[list[Item]]:
    pages, room = [list[Item]()], first
    for item in items:
        if (room := room - _size(item) - 2) < 0 and pages[-1]:
            pages, room = [*pages, []], later - _size(item)
        pages[-1].append(item)
    return pages


def _page(pages: list[list[Item]], number: int) -> list[Item]:
    if number > len(pages):
        raise SidemanError(
            "bad_argument", f"there is no page {number}", f"The last is {len(pages)}"
        )
    return pages[number - 1]


def _more(page: int, count: int) -> Reply:
    advice = f"Page {page} of {count}. Ask for the next page, or narrow it with find or path"
    return {"more": advice} if page < count else {}
