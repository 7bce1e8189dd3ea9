"""Who is told of what, and where. A controller hears in the form in which it speaks."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ...engine.patch.model import Parameter
from .addresses import Addresses, Target

MOST_SUBSCRIBERS = 32
MOST_SENDERS = 256

Sender = tuple[str, int]  # A host and a port.


@dataclass(eq=False)
class Subscriber:
    host: str
    out_port: int
    error_port: int
    desthost: str
    write: Callable[[bytes], None] | None = None  # A TCP connection, which stands for all three.
    xmit: int | None = None
    bundles: bool = False
    wants_meters: bool = False
    filters: tuple[str, ...] = ()
    owner: Sender | None = None  # Who last configured it.
    regular: Sender | None = None  # Who last spoke from a port that it had used before.
    uses_aliases: bool = False
    style: tuple[bool, bool] | None = None  # Whether it gives the patch's name, and uses /norm.
    forms: dict[str, Target] = field(default_factory=dict)
    shown: dict[str, float] = field(default_factory=dict)
    due: dict[Parameter, None] = field(default_factory=dict)
    replies: deque[Iterator[bytes]] = field(default_factory=deque)

    @property
    def is_listening(self) -> bool:
        return bool(self.xmit or (self.xmit is None and (self.style or self.uses_aliases)))

    def note_write(self, target: Target, number: float, sender: Sender) -> None:
        path = target.parameter.path
        if self.regular not in (None, sender) and self.is_listening:
            return  # A passing tool on the controller's host, whose moves are news to it.
        if self.owner in (None, sender):
            self.shown[path] = number
        if self.forms.get(path) is not target:
            self.forms[path] = target
            self.uses_aliases |= bool(target.alias)
            is_telling = target.parameter.domain.continuous and not path.startswith("/sideman/")
            if not target.alias and (is_telling or not self.style):
                self.style = (
                    target.address.count("/") - target.is_norm >= path.count("/"),
                    target.is_norm,
                )

    def resync(self, parameters: list[Parameter]) -> None:
        self.shown.clear()
        self.due = dict.fromkeys(parameters)

    def ways_to(self, parameter: Parameter, addresses: Addresses) -> list[Target]:
        path, aliases = parameter.path, addresses.aliases_of.get(parameter.path, [])
        if self.xmit:
            return aliases + [Target(path, parameter)] * (self.xmit == 1)
        used, ways = self.forms.get(path), aliases * self.uses_aliases
        if used and not used.alias:
            return [*ways, used._replace(parameter=parameter)]
        if ways or not (self.style or parameter.is_meter):
            return ways
        is_whole, is_norm = self.style or (True, False)
        is_norm &= not parameter.domain.choices  # A menu needs whole numbers.
        address = path if is_whole or path.startswith("/sideman/") else "/" + path.split("/", 2)[2]
        return [Target(address + "/norm" * is_norm, parameter, None, is_norm)]


class Subscribers:
    """A sender belongs to the subscriber that it set up, or else to its host's latest.

    Tools such as oscsend use a new port for each message, and FAUST knows only one destination.
    """

    def __init__(self, out_port: int, error_port: int) -> None:
        self._ports = out_port, error_port
        self.all: list[Subscriber] = []
        self._by_host: dict[str, Subscriber] = {}
        self._by_sender: dict[Sender, Subscriber] = {}
        self._regulars: set[Sender] = set()  # Those that have spoken more than once.

    def of(self, sender: Sender) -> Subscriber:
        if found := self._by_sender.get(sender):
            self._regulars.add(sender)
            found.regular = sender
            return found
        if len(self._by_sender) >= MOST_SENDERS:
            passing = self._by_sender.keys() - self._regulars
            for each in passing or [next(iter(self._by_sender))]:
                del self._by_sender[each]
                self._regulars.discard(each)
        host = sender[0]
        found = self._by_host.get(host) or self.add(Subscriber(host, *self._ports, host))
        self._by_host[host] = self._by_sender[sender] = found
        return found

    def connected(self, host: str, write: Callable[[bytes], None]) -> Subscriber:
        return self.add(Subscriber(host, *self._ports, host, write))

    def add(self, subscriber: Subscriber) -> Subscriber:
        by_datagram = [each for each in self.all if not each.write]
        if len(by_datagram) >= MOST_SUBSCRIBERS:
            self.remove(by_datagram[0])
        self.all = [*self.all, subscriber]
        return subscriber

    def remove(self, gone: Subscriber) -> None:
        self.all = [each for each in self.all if each is not gone]
        self._by_host = {key: each for key, each in self._by_host.items() if each is not gone}
        self._by_sender = {key: each for key, each in self._by_sender.items() if each is not gone}

    def move(self, old: Subscriber, sender: Sender, out_port: int) -> None:
        """Gives a sender another port. The old one stays in use if another controller is on it."""
        if old.write or old.out_port == out_port:
            return
        others = {key for key, each in self._by_sender.items() if each is old} - {sender}
        there = (e for e in self.all if (e.host, e.out_port, e.write) == (old.host, out_port, None))
        if not (new := next(there, None)):
            fresh = replace(old, out_port=out_port, forms={}, shown={}, due={}, replies=deque())
            new = self.add(fresh)
        if not others & self._regulars:
            new.forms |= old.forms
            self.remove(old)
        new.owner, new.regular = sender, None
        self._by_host[old.host] = self._by_sender[sender] = new
