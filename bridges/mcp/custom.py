"""Users' own tools: `--extend FILE` runs the file's `register(sideman)`."""

import runpy
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, TypeVar

import anyio
import mcp_types as types
from mcp.server.mcpserver.tools import Tool
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from ...engine.commands.table import Reply, failure
from ...engine.values.errors import SidemanError, fault
from .backstage import Backstage
from .tools import result

Function = TypeVar("Function", bound=Callable[..., Any])


class Extension:
    """What `register` is given. Its calls are a model's, so the patch's `ai` rules bind them."""

    def __init__(self, backstage: Backstage, taken: Collection[str]) -> None:
        self.call = backstage.ask
        self.name = self.version = ""
        self._taken, self._tools = taken, dict[str, Tool]()

    def tool(self, function: Function) -> Function:
        """A decorator. The tool has the function's name, docstring and typed arguments."""
        if (made := Tool.from_function(function)).name in (*self._taken, *self._tools):
            raise ValueError(f"there is a tool called {made.name} already")
        self._tools[made.name] = made
        return function

    def load(self, file: str) -> None:
        try:
            runpy.run_path(file)["register"](self)
        except Exception as error:
            message, hint = (
                f"{file} would not load: {fault(error, file)}",
                "It needs register(sideman)",
            )
            raise SidemanError("bad_extension", message, hint) from error

    def tools(self) -> list[types.Tool]:
        return [
            types.Tool(name=name, description=each.description, input_schema=each.parameters)
            for name, each in self._tools.items()
        ]

    async def run(self, name: str, arguments: Reply) -> types.CallToolResult:
        tool = self._tools[name]
        try:
            work = partial(tool.fn, **tool.fn_metadata.validate_arguments(arguments))
            answer = await (work() if tool.is_async else anyio.to_thread.run_sync(work))
            data = to_jsonable_python(answer, inf_nan_mode="null")
        except SidemanError as error:
            return result(failure(name, error))
        except Exception as error:
            code = "bad_argument" if isinstance(error, ValidationError) else "tool_failed"
            message = fault(error, tool.fn.__code__.co_filename)
            return result(failure(name, SidemanError(code, message, "Check the tool's arguments")))
        return result({"ok": True, "command": name, "result": data})
