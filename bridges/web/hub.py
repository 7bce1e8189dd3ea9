"""One watch on the engine, shared by every panel and listener."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ...engine.commands.client import Client
from ...engine.commands.table import Reply, contents
from .sound import Sound

FRAME_SECONDS = 1 / 30
STATUS_SECONDS = 0.2

_REST = 8  # Times as long as the engine took to answer.
_MOST_CHANGES = 20


class Viewer:
    """What one client has yet to be sent. News replaces older news, so a slow one costs nothing."""

    def __init__(self, news: Reply) -> None:
        self._news: Reply = {}
        self._has_news = asyncio.Event()
        self.tell(news)

    def tell(self, news: Reply) -> None:
        merged = {
            "values": ({} if "outline" in news else self._news.get("values", {}))
            | news.get("values", {}),
            "changes": [*self._news.get("changes", ()), *news.get("changes", ())][-_MOST_CHANGES:],
        }
        self._news |= news | merged
        self._has_news.set()

    async def next_news(self) -> Reply:
        await self._has_news.wait()
        self._has_news.clear()
        news, self._news = self._news, {}
        return news


class Hub:
    def __init__(self, client: Client) -> None:
        self._client, self._viewers = client, set[Viewer]()
        self._state: Reply = {}
        self._next_status = 0.0
        self._has_viewers = asyncio.Event()
        self.sound = Sound()

    async def call(
        self, command: str, arguments: Mapping[str, Any] | None = None, name: str = ""
    ) -> Reply:
        return await asyncio.to_thread(self._client.call, command, arguments, name)

    @contextmanager
    def viewer(self) -> Iterator[Viewer]:
        self._viewers.add(viewer := Viewer(self._state))
        self._has_viewers.set()
        try:
            yield viewer
        finally:
            self._viewers.remove(viewer)
            if not self._viewers:
                self._has_viewers.clear()
                self._state = {}

    async def watch(self) -> None:
        while await self._has_viewers.wait():
            began, state = time.monotonic(), self._state
            news = await asyncio.to_thread(self._look, not state)
            if state is self._state:
                self._spread(news)
            await asyncio.sleep(max(FRAME_SECONDS, _REST * (time.monotonic() - began)))

    def _spread(self, news: Reply) -> None:
        values = {} if "outline" in news else self._state.get("values", {})
        moved = {path: v for path, v in news.pop("values", {}).items() if values.get(path) != v}
        changes = news.pop("changes", [])
        news = {
            key: each
            for key, each in news.items()
            if key == "outline" or self._state.get(key) != each
        }
        self._state = {} if news.get("is_lost") else self._state | news | {"values": values | moved}
        for viewer in self._viewers:
            viewer.tell(news | {"values": moved, "changes": changes})

    def _look(self, is_first: bool) -> Reply:
        ask = self._ask
        if not (news := ask("watch", afresh=is_first)):
            return {"is_lost": True}
        events = {each["path"] for each in news["changes"]}
        if "outline" in news or events & {"/sideman/capture", "/sideman/scenes"}:
            news |= {"scenes": ask("scenes"), "songs": ask("songs").get("songs", [])}
        if is_first or "outline" in news or time.monotonic() >= self._next_status:
            self._next_status = time.monotonic() + STATUS_SECONDS
            news["status"] = status = ask("status")
            news["pending"] = ask("pending").get("changes", []) if status.get("pending") else []
            self.sound.attach(status)
        return news | {"is_lost": False, "sound": self.sound.meters()}

    def _ask(self, command: str, **arguments: Any) -> Reply:
        """An error comes back as nothing."""
        reply = self._client.call(command, arguments)
        return contents(reply) if reply["ok"] else {}
