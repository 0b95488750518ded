"""A valid project to make slips in: its files, and what its agents declare."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from abl_lsp.syntax.signatures import WrittenSignature, parse_signature
from slips.outline import ITEM, Key, Stretch, outline

MANIFEST = "project.json"
_EXAMPLES = Path(__file__).parents[1] / "examples"
VALID_EXAMPLES = sorted(folder for folder in _EXAMPLES.iterdir() if folder.is_dir() and folder.name != "needs-fixing")
_SUFFIXES = (".abl", ".json", ".toml", ".yaml")


class Tool(NamedTuple):
    key: Key
    signature: WrittenSignature


class Grant(NamedTuple):
    route: Key
    item: Key

    @property
    def path(self) -> str:
        return self.item.get("PATH")

    @property
    def is_writable(self) -> bool:
        return self.item.get("ACCESS") == "readwrite"


class Assignment(NamedTuple):
    key: Key
    target: Stretch
    value: Stretch


def target_of(route: Key) -> str:
    return route.get("TO", "AGENT")


def assignment_in(key: Key) -> Assignment | None:
    """What the line sets, if it is `SET: a = b`, or `a = b` or `a: b` below a SET."""
    if key.under("SET") and key.name not in ("", ITEM):
        return Assignment(key, key.written, key.value)
    is_set = key.name == "SET" or "SET" in key.trail[-3:-1]
    if is_set and (match := re.match(r"([\w.]+) *= *", key.value.text)):
        return Assignment(key, key.value.part(*match.span(1)), key.value.part(match.end()))
    return None


class Part:
    """One ABL file: an agent, a profile or a tool library."""

    def __init__(self, path: str, text: str) -> None:
        self.root = outline(path, text)
        self.keys = list(self.root.walk())
        self.header = self.root.child("AGENT", "SUPERVISOR")
        self.name = self.root.get("AGENT", "SUPERVISOR", "BEHAVIOR_PROFILE")
        self.is_profile = self.header is None and bool(self.name)
        self.assignments = [found for key in self.keys if (found := assignment_in(key))]
        self.routes = [item for item in self.root.below("HANDOFF", "DELEGATE") if item.name == ITEM]
        self.intents = [key for key in self.root.below("INTENTS") if key.name != "LEXICAL_FALLBACK"]

    def named(self, *names: str) -> list[Key]:
        """Keys below a section. A step, field or argument that shares a keyword's name is none."""
        return [key for key in self.keys if key.name in names and key.parent is not self.root and not is_chosen(key)]

    def memory(self, *lists: str) -> list[Key]:
        return [item for key in self.root.below("MEMORY") if key.name in lists for item in key.children]

    @cached_property
    def steps(self) -> list[Key]:
        keys = self.root.below("FLOW") if self.header else []
        return [key for key in keys if key.name not in ("", "ENTRY_POINT", "STEPS", "GLOBAL_DIGRESSIONS")]

    @cached_property
    def fields(self) -> list[Key]:
        """Those of the GATHER section, then those of steps."""
        in_steps = [item for step in self.steps for item in step.below("GATHER") if item.name == ITEM]
        return self.root.below("GATHER") + in_steps if self.header else []

    @cached_property
    def tools(self) -> dict[str, Tool]:
        parsed = ((key, parse_signature(key.value.as_source())) for key in self.root.below("TOOLS") if not key.name)
        return {signature.name.text: Tool(key, signature) for key, signature in parsed if signature}

    @cached_property
    def grants(self) -> list[Grant]:
        return [Grant(route, key) for route in self.routes for key in route.walk() if key.under("MEMORY_GRANTS")]


def is_chosen(key: Key) -> bool:
    """Whether the author chose the key's name, as for a step, a field or an argument."""
    is_in_map = key.under("WITH", "INPUT", "RETURNS", "MAP", "SET", "QUERY_PARAMS", "HEADERS", "SYNONYMS")
    return is_in_map or (len(key.trail) == 2 and key.under("FLOW", "GATHER", "TEMPLATES", "GUARDRAILS", "ENTITIES"))


class Sample:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        paths = sorted(path for path in folder.rglob("*") if path.suffix in _SUFFIXES and path.is_file())
        self.files = {
            path.relative_to(folder).as_posix(): path.read_text("utf-8-sig").removesuffix("\n") + "\n" for path in paths
        }
        self.parts = [Part(path, text) for path, text in self.files.items() if path.endswith(".abl")]
        self.agents = {part.name: part for part in self.parts if part.header}
        self.library = {name: tool for part in self.parts if not part.name for name, tool in part.tools.items()}
        self.words = frozenset(word for text in self.files.values() for word in re.findall(r"\w+", text))
        self.manifest = Stretch(MANIFEST, 0, self.files.get(MANIFEST, ""))

    def routes_to(self, agent: Part) -> Iterator[tuple[Part, Key]]:
        """Each with the agent that it leaves from."""
        for caller in self.agents.values():
            yield from ((caller, route) for route in caller.routes if target_of(route) == agent.name)

    def tool(self, part: Part, name: str) -> Tool | None:
        return part.tools.get(name) or self.library.get(name)

    def users_of(self, profile: Part) -> list[Part]:
        uses = ("USE BEHAVIOR_PROFILE", "USE_BEHAVIOR_PROFILE")
        return [
            agent
            for agent in self.agents.values()
            if any(key.name in uses and key.value.text == profile.name for key in agent.keys)
        ]
