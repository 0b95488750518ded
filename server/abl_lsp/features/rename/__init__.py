"""Rename: complete, or refused with the reason."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from abl_lsp.document.entry import split_prefix
from abl_lsp.features.navigation import Found, symbol_at
from abl_lsp.features.rename import checks
from abl_lsp.features.rename.checks import RefusedError
from abl_lsp.features.rename.companions import Renaming, companion_edits
from abl_lsp.index.project import Member
from abl_lsp.index.view import View
from abl_lsp.rules.edits import replace
from abl_lsp.rules.wording import quote
from abl_lsp.schema.builtins import SYSTEM_IDENTIFIERS
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.symbols import Symbol
from abl_lsp.syntax.source import Place
from abl_lsp.text import Edit
from abl_lsp.workspace.companions import Companion

__all__ = ["RefusedError", "catalog_reminder", "prepare_rename", "rename"]


def prepare_rename(member: Member, line: int, column: int) -> tuple[Place, str]:
    _, use, symbol = _renameable(member, line, column)
    hit = symbol.hit_of(use)
    return hit.place if hit else use.place, symbol.name


def rename(
    member: Member,
    line: int,
    column: int,
    new_name: str,
    companions: Sequence[Companion] = (),
    *,
    mends_name: bool = False,
) -> list[Edit]:
    """The edits in all files. `mends_name` is for a quick-fix: the old name was wrong, so findings may change."""
    _, use, symbol = _renameable(member, line, column)
    project, here = member.project, symbol.hit_of(use)
    new_name = split_prefix(new_name.strip())[1] if symbol.kind is Kind.VARIABLE else new_name.strip()
    if new_name == symbol.name:
        return []
    # Of two declarations only this one gets the name. The uses stay with the other.
    is_one_of_two = here is not None and bool(symbol.rivals_of(here))
    if here and is_one_of_two:
        symbol = symbol._replace(hits=[here])
    checks.require_valid(symbol, new_name)
    checks.require_no_clash(project.extent, symbol, new_name, may_join_reads=mends_name or is_one_of_two)
    checks.require_readable(project, symbol)
    checks.require_not_set_by_a_tool(View(member), symbol)
    places = dict.fromkeys([*(hit.place for hit in symbol.hits), *([] if is_one_of_two else _labels(symbol))])
    edits = [replace(place, new_name) for place in places]
    if not mends_name and not is_one_of_two:
        checks.require_same_meaning(project, symbol, new_name, edits)
    renaming = Renaming(symbol.kind, symbol.name, new_name, member.document.path if is_one_of_two else "")
    return edits + list(companion_edits(project.extent, companions, renaming))


def catalog_reminder(member: Member, line: int, column: int, catalogs: Sequence[str]) -> str:
    """An agent's own locale catalog is found by its file name, which a rename does not change."""
    symbol = _renameable(member, line, column).symbol
    own = [path for path in catalogs if os.path.basename(path).lower() == f"{symbol.name}.json".lower()]
    if symbol.kind is not Kind.AGENT or not own:
        return ""
    listed = ", ".join(map(member.project.extent.shown, own))
    return f"Rename these locale catalogs too, since they are named after the agent: {listed}"


def _renameable(member: Member, line: int, column: int) -> Found:
    found = symbol_at(member, line, column)
    if found is None:
        raise RefusedError("There is no name here to rename.")
    symbol = found.symbol
    kind, name = symbol.kind, symbol.name
    if kind is Kind.PARAMETER:
        raise RefusedError("A parameter belongs to the tool's implementation, which is not in these files.")
    if kind in (Kind.CONTROL, Kind.LOOKUP_TABLE, Kind.VAULT_KEY):
        raise RefusedError(f"A {kind} may also be named outside these files, so it cannot be renamed here.")
    is_defined = any(hit.use.role is not Role.READ or hit.use.kind is Kind.TARGET_VARIABLE for hit in symbol.hits)
    if not is_defined or kind is Kind.TARGET_VARIABLE or (kind is Kind.VARIABLE and name in SYSTEM_IDENTIFIERS):
        raise RefusedError(f"{quote(name)} is not defined in this project, so it cannot be renamed here.")
    here = symbol.hit_of(found.use)
    if symbol.has_rivals() and not (here and symbol.rivals_of(here)):
        raise RefusedError(f"{quote(name)} is declared twice. Rename one of the two declarations first.")
    return found


def _labels(symbol: Symbol) -> Iterator[Place]:
    """MESSAGES names a field's label after the field."""
    prefix = "gather_field_label_"
    for unit in {hit.unit for hit in symbol.hits if hit.use.node.tag is Tag.FIELD}:
        nodes = (node for node in unit.nodes(Tag.MESSAGE) if node.key == prefix + symbol.name)
        yield from (node.key_place.part(len(prefix), len(symbol.name)) for node in nodes)
