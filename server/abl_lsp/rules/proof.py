"""Whether fixes that claim to be safe are: they change what their findings name, and nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import nodes_of
from abl_lsp.index.project import Member
from abl_lsp.rules.findings import HINT, Finding, Fix
from abl_lsp.rules.trials import EDITED, Experiment, sighting, surplus
from abl_lsp.semantics.meaning import Meaning, Statement, meaning_of
from abl_lsp.syntax.tree import Node


class Claim(NamedTuple):
    """A fix, and the findings that it is offered for."""

    fix: Fix
    findings: list[Finding]


def holds(member: Member, claims: Sequence[Claim]) -> bool:
    """Made together, the fixes keep the meaning, remove their findings, and cause none in any file.

    A hint may appear: it is advice on what was there already, and could not be read before.
    """
    findings = [finding for claim in claims for finding in claim.findings]
    before, named = meaning_of(member.document), _named_nodes(member.document, findings)
    experiment = Experiment(member.project, (edit for claim in claims for edit in claim.fix.edits))
    rewrite = experiment.rewrites[member]
    with experiment.in_place():
        after = meaning_of(member.document)
        keeps_meaning = before.essentials == after.essentials and _differs_only_in(
            named, before, after, rewrite.ranks_after
        )
    remaining = surplus(experiment.before, [sighting(finding, rewrite.ranks_before) for finding in findings])
    is_quiet = all(new.severity is HINT for new in surplus(experiment.after, remaining))
    return keeps_meaning and is_quiet and not experiment.is_void


def _named_nodes(document: Document, findings: list[Finding]) -> dict[Node, bool]:
    """Each finding's key or item with all below it, and whether a fix may do away with the node or only move it."""
    on_line: dict[int, list[Node]] = {}
    for entry in {document.entry_at(finding.place.span.line) for finding in findings}:
        for node in nodes_of(entry):
            for line in range(node.line, max(node.line, node.source.place.span.end_line) + 1):
                on_line.setdefault(line, []).append(node)
    subjects = {_subject(on_line.get(finding.place.span.line, []), finding) for finding in findings}
    named: dict[Node, bool] = {}
    for subject in filter(None, subjects):
        for node in subject.walk():
            is_own_element = node.is_item and not node.key and node.parent is subject
            named[node] = named.get(node, False) or node is subject or is_own_element
        # The dash goes where the only thing behind it does.
        if subject.parent is not None and subject.parent.is_item and subject.parent.children == [subject]:
            named[subject.parent] = True
    return named


def _subject(on_its_line: list[Node], finding: Finding) -> Node | None:
    """The innermost node that starts ahead of the underline and does not end ahead of it."""
    start = finding.place.span.start
    ahead = (node for node in reversed(on_its_line) if (node.line, node.column) <= start)
    return next((node for node in ahead if not node.inline or start <= node.place.span.end), None)


def _differs_only_in(named: dict[Node, bool], before: Meaning, after: Meaning, ranks: list[int]) -> bool:
    """All other statements stand as they did and in their order, and whatever is new stands on an edited line."""
    fixed = [statement for statement, node in before.statements if node not in named]
    rest = iter(statement for statement, _ in after.statements)
    if not all(statement in rest for statement in fixed):
        return False
    new = Counter(statement for statement, _ in after.statements) - Counter(fixed)
    unchanged = Counter(statement for statement, node in before.statements if node in named)
    written = Counter(statement for statement, node in after.statements if EDITED in _ranks_of(node, ranks))
    moved = Counter(_wherever(statement) for statement, node in before.statements if named.get(node) is False)
    return new <= written + unchanged and moved <= Counter(map(_wherever, new.elements()))


def _ranks_of(node: Node, ranks: list[int]) -> list[int]:
    return ranks[node.line : max(node.line, node.source.place.span.end_line) + 1]


def _wherever(statement: Statement) -> Statement:
    return statement._replace(path=statement.path[-1:])
