"""Telling subscribers where parameters stand: the latest value only, and a few at a time."""

import math
from collections.abc import Iterator
from itertools import islice

from ...engine.session.following import Follower
from ...engine.session.session import Session
from ..osc_packets import build
from .addresses import Addresses
from .faust import is_filtered
from .subscribers import Subscriber

LOOKED_AT = 24  # Parameters, for each time that it takes the session's lock.


class Feedback:
    def __init__(self, session: Session, addresses: Addresses) -> None:
        self._session, self._addresses, self._follower = session, addresses, Follower(session)

    def gather(self, subscribers: list[Subscriber]) -> None:
        """Notes what each has yet to be told."""
        with self._session.lock:
            news, meters = self._follower.take(), self._session.parameters.meters
            for each in subscribers:
                if each.is_listening and news.is_fresh_start:
                    each.resync(news.moved)
                elif each.is_listening:
                    each.due |= dict.fromkeys(news.moved)
                if each.xmit or each.wants_meters:
                    each.due |= dict.fromkeys(meters)

    def levels(self) -> bytes:
        return build("/sideman/level", *self._session.machine.monitor.peaks_db()[0])

    def take(self, subscriber: Subscriber) -> Iterator[bytes]:
        parameters, changed = self._session.parameters, []
        with self._session.lock:
            self._addresses.refresh()
            for each in list(islice(subscriber.due, LOOKED_AT)):
                del subscriber.due[each]
                is_unwanted = each.is_meter and not (subscriber.xmit or subscriber.wants_meters)
                if (
                    each.driven_by
                    or is_unwanted
                    or parameters.paths.items.get(each.path) is not each
                ):
                    continue
                number, shown = parameters.number(each), subscriber.shown.get(each.path, math.nan)
                if not math.isclose(number, shown, rel_tol=1e-6) and not is_filtered(
                    each.path, subscriber
                ):
                    subscriber.shown[each.path] = number
                    changed += [(way, number) for way in subscriber.ways_to(each, self._addresses)]
        return (build(way.address, float(way.shown(number))) for way, number in changed)
