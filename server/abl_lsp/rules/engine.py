"""Runs the rules on a document. The editor and `check` both get their findings here."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from abl_lsp.crashes import NOTHING, Attempt, Crash, attempt
from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry, per_entry
from abl_lsp.document.unit import Unit
from abl_lsp.index.project import POSITIONS, Member
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules.baselines import sift
from abl_lsp.rules.catalogue import AGENT_RULES, CODES, ENTRY_RULES, NODE_RULES, PROJECT_RULES
from abl_lsp.rules.common_codes import IGNORED_KEY
from abl_lsp.rules.files import file_findings
from abl_lsp.rules.findings import WARNING, Finding, Severity
from abl_lsp.rules.ignores import apply_ignores
from abl_lsp.rules.indentation import Blame, blames, in_place_of_caused
from abl_lsp.rules.vocabulary import follows_the_schema
from abl_lsp.schema.rows import unknown_key_codes
from abl_lsp.syntax.source import Place


class Report(NamedTuple):
    findings: list[Finding]
    # Our own faults. If there is one, some findings may be missing.
    crashes: list[Crash]

    def add(self, outcome: Attempt[Finding]) -> None:
        if outcome.results:
            self.findings.extend(outcome.results)
        if outcome.crash:
            self.crashes.append(outcome.crash)


def check(member: Member) -> Report:
    """The findings to show: those that the baseline does not know, as far as their codes' limits go."""
    findings, crashes = check_fully(member)
    return Report(within_limits(sift(member.config.baseline, member.identity, findings).new), crashes)


def check_fully(member: Member, view: View | None = None, trees: Trees | None = None) -> Report:
    """The document's findings in the order of the text, with its settings and ignore comments applied.

    A caller that gives the view and the trees can see what the findings and their fixes rest on.
    """
    document, view = member.document, view or View(member)
    found, crashes = [], []
    blamed: Sequence[Blame] = ()
    if not member.is_muted:
        found = list(file_findings(member))
        if document.refusal is None:
            report = run_rules(document, view, trees or Trees(member.project))
            blamed, crash = attempt(blames, member, report.findings, partial(_findings_of_another_text, member, view))
            found += [*report.findings, *(blame.finding for blame in blamed)]
            found = apply_ignores(document, found, view.is_complete)
            crashes = [*report.crashes, crash] if crash else report.crashes
    for finding in found:
        view.looked_up.update((POSITIONS, related.place.file.path) for related in finding.related)
    member.project.record_lookups(member, view.looked_up)
    # Some of them hold the view, so each check would leave them all to the garbage collector.
    view.memos.clear()
    found = in_place_of_caused(found, blamed, partial(configured, member=member))
    found.sort(key=lambda finding: (finding.place.span, finding.code.name, finding.message))
    return Report(found, member.crashes + crashes)


def _findings_of_another_text(member: Member, view: View) -> list[Finding]:
    """Those of a trial. What they look up counts for the check that `view` belongs to."""
    own = View(member)
    own.looked_up = view.looked_up
    findings, crashes = run_rules(member.document, own, Trees(member.project))
    if crashes:
        # Its findings would seem to have gone.
        raise crashes[0].error
    return findings


def run_rules(document: Document, view: View, trees: Trees) -> Report:
    report = Report([], [])
    for unit in document.units:
        if not document.is_yaml:
            for findings, crashes in filter(None, _check_entry.of_each(unit.entries)):
                report.findings.extend(findings)
                report.crashes.extend(crashes)
        _check_unit(unit, view, report)
    findings = [finding.resolved(trees) for finding in report.findings]
    # So little of the YAML form is documented that nothing in it is certain.
    return Report(list(map(_unsure, findings)) if document.is_yaml else findings, report.crashes)


@per_entry
def _check_entry(entry: Entry) -> Report | None:
    """None if there is nothing to report, as in nearly every entry."""
    report = Report([], [])
    report.add(attempt(follows_the_schema, entry))
    for entry_rule in ENTRY_RULES:
        report.add(attempt(entry_rule.check, entry))
    for tag, nodes in entry.tagged.items():
        for rule in NODE_RULES.get(tag, ()):
            for node in nodes:
                if (outcome := attempt(rule.check, node)) is not NOTHING:
                    report.add(outcome)
    if not (report.findings or report.crashes):
        return None
    # What stands in a list that is not closed is half typed too.
    broken = [problem.place for problem in entry.problems if problem.code == "syntax-error"][:10]
    findings = [finding for finding in report.findings if not any(_is_within(finding, place) for place in broken)]
    return Report(findings, report.crashes) if findings or report.crashes else None


def _is_within(finding: Finding, place: Place) -> bool:
    return place.start <= finding.place.start < place.end and finding.code.name != "syntax-error"


def _check_unit(unit: Unit, view: View, report: Report) -> None:
    for agent_rule in AGENT_RULES:
        if unit.owner in agent_rule.owners and not unit.is_opaque:
            report.add(unit.remember(agent_rule.check, attempt, agent_rule.check, unit))
    for rule in PROJECT_RULES:
        can_run = (view.is_complete or not rule.needs_whole_project) and (rule.reads_yaml or not unit.is_opaque)
        if can_run and unit.owner in rule.owners:
            report.add(attempt(rule.check, unit, view))


def _unsure(finding: Finding) -> Finding:
    severity = WARNING if finding.severity is Severity.ERROR else finding.severity
    return finding._replace(severity=severity, fixes=lambda: [fix._replace(safe=False) for fix in finding.list_fixes()])


def configured(finding: Finding, member: Member) -> Finding | None:
    config, name = member.config, finding.code.name
    if config.known_keys and (name in unknown_key_codes() or finding.code is IGNORED_KEY):
        chunk = finding.place.chunk
        section = chunk.section_name if isinstance(chunk, Entry) else ""
        if not config.known_keys.isdisjoint((finding.subject, f"{section}.{finding.subject}")):
            return None
    level = finding.code.level_in(config)
    return finding if level is None else None if level == "off" else finding._replace(severity=Severity(level))


def within_limits(findings: list[Finding]) -> list[Finding]:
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
