"""OSC 1.0 address patterns, in time that grows only with the pattern's length.

A name is matched against a set of places in it, held as the bits of one number, so nothing is ever
tried twice.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

LONGEST = 256

_TOKEN = re.compile(r"\[[^\]]*\]|\{[^}]*\}|\*+|.", re.DOTALL)


def is_pattern(address: str) -> bool:
    return any(sign in address for sign in "*?[{")


def matching(pattern: str, paths: Iterable[str]) -> list[str]:
    """Letter case is ignored. No sign stands for a slash."""
    parts = [_TOKEN.findall(part) for part in pattern.casefold().split("/")]

    @cache
    def fits(depth: int, name: str) -> bool:
        return _matches(parts[depth], name.casefold())

    alike = (path for path in paths if path.count("/") == len(parts) - 1)
    return [path for path in alike if all(map(fits, range(len(parts)), path.split("/")))]


def _matches(tokens: list[str], name: str) -> bool:
    where: dict[str, int] = {}
    for place, character in enumerate(name):
        where[character] = where.get(character, 0) | 1 << place
    everywhere, places = (2 << len(name)) - 1, 1

    def past(text: str, places: int) -> int:
        for character in text:
            places = (places & where.get(character, 0)) << 1
        return places

    for token in tokens:
        if token[0] == "*":
            places = everywhere & -(places & -places)
        elif token == "?":
            places = everywhere & places << 1
        elif token[0] == "[" and token[1:]:
            places = (places & sum(at for c, at in where.items() if _is_in(token, c))) << 1
        elif token[0] == "{" and token[1:]:
            before, places = places, 0
            for choice in token[1:-1].split(","):
                places |= past(choice, before)
        else:
            places = past(token, places)
        if not places:
            return False
    return bool(places >> len(name))


@lru_cache(maxsize=4096)
def _is_in(bracket: str, character: str) -> bool:
    members = re.findall(r"(.)(?:-(.))?", bracket[1:-1].removeprefix("!"), re.DOTALL)
    is_named = any(first <= character <= (last or first) for first, last in members)
    return is_named != bracket.startswith("[!")
