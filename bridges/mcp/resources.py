"""What a client can read: the manuals, the patches, and the state of the rig."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

import mcp_types as types

from ...engine.commands.table import Command, Reply
from ...engine.patch.source import PatchSource, bundled, bundled_shows
from ...engine.values.errors import SidemanError, quoted, spelling_hint
from .backstage import Backstage
from .tools import as_json, grouped, input_schema, output_schema

SCHEME = "sideman://"

_JSON, _YAML, _MARKDOWN = "application/json", "application/yaml", "text/markdown"
_MOST_FILES = 500


@dataclass(frozen=True)
class _Page:
    uri: str  # With a `{variable}` at its end if it is a template.
    about: str
    read: Callable[..., object]
    media: str = _JSON

    @property
    def stem(self) -> str:
        return self.uri.partition("{")[0]


class Resources:
    def __init__(self, backstage: Backstage) -> None:
        self._backstage, ask = backstage, backstage.ask
        self._tool_of = {
            c.name: (c, tool) for tool, cs in grouped(backstage.table).items() for c in cs
        }
        self._pages = [
            _Page("catalog", "Every command and node type.", self._catalogue),
            _Page("patches", "The patches and set lists that can be loaded.", self._patches),
            _Page("patch", "The playing patch.", lambda: ask("describe", text=True)["text"], _YAML),
            _Page("values", "Every parameter's value.", lambda: ask("get", whole=True)),
            _Page("scenes", "The playing patch's scenes.", lambda: ask("scenes")),
            _Page("docs/{command}", "How to use a command.", self._docs, _MARKDOWN),
            _Page("schema/{command}", "A command's arguments and result.", self._schema),
            _Page(
                "nodes/{type}", "A node type's parameters.", lambda name: ask("nodes", type=name)
            ),
            _Page("patches/{+patch}", "A patch's text.", self._patch, _YAML),
            _Page("values/{+path}", "The values at a path.", lambda path: ask("get", paths=[path])),
            _Page("scenes/{scene}", "What a scene sets.", lambda name: ask("scenes", name=name)),
        ]

    def listed(self) -> list[types.Resource]:
        return [
            types.Resource(uri=SCHEME + p.uri, name=p.uri, description=p.about, mime_type=p.media)
            for p in self._pages
            if p.uri == p.stem
        ]

    def templates(self) -> list[types.ResourceTemplate]:
        return [
            types.ResourceTemplate(
                uri_template=SCHEME + p.uri, name=p.uri, description=p.about, mime_type=p.media
            )
            for p in self._pages
            if p.uri != p.stem
        ]

    def read(self, uri: str) -> types.TextResourceContents:
        name = uri.removeprefix(SCHEME)
        for page in self._pages if name != uri else ():
            if name == page.uri == page.stem or (
                page.uri != page.stem and name.startswith(page.stem)
            ):
                found = page.read(*[unquote(name[len(page.stem) :])] * (page.uri != page.stem))
                text = found if isinstance(found, str) else as_json(found)
                return types.TextResourceContents(uri=uri, mime_type=page.media, text=text)
        hint = spelling_hint(uri, (SCHEME + page.uri for page in self._pages))
        raise SidemanError("unknown_resource", f"there is no resource {quoted(uri)}", hint)

    def complete(self, variable: str, typed: str) -> list[str]:
        """What starts with the typed text, then what has it anywhere. It starts no engine."""
        typed = typed.casefold().lstrip("/")
        found = [each for each in self._choices(variable) if typed in each.casefold()]
        return sorted(found, key=lambda each: not each.casefold().startswith(typed))

    def _choices(self, variable: str) -> Iterable[str]:
        match variable:
            case "command":
                return self._tool_of
            case "type":
                return (each["type"] for each in self._backstage.ask("nodes")["nodes"])
            case "patch":
                return (name for names in self._patches().values() for name in names)
            case "scene":
                return (
                    e["name"] for e in self._backstage.onlooker.call("scenes").get("scenes", ())
                )
            case "path":
                paths = (each["path"] for each in self._backstage.outline()["parameters"])
                return [*(path.split("/", 2)[2] for path in paths), "master", "tempo"]
        return ()

    def _catalogue(self) -> Reply:
        commands = [
            {"command": name, "tool": tool, "summary": command.summary}
            for name, (command, tool) in self._tool_of.items()
        ]
        return {"commands": commands} | self._backstage.ask("nodes")

    def _patches(self) -> dict[str, list[str]]:
        folders = self._backstage.folders
        found = (
            path
            for folder in folders.allowed or ()
            for pattern in ("*.y*ml", "[!.]*/*.y*ml")
            for path in sorted(Path(folder).glob(pattern))
            if folders.allows(path.resolve()) and not Path(path.stem).suffix
        )
        files = (
            path.relative_to(folders.base) if path.is_relative_to(folders.base) else path
            for path in islice(found, _MOST_FILES)
        )
        return {"bundled": [*bundled(), *bundled_shows()], "files": [p.as_posix() for p in files]}

    def _patch(self, name: str) -> str:
        source = PatchSource.open(name, self._backstage.folders)
        if not source.file.lower().endswith((".yaml", ".yml")):
            raise SidemanError("bad_file", f"{quoted(name)} is not a patch", "Name a .yaml file")
        return source.decoded()

    def _command(self, name: str) -> tuple[Command, str]:
        if name not in self._tool_of:
            hint = spelling_hint(name, self._tool_of)
            raise SidemanError("unknown_command", f"there is no command {quoted(name)}", hint)
        return self._tool_of[name]

    def _schema(self, name: str) -> Reply:
        command, tool = self._command(name)
        schemas = {"input": input_schema(command), "output": output_schema(command)}
        return {"command": name, "tool": tool} | schemas

    def _docs(self, name: str) -> str:
        command, tool = self._command(name)
        call = ({"action": name} if command.tool else {}) | dict(command.call)
        arguments = input_schema(command)["properties"].items()
        return "\n".join(
            [
                f"# {name}\n\n{command.summary} {command.advice}\n",
                *(f"- `{key}`: {each['description']}" for key, each in arguments),
                f"\nTool: `{tool} {as_json(call)}`\n",
                f"Shell: `{f'sideman {name} {command.example}'.strip()}`\n",
            ]
        )
