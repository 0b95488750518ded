"""Runs the rules on a document. The editor and `check` both get their findings here."""

from __future__ import annotations

import os
from functools import partial
from importlib import import_module

from abl_lsp.model.crashes import CRASHES, guarded
from abl_lsp.model.document import Document
from abl_lsp.model.entry import Entry
from abl_lsp.model.unit import Unit
from abl_lsp.project.project import Member, View
from abl_lsp.rules import topics
from abl_lsp.rules.findings import CODES, WARNING, Finding, Severity
from abl_lsp.rules.scopes import AGENT_RULES, ENTRY_RULES, NODE_RULES, PROJECT_RULES
from abl_lsp.rules.topics.files import file_findings
from abl_lsp.rules.topics.ignores import apply_ignores
from abl_lsp.syntax.source import Place

for _file in sorted(os.listdir(topics.__path__[0])):
    if _file.endswith(".py") and _file != "__init__.py":
        import_module(f"{topics.__name__}.{_file[:-3]}")

__all__ = ["CODES", "CRASHES", "check"]

# What `[known] keys` can silence.
_UNKNOWN_KEY_CODES = frozenset(
    "unknown-key ignored-key E105 E261 E268 W170 W208 W210 W212 W360 W380 GATHER_ASR_UNKNOWN_KEY "
    "GUARDRAIL_UNKNOWN_PROPERTY TOOL_VOICE_UNKNOWN_KEY".split()
)


def check(member: Member) -> list[Finding]:
    """The document's findings in the order of the text, with its settings and ignore comments applied."""
    document, view = member.document, View(member)
    found: list[Finding] = []
    if not member.config.excludes(document.path):
        found = list(file_findings(member))
        if document.refusal is None:
            found = apply_ignores(document, found + _run_rules(document, view), view.is_complete)
    for finding in found:
        view.looked_up.update(("positions", related.place.file.path) for related in finding.related)
    member.project.record_lookups(member, view.looked_up)
    found = [adjusted for finding in found if (adjusted := _configured(finding, member))]
    return _within_limits(sorted(found, key=lambda finding: (finding.place.span, finding.code.name, finding.message)))


def _run_rules(document: Document, view: View) -> list[Finding]:
    found: list[Finding] = []
    if not document.is_yaml:
        for entry in document.entries:
            if entry.findings is None:
                entry.findings = _entry_findings(entry)
            found += entry.findings
    for unit in document.units:
        found += _unit_findings(unit, view)
    if document.is_yaml:
        # So little of this form is documented that nothing in it is certain.
        return [_unsure(finding) for finding in found]
    return found


def _entry_findings(entry: Entry) -> list[Finding]:
    found = [finding for rule in ENTRY_RULES for finding in guarded(rule, entry)]
    for tag, nodes in entry.tagged.items():
        found += (finding for rule in NODE_RULES.get(tag, ()) for node in nodes for finding in guarded(rule, node))
    # What stands in a list that is not closed is half typed too.
    broken = [problem.place for problem in entry.problems if problem.code == "syntax-error"][:10]
    return [finding for finding in found if not any(_is_within(finding, place) for place in broken)]


def _is_within(finding: Finding, place: Place) -> bool:
    return place[1:3] <= finding.place[1:3] < place[3:] and finding.code.name != "syntax-error"


def _unit_findings(unit: Unit, view: View) -> list[Finding]:
    found: list[Finding] = []
    for agent_check, owners in AGENT_RULES:
        if unit.owner in owners and not unit.is_opaque:
            found += unit.remember(agent_check, partial(guarded, agent_check, unit))
    for rule in PROJECT_RULES:
        can_run = (view.is_complete or not rule.needs_whole_project) and (rule.reads_yaml or not unit.is_opaque)
        if can_run and unit.owner in rule.owners:
            found += guarded(rule.check, unit, view)
    return found


def _unsure(finding: Finding) -> Finding:
    severity = WARNING if finding.severity is Severity.ERROR else finding.severity
    return finding._replace(severity=severity, fixes=lambda: [fix._replace(safe=False) for fix in finding.list_fixes()])


def _configured(finding: Finding, member: Member) -> Finding | None:
    config, name = member.config, finding.code.name
    if config.known_keys and name in _UNKNOWN_KEY_CODES:
        chunk = finding.place.chunk
        section = chunk.section_name if isinstance(chunk, Entry) else ""
        if not config.known_keys.isdisjoint((finding.subject, f"{section}.{finding.subject}")):
            return None
    level = config.severity.get(name)
    return finding if level is None else None if level == "off" else finding._replace(severity=Severity(level))


def _within_limits(findings: list[Finding]) -> list[Finding]:
    kept: list[Finding] = []
    counts: dict[str, int] = {}
    last_kept: dict[str, int] = {}
    for finding in findings:
        code = finding.code
        counts[code.name] = counts.get(code.name, 0) + 1
        if not code.limit or counts[code.name] <= code.limit:
            last_kept[code.name] = len(kept)
            kept.append(finding)
    for name, at in last_kept.items():
        if 0 < CODES[name].limit < counts[name]:
            more = counts[name] - CODES[name].limit
            kept[at] = kept[at]._replace(message=f"{kept[at].message} ({more:,} more in this file.)")
    return kept
