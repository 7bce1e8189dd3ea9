"""FAUST's commands, which come as a message's first argument."""

import json
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ...engine.patch.model import Parameter
from ...engine.patch.outline import outlined
from ...engine.session.session import Session
from ...engine.values import units
from ...engine.values.errors import SidemanError, quoted
from ...engine.values.paths import fold, is_within
from ..faust_ui import faust_ui
from ..osc_packets import LARGEST, build
from ..sockets import LOOPBACK
from . import patterns
from .addresses import Addresses, number_in
from .subscribers import Sender, Subscriber, Subscribers

OF_THE_ROOT = ("hello", "json", "xmit", "xmitfilter", "desthost", "outport", "errport", "bundle")
OF_ANY_PATH = ("get", "alias")

_MOST_FILTERS = 1000
_MOST_REPLIES = 64

Action = Callable[[], object]


class Faust:
    """Each command is checked first, and returns what carries it out."""

    def __init__(
        self,
        session: Session,
        addresses: Addresses,
        subscribers: Subscribers,
        port: int,
        named_hosts: Mapping[str, str],
    ) -> None:
        self._session, self._addresses, self._subscribers = session, addresses, subscribers
        self._port, self._named_hosts = port, named_hosts

    @property
    def _root(self) -> str:
        return f"/{self._session.parameters.surface.name or 'sideman'}"

    def is_root(self, address: str) -> bool:
        is_short = len(address) <= patterns.LONGEST
        roots = self._root, "/sideman"
        return address == "/" or (is_short and bool(patterns.matching(address.rstrip("/"), roots)))

    def command(
        self, address: str, arguments: list[Any], asker: Subscriber, sender: Sender
    ) -> Action:
        word, *rest = arguments
        match word:
            case "get":
                return self._get(address, asker)
            case "alias":
                return self._alias(address, rest)
            case "hello":
                ports = self._port, asker.out_port, asker.error_port
                return _reply(asker, [build(self._root, _address_seen_by(asker.host), *ports)])
            case "json":
                return _reply(asker, self._json(asker))
            case "outport":
                port = _whole(rest, 1, 65_535)
                return lambda: self._subscribers.move(asker, sender, port)
        changes = self._setting(word, rest, asker)
        return lambda: vars(asker).update(changes, owner=sender)

    def _setting(self, word: str, rest: list[Any], asker: Subscriber) -> dict[str, object]:
        match word:
            case "xmit":
                return {"xmit": _whole(rest, 0, 2)}
            case "bundle":
                return {"bundles": bool(_whole(rest, 0, 1))}
            case "errport":
                return {"error_port": _whole(rest, 1, 65_535)}
            case "xmitfilter":
                more = (fold(str(each).removesuffix("/*")) for each in rest)
                return {"filters": (*asker.filters, *more)[-_MOST_FILTERS:] if rest else ()}
        # No name is looked up, since that could take seconds.
        allowed = {asker.host: asker.host, **self._named_hosts}
        allowed |= {"localhost": LOOPBACK} if LOOPBACK in allowed.values() else {}
        if (host := allowed.get(str(rest[0]).lower() if len(rest) == 1 else "")) is None:
            message = f"desthost {quoted(' '.join(map(str, rest)))} is not the sender"
            raise SidemanError("host_not_allowed", message, "The user can name it with --osc-host")
        return {"desthost": host}

    def _get(self, address: str, asker: Subscriber) -> Action:
        parameters, aliased = self._session.parameters.snapshot(), self._addresses.aliased(address)
        if aliased:
            found = [each.parameter for each in aliased]
        elif patterns.is_pattern(address):
            matches = self._addresses.matching(address, with_groups=True)
            if not (found := [each for each in matches if not each.driven_by]):
                raise SidemanError("unknown_path", f"no parameter matches {quoted(address)}")
        else:
            found = parameters.readable(address)
        is_root = address != "/" and fold(address) != "sideman" and self.is_root(address)
        heading = list(self._state(asker)) if is_root else []

        def replies() -> Iterator[bytes]:
            yield from heading
            for each in found:
                numbers = parameters.number(each), each.domain.low, each.domain.high
                yield build(each.path, *map(float, numbers))

        return _reply(asker, replies())

    def _state(self, asker: Subscriber) -> Iterator[bytes]:
        yield build(self._root, "xmit", asker.xmit or 0)
        yield build(self._root, "bundle", int(asker.bundles))
        yield build(self._root, "desthost", asker.desthost)
        yield build(self._root, "json")
        yield build(self._root, "outport", asker.out_port)
        yield build(self._root, "errport", asker.error_port)
        for path, targets in self._addresses.aliases_of.items():
            for alias in (each.alias for each in targets if each.alias):
                yield build(path, "alias", alias.address, *map(float, alias.span))

    def _json(self, asker: Subscriber) -> Iterator[bytes]:
        format_, surface = self._session.machine.format, self._session.parameters.surface
        ui = faust_ui(outlined(surface), format_.inputs, format_.outputs)
        packet = build(self._root, "json", json.dumps(ui, separators=(",", ":")))
        if len(packet) > LARGEST and not asker.write:
            message = "json: this patch's description does not fit in a datagram"
            raise SidemanError("too_large", message, "Ask over TCP, or for /JSON over HTTP")
        yield packet

    def _alias(self, address: str, rest: list[Any]) -> Action:
        parameter: Parameter = self._session.parameters.paths.find(address).require_free()
        name, *span = rest or [None]
        if len(span) not in (0, 2) or not (name is None or str(name).startswith("/")):
            hint = 'Send "alias" "/address" lowest highest'
            raise SidemanError("bad_argument", "that is not an alias", hint)
        if not span:
            return lambda: self._addresses.drop_aliases(parameter, name)
        low, high = (number_in([each]) for each in span)
        if low == high:
            raise SidemanError("bad_value", "an alias's two ends must differ")
        return lambda: self._addresses.add_alias(parameter, str(name), (low, high))


def is_filtered(path: str, subscriber: Subscriber) -> bool:
    return any(is_within(fold(path), each) for each in subscriber.filters)


def _reply(asker: Subscriber, packets: Any) -> Action:
    if len(asker.replies) >= _MOST_REPLIES:
        raise SidemanError("busy", "the answers before this one have not gone out yet")
    return lambda: asker.replies.append(iter(packets))


def _whole(arguments: list[Any], low: int, high: int) -> int:
    return units.parse_whole(number_in(arguments), low, high)


def _address_seen_by(host: str) -> str:
    """Connecting a datagram socket only chooses the route. Nothing is sent."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe, suppress(OSError):
        probe.connect((host, 9))
        return str(probe.getsockname()[0])
    return LOOPBACK
