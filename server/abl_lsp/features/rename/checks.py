"""The reasons to refuse a rename. Each function raises RefusedError, or does nothing."""

from __future__ import annotations

import re
from collections import Counter

from abl_lsp.document.entry import Occurrence, ancestry
from abl_lsp.features.navigation import symbol_at
from abl_lsp.index.extent import Extent
from abl_lsp.index.project import Project
from abl_lsp.index.view import View
from abl_lsp.rules.trials import Experiment, surplus
from abl_lsp.rules.wording import quote
from abl_lsp.schema.builtins import VARIABLES
from abl_lsp.schema.flow import RESERVED_STEP_NAMES
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.calls import calls
from abl_lsp.semantics.symbols import Symbol
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.syntax.source import Place
from abl_lsp.text import Edit

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
AGENT_NAME = re.compile(r"[A-Za-z]\w{0,99}", re.ASCII)
_PATH = re.compile(r"[A-Za-z_]\w*(?:\.\w+)*", re.ASCII)
_RESERVED = frozenset("true false null undefined and or not in is contains matches implies".split())


class RefusedError(Exception):
    """Its message is the reason, for the user."""


def require_valid(symbol: Symbol, name: str) -> None:
    pattern = {Kind.VARIABLE: _PATH, Kind.AGENT: AGENT_NAME}.get(symbol.kind, _NAME)
    is_field = any(hit.use.node.tag is Tag.FIELD for hit in symbol.hits)
    if not (_NAME if is_field else pattern).fullmatch(name):
        dots = ", with dots between segments" if pattern is _PATH and not is_field else ""
        raise RefusedError(f"{quote(name)} is not a valid name: use a letter, then letters, digits or _{dots}.")
    is_reserved = {
        Kind.VARIABLE: name.lower() in _RESERVED or name in VARIABLES or name in ("granted_memory", "execution_tree"),
        Kind.STEP: name in RESERVED_STEP_NAMES,
    }
    if is_reserved.get(symbol.kind):
        raise RefusedError(f"{quote(name)} is reserved.")


def require_not_set_by_a_tool(view: View, symbol: Symbol) -> None:
    """A call without AS assigns each field of its result, under a name that is the tool's to choose."""
    owners = (hit.unit for hit in symbol.hits if symbol.kind is Kind.VARIABLE and not hit.use.is_granted)
    for unit in dict.fromkeys(owners):
        for call in calls(unit):
            if not call.result_name and symbol.name in (toolbox(unit).results(view, call.tool) or ()):
                raise RefusedError(
                    f"{quote(symbol.name)} is a field of the result of {quote(call.tool)}, which the call in "
                    f"{_address(view.extent, call.place)} assigns by that name."
                )


def require_no_clash(extent: Extent, symbol: Symbol, name: str, *, may_join_reads: bool = False) -> None:
    """With `may_join_reads`, uses of the new name that nothing defines yet become uses of the symbol."""
    own = {id(hit.use) for hit in symbol.hits}
    # An agent's own variables and those behind `granted_memory.` cannot clash with each other.
    sides = {(hit.unit, hit.use.is_granted) for hit in symbol.hits if hit.use.kind is Kind.VARIABLE}
    for unit in symbol.scope:
        for use in unit.occurrences(symbol.kind):
            if symbol.kind is Kind.VARIABLE:
                clashes = (unit, use.is_granted) in sides and _overlaps(use.name, symbol.name, name)
            else:
                clashes = use.name == name
            if clashes and id(use) not in own and not (may_join_reads and use.role is Role.READ):
                raise _clash(extent, name, use)


def _overlaps(other: str, old: str, new: str) -> bool:
    """An object that holds the old path may as well hold the new one."""
    return new in ancestry(other) or (other in ancestry(new) and other not in ancestry(old))


def _clash(extent: Extent, name: str, use: Occurrence) -> RefusedError:
    return RefusedError(f"{quote(name)} clashes with {quote(use.written)} in {_address(extent, use.place)}.")


def require_readable(project: Project, symbol: Symbol) -> None:
    """No file, folder or line that could not be read may hold the name."""
    extent, edited = project.extent, {hit.unit.file for hit in symbol.hits}
    for member in project.members.values():
        refusal, path = member.document.refusal, member.document.path
        if refusal is not None and refusal.may_hide_abl:
            raise unread(extent, path, symbol.name, refusal.message)
        if member.undecodable_line is not None and member.document in edited:
            raise RefusedError(f"{extent.shown(path)} is not UTF-8, so it cannot be rewritten safely.")
    word = whole_word(symbol.name)
    for unit in symbol.scope:
        for _, source in unit.unread():
            if match := word.search(source.text):
                where = _address(extent, source.place_of(*match.span()))
                raise RefusedError(f"{quote(symbol.name)} appears in {where}, on a line that could not be understood.")


def unread(extent: Extent, path: str, name: str, reason: str) -> RefusedError:
    return RefusedError(f"{extent.shown(path)} may use {quote(name)}, and could not be read. {reason}")


def whole_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def require_same_meaning(project: Project, symbol: Symbol, new_name: str, edits: list[Edit]) -> None:
    """The last word is a trial: a name can carry meaning, as `workflow.` does, or be a key of its block."""
    surroundings = project.surroundings
    # The manifest follows the rename.
    if symbol.kind is Kind.AGENT and surroundings.entry_agent == symbol.name:
        surroundings = surroundings._replace(entry_agent=new_name)
    extent, experiment = project.extent, Experiment(project, edits, surroundings)
    # A rename moves no line, so a use is known again by its line.
    before = Counter(_address(extent, hit.place) for hit in symbol.hits)
    first = min((hit.place for hit in symbol.hits), key=lambda place: (place.file.path, place.span))
    member, start = project.by_path[first.file.path], first.span.start
    with experiment.in_place():
        renamed = symbol_at(member, *start)
        hits = renamed.symbol.hits if renamed else []
        after = Counter(_address(extent, hit.place) for hit in hits)
        gained = after - before
        if captured := next((hit for hit in hits if _address(extent, hit.place) in gained), None):
            raise _clash(extent, new_name, captured.use)
    if lost := next(iter(before - after), None):
        raise RefusedError(f"{quote(new_name)} would mean something else in {lost}.")
    if experiment.is_void:
        raise RefusedError("An internal error of abl-lsp kept the result from being checked.")
    _require_same_findings(project, experiment)


def _require_same_findings(project: Project, experiment: Experiment) -> None:
    # An unlisted copy keeps the old name, and so stops being a copy.
    copies = {member.document.path for member in project.members.values() if member.copies}
    before, after = (
        [seen for seen in side if seen.path not in copies] for side in (experiment.before, experiment.after)
    )
    for effect, changed in (("cause", surplus(after, before)), ("hide", surplus(before, after))):
        if changed:
            seen = changed[0]
            where = f"{project.extent.shown(seen.path)}, line {seen.span.line + 1}"
            raise RefusedError(f"The new name would {effect} {seen.code} in {where}: {seen.message}")


def _address(extent: Extent, place: Place) -> str:
    return f"{extent.shown(place.file.path)}, line {place.span.line + 1}"
