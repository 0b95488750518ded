"""Rename: complete, or refused with the reason."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from abl_lsp.document.document import Document
from abl_lsp.document.entry import Occurrence, ancestry, split_prefix
from abl_lsp.features.navigation import Found, symbol_at
from abl_lsp.index.project import Member, Project
from abl_lsp.index.view import View
from abl_lsp.rules.edits import replace
from abl_lsp.rules.engine import check
from abl_lsp.rules.findings import Finding
from abl_lsp.rules.wording import quote
from abl_lsp.schema.builtins import SYSTEM_IDENTIFIERS, VARIABLES
from abl_lsp.schema.flow import RESERVED_STEP_NAMES
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.calls import calls
from abl_lsp.semantics.symbols import Symbol
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.syntax.peg import brackets
from abl_lsp.syntax.source import Place
from abl_lsp.text import Edit, File, Span
from abl_lsp.workspace.companions import Companion

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_AGENT_NAME = re.compile(r"[A-Za-z]\w{0,99}", re.ASCII)
_PATH = re.compile(r"[A-Za-z_]\w*(?:\.\w+)*", re.ASCII)
_RESERVED = frozenset("true false null undefined and or not in is contains matches implies".split())


class RefusedError(Exception):
    """Its message is the reason, for the user."""


def prepare_rename(member: Member, line: int, column: int) -> tuple[Place, str]:
    _, use, symbol = _renameable(member, line, column)
    hit = symbol.hit_of(use)
    return hit.place if hit else use.place, symbol.name


def rename(member: Member, line: int, column: int, new_name: str, companions: Sequence[Companion] = ()) -> list[Edit]:
    symbol, project = _renameable(member, line, column).symbol, member.project
    new_name = split_prefix(new_name.strip())[1] if symbol.kind is Kind.VARIABLE else new_name.strip()
    if new_name == symbol.name:
        return []
    _require_valid(symbol, new_name)
    _require_no_clash(symbol, new_name)
    _require_readable(project, symbol)
    _require_not_set_by_a_tool(View(member), symbol)
    edits = [
        replace(place, new_name) for place in dict.fromkeys([*(hit.place for hit in symbol.hits), *_labels(symbol)])
    ]
    # The last word is a trial on a copy: a name can carry meaning, as `workflow.` does, or be a key of its block.
    trial = _renamed_copy(project, edits)
    _require_no_capture(trial, symbol, new_name)
    _require_same_findings(project, trial)
    return edits + list(_manifest_edits(companions, symbol, new_name))


def _renameable(member: Member, line: int, column: int) -> Found:
    found = symbol_at(member, line, column)
    if found is None:
        raise RefusedError("There is no name here to rename.")
    kind, name, hits, _ = found.symbol
    if kind is Kind.PARAMETER:
        raise RefusedError("A parameter belongs to the tool's implementation, which is not in these files.")
    is_defined = any(hit.use.role is not Role.READ or hit.use.kind is Kind.TARGET_VARIABLE for hit in hits)
    if not is_defined or kind is Kind.TARGET_VARIABLE or (kind is Kind.VARIABLE and name in SYSTEM_IDENTIFIERS):
        raise RefusedError(f"{quote(name)} is not defined in this project, so it cannot be renamed here.")
    return found


def _require_valid(symbol: Symbol, name: str) -> None:
    pattern = {Kind.VARIABLE: _PATH, Kind.AGENT: _AGENT_NAME}.get(symbol.kind, _NAME)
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


def _require_no_clash(symbol: Symbol, name: str) -> None:
    own = {id(hit.use) for hit in symbol.hits}
    # An agent's own variables and those behind `granted_memory.` cannot clash with each other.
    sides = {(hit.unit, hit.use.is_granted) for hit in symbol.hits if hit.use.kind is Kind.VARIABLE}
    for unit in symbol.scope:
        for use in unit.occurrences(symbol.kind):
            if symbol.kind is Kind.VARIABLE:
                clashes = (unit, use.is_granted) in sides and _overlaps(use.name, symbol.name, name)
            else:
                clashes = use.name == name
            if clashes and id(use) not in own:
                raise _clash(name, use)


def _overlaps(other: str, old: str, new: str) -> bool:
    """An object that holds the old path may as well hold the new one."""
    return new in ancestry(other) or (other in ancestry(new) and other not in ancestry(old))


def _clash(name: str, use: Occurrence) -> RefusedError:
    return RefusedError(f"{quote(name)} clashes with {quote(use.written)} in {_address(use.place)}.")


def _require_readable(project: Project, symbol: Symbol) -> None:
    word = re.compile(rf"(?<!\w){re.escape(symbol.name)}(?!\w)")
    edited = {hit.unit.file for hit in symbol.hits}
    for member in project.members.values():
        refusal, name = member.document.refusal, os.path.basename(member.document.path)
        if refusal is not None and refusal.may_hide_abl:
            raise RefusedError(f"{name} may use {quote(symbol.name)}, and could not be read. {refusal.message}")
        if member.undecodable_line is not None and member.document in edited:
            raise RefusedError(f"{name} is not UTF-8, so it cannot be rewritten safely.")
    for unit in symbol.scope:
        for _, source in unit.unread():
            if match := word.search(source.text):
                where = _address(source.place_of(*match.span()))
                raise RefusedError(f"{quote(symbol.name)} appears in {where}, on a line that could not be understood.")


def _require_not_set_by_a_tool(view: View, symbol: Symbol) -> None:
    """A call without AS assigns each field of its result, under a name that is the tool's to choose."""
    owners = (hit.unit for hit in symbol.hits if symbol.kind is Kind.VARIABLE and not hit.use.is_granted)
    for unit in dict.fromkeys(owners):
        for call in calls(unit):
            if not call.result_name and symbol.name in (toolbox(unit).results(view, call.tool) or ()):
                raise RefusedError(
                    f"{quote(symbol.name)} is a field of the result of {quote(call.tool)}, which the call in "
                    f"{_address(call.place)} assigns by that name."
                )


def _address(place: Place) -> str:
    return f"{os.path.basename(place.file.path)}, line {place.span.line + 1}"


def _labels(symbol: Symbol) -> Iterator[Place]:
    """MESSAGES names a field's label after the field."""
    prefix = "gather_field_label_"
    for unit in {hit.unit for hit in symbol.hits if hit.use.node.tag is Tag.FIELD}:
        nodes = (node for node in unit.nodes(Tag.MESSAGE) if node.key == prefix + symbol.name)
        yield from (node.key_place.part(len(prefix), len(symbol.name)) for node in nodes)


def _renamed_copy(project: Project, edits: list[Edit]) -> Project:
    changes: dict[File, list[tuple[Span, str]]] = {}
    for edit in edits:
        changes.setdefault(edit.file, []).append(edit.change)
    trial = Project(project.root, project.tables, is_marked=project.is_marked, is_complete=project.is_complete)
    trial.set_extent(project.extent)
    for identity, member in project.members.items():
        document = member.document
        if document in changes:
            document = Document(document.path, document.text.apply(changes[document]))
        trial.add(identity, document, member.config).undecodable_line = member.undecodable_line
    return trial


def _require_no_capture(trial: Project, symbol: Symbol, new_name: str) -> None:
    """Under its new name it must not become one with something in another agent, or fall apart."""
    first = min((hit.place for hit in symbol.hits), key=lambda place: (place.file.path, place.span))
    member = next(member for member in trial.members.values() if member.document.path == first.file.path)
    renamed = symbol_at(member, first.span.line, first.column)
    hits = renamed.symbol.hits if renamed else []
    before, after = (Counter(_line_of(hit.place) for hit in side) for side in (symbol.hits, hits))
    if captured := next((hit for hit in hits if after[_line_of(hit.place)] > before[_line_of(hit.place)]), None):
        raise _clash(new_name, captured.use)
    if lost := next((hit for hit in symbol.hits if after[_line_of(hit.place)] < before[_line_of(hit.place)]), None):
        raise RefusedError(f"{quote(new_name)} would mean something else in {_address(lost.place)}.")


def _line_of(place: Place) -> tuple[str, int]:
    """A rename moves no line, so a name or finding is known again by its line."""
    return place.file.path, place.span.line


def _require_same_findings(project: Project, trial: Project) -> None:
    before, after = (
        [finding for member in list(side.members.values()) for finding in check(member).findings]
        for side in (project, trial)
    )
    for effect, more, fewer in (("cause", after, before), ("hide", before, after)):
        if finding := _extra_finding(more, fewer):
            raise RefusedError(
                f"The new name would {effect} {finding.code.name} in {_address(finding.place)}: {finding.message}"
            )


def _extra_finding(findings: list[Finding], others: list[Finding]) -> Finding | None:
    def identity(finding: Finding) -> tuple[str, str, str, int]:
        return finding.code.name, finding.severity, *_line_of(finding.place)

    extra = Counter(map(identity, findings)) - Counter(map(identity, others))
    return next((finding for finding in findings if identity(finding) in extra), None)


def _manifest_edits(companions: Sequence[Companion], symbol: Symbol, new_name: str) -> Iterator[Edit]:
    """The manifest lists agents and profiles. Its schema is not published, so any key or value may be the name."""
    scalar = re.compile(rf"""(?:^\s*(?:- )?|[:\[,{{]\s*)(["']?)({re.escape(symbol.name)})\1(?=\s*(?:[:,\]}}#]|$))""")
    for manifest, _, _ in companions if symbol.kind in (Kind.AGENT, Kind.PROFILE) else ():
        name = os.path.basename(manifest.path)
        if name not in ("project.json", "project.yaml"):
            continue
        depth = 0
        for number, line in enumerate(manifest.text.lines):
            for match in scalar.finditer(line):
                before = line[: match.start(1)]
                is_top_level = depth + brackets(before)[0] == 1 if name.endswith("json") else line[:1] != " "
                is_project_name = is_top_level and re.search(r"\bname\"?\s*:\s*$", before)
                is_comment = name.endswith("yaml") and re.search(r"(?<!\S)#", before)
                if not is_project_name and not is_comment:
                    yield Edit(manifest, Span(number, match.start(2), number, match.end(2)), new_name)
            depth += brackets(line)[0]
