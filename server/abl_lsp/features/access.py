"""Who can read and write each memory path, and by which route."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import ancestry
from abl_lsp.document.unit import Unit
from abl_lsp.features import markdown
from abl_lsp.index.project import Project
from abl_lsp.semantics.memory import Declaration, declaration_of, memory
from abl_lsp.semantics.routes import Grant, Route, routes
from abl_lsp.syntax.source import Place

CAVEAT = "This lists grants, not copies of a value. PASS, INPUT, summaries and history can carry a copy further."


class Holder(NamedTuple):
    agent: str
    access: str
    # `declaration`, `handoff` or `delegate`.
    by: str
    # The agents that it came through, from the one that declares it.
    through: tuple[str, ...]
    note: str
    place: Place

    @property
    def how(self) -> str:
        route = f"{self.by} from {self.through[-1]}" if self.through else "declares it"
        onward = f", onward from {' > '.join(self.through[:-1])}" if self.through[1:] else ""
        return route + onward + (f" ({self.note})" if self.note else "")


class PathAccess(NamedTuple):
    path: str
    scope: str
    is_sensitive: bool
    holders: list[Holder]


class _Edge(NamedTuple):
    unit: Unit
    route: Route
    grant: Grant
    is_retired: bool


class AccessTable:
    def __init__(self, project: Project) -> None:
        self._units = list(project.units())
        # Grants by the granting agent and the first segment of their path.
        self._edges: dict[tuple[str, str], list[_Edge]] = {}
        self._declared: dict[tuple[str, str], list[tuple[Unit, Declaration]]] = {}
        for unit in self._units:
            for declared in memory(unit).values():
                self._declared.setdefault(_group(unit, declared), []).append((unit, declared))
            for edge in _edges_of(unit):
                self._edges.setdefault((unit.name, edge.grant.path.partition(".")[0]), []).append(edge)
        # The compiler takes `execution_tree.x` from an agent that does not declare it.
        self._undeclared: dict[str, dict[str, None]] = {}
        for unit, _, grant, _ in (edge for edges in self._edges.values() for edge in edges):
            if grant.has_tree_prefix and declaration_of(unit, grant.path) is None:
                self._undeclared.setdefault(grant.path, {})[unit.name] = None

    def all_paths(self) -> list[PathAccess]:
        groups = {*self._declared, *((path, "execution_tree") for path in self._undeclared)}
        return [self._access(group) for group in sorted(groups)]

    def of(self, unit: Unit, declared: Declaration) -> PathAccess:
        return self._access(_group(unit, declared))

    def _access(self, group: tuple[str, str]) -> PathAccess:
        path, scope = group[0], group[1].partition(" ")[0]
        declarers = self._declared.get(group, [])
        holders = [
            Holder(unit.name, declared.access, "declaration", (), "", declared.place) for unit, declared in declarers
        ]
        sources = {unit.name: declared.allows_write_grant for unit, declared in declarers}
        if scope == "execution_tree":
            sources = dict.fromkeys(self._undeclared.get(path, ()), True) | sources
        # The list grows as grants are followed. An agent is followed once for each kind of access that it gets.
        pending: list[tuple[tuple[str, ...], bool]] = [((name,), can_write) for name, can_write in sources.items()]
        followed: set[tuple[str, bool]] = set()
        rows: dict[tuple[Place, str], Holder] = {}
        for through, can_write in pending:
            for edge in self._edges.get((through[-1], path.partition(".")[0]), ()):
                if edge.grant.is_onward != (len(through) > 1) or not _is_about(edge, path):
                    continue
                holder = _holder(edge, path, through, can_write)
                rows.setdefault((holder.place, holder.access), holder)
                if (reach := (holder.agent, holder.access == "readwrite")) not in followed:
                    followed.add(reach)
                    pending.append(((*through, holder.agent), reach[1]))
        return PathAccess(
            path, scope, any(declared.is_sensitive for _, declared in declarers), [*holders, *rows.values()]
        )


def _group(unit: Unit, declared: Declaration) -> tuple[str, str]:
    """Agents share a persistent path of one scope. A session variable is one agent's."""
    return declared.path, declared.scope if declared.is_persistent else f"session {unit.name}"


def _edges_of(unit: Unit) -> Iterator[_Edge]:
    for route in routes(unit):
        for held in route.grant_lists:
            if held.standing != "misplaced" and route.target:
                yield from (
                    _Edge(unit, route, grant, held.standing == "retired") for grant in held.grants if grant.path
                )


def _is_about(edge: _Edge, path: str) -> bool:
    """The path itself, an object that holds it, or a member that is not declared on its own."""
    granted = edge.grant.path
    return granted in ancestry(path) or (path in ancestry(granted) and granted not in memory(edge.unit))


def _holder(edge: _Edge, path: str, through: tuple[str, ...], can_write: bool) -> Holder:
    _, route, grant, is_retired = edge
    wants_write = grant.access == "readwrite"
    notes = {
        f"as {grant.path}": grant.path != path,
        "remote agent": route.is_remote,
        "retired grant_memory": is_retired,
        "readwrite is written, and not allowed": wants_write and not can_write,
    }
    note = "; ".join(text for text, applies in notes.items() if applies)
    return Holder(
        route.target, "readwrite" if wants_write and can_write else "read", route.kind, through, note, grant.place
    )


def holder_cells(holder: Holder) -> tuple[str, str, str, str]:
    can_read, can_write = holder.access != "write", "write" in holder.access
    return holder.agent, "yes" if can_read else "no", "yes" if can_write else "no", holder.how


HOLDER_COLUMNS = ("Agent", "Read", "Write", "How")


def markdown_table(access: PathAccess, most: int | None = None) -> str:
    rows = [
        (markdown.code(agent), read, "**yes**" if write == "yes" else write, markdown.plain(how))
        for agent, read, write, how in map(holder_cells, access.holders[:most])
    ]
    left_off = len(access.holders) - len(rows)
    return markdown.table(HOLDER_COLUMNS, rows) + f"\n\n{left_off} more: run `abl-lsp access`." * bool(left_off)
