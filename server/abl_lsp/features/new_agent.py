"""The file for an agent that is named and does not exist."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from abl_lsp.features.cursor import occurrence_at
from abl_lsp.features.rename.checks import AGENT_NAME
from abl_lsp.index.project import Member
from abl_lsp.index.view import View
from abl_lsp.rules.findings import Finding
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.transfers import transfers
from abl_lsp.semantics.units import Named, agents, is_missing
from abl_lsp.text import Edit, File
from abl_lsp.workspace.companions import Companion
from abl_lsp.workspace.manifest import full_path, is_listed_path
from abl_lsp.workspace.manifest_edits import agent_entry
from abl_lsp.workspace.names import MANIFESTS
from abl_lsp.workspace.scalars import MalformedError, scalars

_SUFFIX = ".agent.abl"
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")
# How a file may be named after its agent. The first is how the platform exports, and wins a tie.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda name: "_".join(_WORD.findall(name)).lower(),
    lambda name: "-".join(_WORD.findall(name)).lower(),
    str.lower,
    lambda name: name.lower().replace("_", "-"),
    lambda name: name,
)


class NewAgent(NamedTuple):
    name: str
    path: str
    content: str
    # None if the project has no manifest that lists its agents, or that lists this one already.
    manifest_entry: Edit | None


def missing_agent_at(member: Member, finding: Finding) -> str | None:
    """The name that the finding underlines, if an agent could have it and none does."""
    span = finding.place.span
    use = occurrence_at(member.document, *span.start)
    if use is None or (use.kind, use.role, use.place.span) != (Kind.AGENT, Role.READ, span):
        return None
    unit = member.document.unit_at(span.line)
    is_remote = any(transfer.is_remote and transfer.target == use.name for transfer in transfers(unit))
    is_elsewhere = is_remote or use.name in unit.declared(Kind.ALIAS)
    return (
        use.name if AGENT_NAME.fullmatch(use.name) and not is_elsewhere and is_missing(View(member), use.name) else None
    )


def new_agent(
    member: Member, name: str, companions: Sequence[Companion], exists: Callable[[str], bool]
) -> NewAgent | None:
    """None if its file's name is taken, the project would not see the file, or the manifest cannot be relied on."""
    manifest = next((each for each in companions if os.path.basename(each.file.path) in MANIFESTS), None)
    if manifest and manifest.problem:
        return None
    listed = manifest and _listed_path(manifest.file, name)
    path = listed or _path_among_neighbours(member, name)
    if exists(path) or not member.project.extent.would_hold(path) or member.config.exclude.cover(path):
        return None
    entry = agent_entry(manifest.file, name, member.project.extent.shown(path)) if manifest and not listed else None
    content = f'AGENT: {name}\nGOAL: "Say what {name} is there to achieve"\n'
    return NewAgent(name, path, content.replace("\n", member.document.text.newline), entry)


def _listed_path(manifest: File, name: str) -> str | None:
    with suppress(MalformedError):
        found = scalars(manifest)
        entries = {("agents", name)} | {
            each.path[:2] for each in found if each.path[2:] == ("name",) and each.text == name
        }
        for scalar in filter(is_listed_path, found):
            if scalar.path[:2] in entries and scalar.path[0] == "agents" and scalar.text.lower().endswith(".abl"):
                return full_path(manifest.path, scalar.text)
    return None


def _path_among_neighbours(member: Member, name: str) -> str:
    """In the folder of most of the agents that the file leads to, or else its own, and spelt as the files there are."""
    view = View(member)
    everyone = [agent for known in view.keys(agents) for agent in view.lookup(agents, known)]
    targets = {transfer.target for unit in member.document.units for transfer in transfers(unit)}
    folders = Counter(os.path.dirname(agent.path) for agent in everyone if agent.name in targets)
    if not any(agent.path == member.document.path for agent in everyone):
        # A route test or a profile has no agents beside it.
        folders = Counter(os.path.dirname(agent.path) for agent in everyone)
    own = os.path.dirname(member.document.path)
    folder = max([own, *folders], key=folders.__getitem__)
    near = [agent for agent in everyone if os.path.dirname(agent.path) == folder]
    spell = max(
        _SPELLINGS, key=lambda spell: (_agreement(spell, near), _agreement(spell, everyone), _likeness(spell, near))
    )
    suffixes = Counter(_parts(agent.path)[1] for agent in near if agent.path.lower().endswith(".abl"))
    return os.path.join(folder, spell(name) + max([_SUFFIX, ".abl"], key=suffixes.__getitem__))


def _parts(path: str) -> tuple[str, str]:
    """The file's name ahead of its first dot, and from there on."""
    stem, dot, rest = os.path.basename(path).partition(".")
    return stem, dot + rest


def _agreement(spell: Callable[[str], str], among: list[Named]) -> int:
    return sum(spell(agent.name) == _parts(agent.path)[0] for agent in among)


def _likeness(spell: Callable[[str], str], among: list[Named]) -> int:
    """How many files have its mark between words. This decides where they are not named after their agents."""
    mark = spell("a_b")[1]
    return sum(mark in _parts(agent.path)[0] for agent in among)
