"""An MCP server that is a client of the engine. It opens no device."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from importlib import metadata
from itertools import count
from typing import Any, TypeVar

import anyio
import mcp_types as types
from mcp.server import InitializationOptions, NotificationOptions, Server
from mcp.shared.exceptions import MCPError

from ...engine.commands.table import Reply, enveloped
from ...engine.values.errors import SidemanError, quoted, spelling_hint
from . import prompts
from .backstage import Backstage
from .custom import Extension
from .news import Context, News, client_of
from .resources import Resources
from .tools import PREFIX, chosen, grouped, result, tool
from .widgets import Widgets

PROGRESS_SECONDS = 0.5
MOST_COMPLETIONS = 100

Result = TypeVar("Result")


class SidemanServer(Server[Any]):
    def __init__(
        self,
        backstage: Backstage,
        *,
        has_widgets: bool = False,
        name: str = "",
        version: str = "",
        extensions: Sequence[str] = (),
    ) -> None:
        self._backstage, self._commands = backstage, grouped(backstage.table)
        self._own = own = Extension(backstage, self._commands)
        for file in extensions:
            own.load(file)
        self._fixed = [*(tool(*each) for each in self._commands.items()), *own.tools()]
        self._names = {each.name for each in self._fixed}
        self._widgets = Widgets(backstage, self._names) if has_widgets else None
        resources = Resources(backstage)
        self._news = news = News(backstage, resources, self._widgets)

        def complete(params: types.CompleteRequestParams) -> types.CompleteResult:
            found = resources.complete(params.argument.name, params.argument.value)
            shown = found[:MOST_COMPLETIONS]
            completion = types.Completion(values=shown, total=len(found), has_more=found != shown)
            return types.CompleteResult(completion=completion)

        usual_name = (backstage.outline()["patch"] or "AudioApp") if has_widgets else "sideman"
        super().__init__(
            name or own.name or usual_name,
            version=version or own.version or metadata.version("sideman"),
            title="Sideman",
            instructions=prompts.INSTRUCTIONS,
            lifespan=self._watching,
            on_list_tools=_handler(self._list_tools),
            on_call_tool=self._call_tool,
            on_list_resources=_handler(
                lambda _: types.ListResourcesResult(resources=resources.listed())
            ),
            on_list_resource_templates=_handler(
                lambda _: types.ListResourceTemplatesResult(
                    resource_templates=resources.templates()
                )
            ),
            on_read_resource=_handler(
                lambda params: types.ReadResourceResult(contents=[resources.read(str(params.uri))])
            ),
            on_subscribe_resource=_explaining(news.subscribe),
            on_unsubscribe_resource=news.unsubscribe,
            on_subscriptions_listen=_explaining(news.listen),
            on_list_prompts=_handler(lambda _: types.ListPromptsResult(prompts=prompts.listed())),
            on_get_prompt=_handler(
                lambda params: prompts.filled(params.name, params.arguments or {})
            ),
            on_completion=_handler(complete),
        )
        self.add_request_handler("logging/setLevel", types.SetLevelRequestParams, news.set_level)
        self.add_notification_handler(
            "notifications/initialized", types.NotificationParams, news.attend
        )

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        """The SDK's HTTP transport asks for these itself."""
        changes = NotificationOptions(tools_changed=self._widgets is not None)
        return super().create_initialization_options(changes)

    @asynccontextmanager
    async def _watching(self, _server: Server[Any]) -> AsyncIterator[None]:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._news.watch)
            yield
            tasks.cancel_scope.cancel()

    def _list_tools(self, _params: object) -> types.ListToolsResult:
        widgets = self._widgets.tools() if self._widgets else []
        return types.ListToolsResult(tools=self._fixed + widgets)

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        name, arguments = params.name, params.arguments or {}
        async with anyio.create_task_group() as tasks:
            if "progress_token" in (context.meta or {}):
                tasks.start_soon(_show_progress, context)
            if name in self._names and name not in self._commands:
                answer: types.CallToolResult | None = await self._own.run(name, arguments)
            else:
                answer = await anyio.to_thread.run_sync(
                    self._run, name, arguments, client_of(context)
                )
            tasks.cancel_scope.cancel()
        if answer is None:  # As McpUI answers.
            message = (
                f"Unknown tool {quoted(name)}. List the tools again: the patch may have changed"
            )
            raise MCPError(types.INVALID_PARAMS, message)
        return answer

    def _run(self, name: str, arguments: Reply, client: str) -> types.CallToolResult | None:
        if self._widgets and name not in self._commands:
            return self._widgets.call(name, arguments)
        return result(
            enveloped(name.removeprefix(PREFIX), partial(self._do, name, arguments, client))
        )

    def _do(self, name: str, arguments: Reply, client: str) -> Reply:
        if name not in self._commands:
            raise SidemanError(
                "unknown_command", f"there is no tool {quoted(name)}", self._near(name)
            )
        command, given = chosen(name, self._commands[name], arguments)
        reply = self._backstage.call(command, given, client)
        if not (reply["ok"] or reply["error"]["hint"]):
            reply["error"]["hint"] = (
                f"Correct that and call again. sideman://docs/{command} has more"
            )
        return reply

    def _near(self, name: str) -> str:
        action = name.removeprefix(PREFIX)
        for known, commands in self._commands.items():
            if len(commands) > 1 and action in (each.name for each in commands):
                return f'Call {known} with {{"action": "{action}"}}'
        return spelling_hint(name, self._names)


async def _show_progress(context: Context) -> None:
    for number in count(1):
        await anyio.sleep(PROGRESS_SECONDS)
        await context.session.report_progress(number * PROGRESS_SECONDS, message="seconds so far")


def _explaining(
    handle: Callable[[Context, Any], Awaitable[Result]],
) -> Callable[[Context, Any], Awaitable[Result]]:
    """The SDK would report a refusal as an internal error, and lose its text."""

    async def explain(context: Context, params: Any) -> Result:
        try:
            return await handle(context, params)
        except SidemanError as error:
            raise MCPError(types.INVALID_PARAMS, str(error), {"code": error.code}) from error

    return explain


def _handler(work: Callable[[Any], Result]) -> Callable[[Context, Any], Awaitable[Result]]:
    return _explaining(lambda _context, params: anyio.to_thread.run_sync(work, params))
