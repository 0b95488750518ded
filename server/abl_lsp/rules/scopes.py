"""How a check declares its scope, which decides when it runs again.

entry    Gets each node with a tag. It may look at that node's entry and no further. Runs when that text changes.
agent    Gets a unit. Runs when an edit touches something that it asked the unit for.
project  Gets a unit and a view of the project. Runs on each edit of its file, and when a fact it looked up changes.

No message may hold a line number: lines move without the check running again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules.findings import ERROR, WARNING, Finding, Severity
from abl_lsp.schema.tags import Tag
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node

NodeCheck = Callable[[Node], Iterable[Finding]]
EntryCheck = Callable[[Entry], Iterable[Finding]]
AgentCheck = Callable[[Unit], Iterable[Finding]]
ProjectCheck = Callable[[Unit, View], Iterable[Finding]]


class NodeRule(NamedTuple):
    check: NodeCheck
    tags: tuple[Tag, ...]
    reads_layout: bool = False


class EntryRule(NamedTuple):
    check: EntryCheck


class AgentRule(NamedTuple):
    check: AgentCheck
    owners: tuple[Owner, ...]


class ProjectRule(NamedTuple):
    check: ProjectCheck
    owners: tuple[Owner, ...]
    needs_whole_project: bool
    reads_yaml: bool


def entry_rule(*tags: Tag) -> Callable[[NodeCheck], NodeRule]:
    """For each node that has one of these tags."""
    return lambda check: NodeRule(check, tags)


def layout_rule(*tags: Tag) -> Callable[[NodeCheck], NodeRule]:
    """An entry rule that looks at columns or blanks. The formatter runs these, on trees whose values are not parsed."""
    return lambda check: NodeRule(check, tags, reads_layout=True)


def whole_entry_rule(check: EntryCheck) -> EntryRule:
    return EntryRule(check)


def agent_rule(*owners: Owner) -> Callable[[AgentCheck], AgentRule]:
    """For agents, unless other owners are named."""
    return lambda check: AgentRule(check, owners or (Owner.AGENT,))


def project_rule(
    *owners: Owner, needs_whole_project: bool = True, reads_yaml: bool = False
) -> Callable[[ProjectCheck], ProjectRule]:
    """By default it waits until the project is read, and never runs on a buffer that stands alone."""
    return lambda check: ProjectRule(check, owners or (Owner.AGENT,), needs_whole_project, reads_yaml)


def project_severity(view: View) -> Severity:
    """For a name that the project lacks. Without a manifest, the folder may hold a part of a project or several."""
    return ERROR if view.is_marked else WARNING
