"""Telling clients what has changed, in both eras of the protocol."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared.subscriptions import ResourceUpdated, ServerEvent, ToolsListChanged

from ...engine.values.errors import SidemanError
from .backstage import Backstage
from .resources import Resources
from .widgets import Widgets

POLL_SECONDS = 0.2
MOST_SUBSCRIPTIONS = 200

Context = ServerRequestContext[Any, Any]

_WARNING_LEVELS = ("debug", "info", "notice", "warning")


def client_of(context: Context) -> str:
    """Tells the clients of one HTTP server apart, as far as the protocol allows."""
    session = context.request and context.request.headers.get("mcp-session-id")
    hello = context.session.client_params
    return session or (hello.client_info.name if hello else "")


class News:
    """It watches the engine only once somebody has asked to be told."""

    def __init__(self, backstage: Backstage, resources: Resources, widgets: Widgets | None) -> None:
        self._backstage, self._resources, self._widgets = backstage, resources, widgets
        self._bus = InMemorySubscriptionBus()
        self._listen = ListenHandler(self._bus)
        self._uris: dict[object, set[str]] = defaultdict(set)  # By client, or by stream.
        self._texts: dict[str, str | None] = {}
        self._warned: dict[str, set[str]] = {}  # By the clients that asked for logs.
        self._warnings: list[str] = []
        self._latest = 0

    async def watch(self) -> None:
        while True:
            await anyio.sleep(POLL_SECONDS)
            if self._widgets or self._warned or any(self._uris.values()):
                uris = set[str]().union(*self._uris.values())
                for event in await anyio.to_thread.run_sync(self._look, uris):
                    await self._bus.publish(event)

    def _look(self, uris: set[str]) -> list[ServerEvent]:
        onlooker, events = self._backstage.onlooker, list[ServerEvent]()
        if not (feed := onlooker.call("changes", {"since": self._latest}))["ok"]:
            self._latest = 0
            return []
        self._latest, paths = feed["latest"], {each["path"] for each in feed["changes"]}
        self._warnings = onlooker.call("status").get("warnings", []) if self._warned else []
        if self._widgets and paths & {"/sideman/load", "/sideman/edit"}:
            events += [ToolsListChanged()] * (self._widgets.refresh() or "/sideman/load" in paths)
        for uri in uris if paths else ():
            if (text := self._text(uri)) != self._texts.get(uri):
                self._texts[uri] = text
                events.append(ResourceUpdated(uri))
        return events

    def _text(self, uri: str) -> str | None:
        with suppress(SidemanError):
            if self._backstage.onlooker.is_engine_running():
                return self._resources.read(uri).text
        return None

    async def _follow(self, owner: object, uris: Iterable[str]) -> None:
        for uri in uris:
            if len(self._uris[owner]) >= MOST_SUBSCRIPTIONS:
                message = f"a client can follow {MOST_SUBSCRIPTIONS} resources"
                raise SidemanError("too_large", message, "Follow a group's values instead")
            if not any(uri in each for each in self._uris.values()):
                self._texts[uri] = await anyio.to_thread.run_sync(self._text, uri)
            self._uris[owner].add(uri)

    async def listen(
        self, context: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        stream = object()
        try:
            await self._follow(stream, params.notifications.resource_subscriptions or ())
            return await self._listen(context, params)
        finally:
            self._uris.pop(stream, None)

    async def subscribe(self, context: Context, params: Any) -> types.EmptyResult:
        await self._follow(client_of(context), [str(params.uri)])
        return types.EmptyResult()

    async def unsubscribe(self, context: Context, params: Any) -> types.EmptyResult:
        self._uris[client_of(context)].discard(str(params.uri))
        return types.EmptyResult()

    async def set_level(self, context: Context, params: Any) -> types.EmptyResult:
        self._warned.pop(client_of(context), None)
        if params.level in _WARNING_LEVELS:
            self._warned[client_of(context)] = set()
        return types.EmptyResult()

    async def attend(self, context: Context, _params: Any) -> None:
        """Runs from a client's handshake until it hangs up."""
        client, session = client_of(context), context.session
        sender, events = anyio.create_memory_object_stream[ServerEvent](math.inf)
        leave: Callable[[], None] = self._bus.subscribe(sender.send_nowait)
        try:
            while True:
                event = None
                with anyio.move_on_after(POLL_SECONDS):
                    event = await events.receive()
                if isinstance(event, ToolsListChanged):
                    await session.send_tool_list_changed()
                elif isinstance(event, ResourceUpdated) and event.uri in self._uris[client]:
                    await session.send_resource_updated(event.uri)
                if (told := self._warned.get(client)) is not None:
                    self._warned[client] = set(self._warnings)
                    for warning in self._warned[client] - told:
                        params = types.LoggingMessageNotificationParams(
                            level="warning", data=warning
                        )
                        await session.send_notification(
                            types.LoggingMessageNotification(params=params)
                        )
        finally:
            leave()
            self._uris.pop(client, None)
            self._warned.pop(client, None)
