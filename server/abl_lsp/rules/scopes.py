"""How a check declares its scope, which decides when it runs again.

entry    Gets each node with a tag. It may look at that node's entry and no further. Runs when that text changes.
agent    Gets a unit. Runs when an edit touches something that it asked the unit for.
project  Gets a unit and a view of the project. Runs on each edit of its file, and when a fact it looked up changes.

No message may hold a line number: lines move without the check running again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from abl_lsp.model.entry import Entry
from abl_lsp.model.unit import Unit
from abl_lsp.project.project import View
from abl_lsp.rules.findings import Finding
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node

NodeCheck = Callable[[Node], Iterable[Finding]]
EntryCheck = Callable[[Entry], Iterable[Finding]]
AgentCheck = Callable[[Unit], Iterable[Finding]]
ProjectCheck = Callable[[Unit, View], Iterable[Finding]]


class AgentRule(NamedTuple):
    check: AgentCheck
    owners: tuple[Owner, ...]


class ProjectRule(NamedTuple):
    check: ProjectCheck
    owners: tuple[Owner, ...]
    needs_whole_project: bool
    reads_yaml: bool


NODE_RULES: dict[str, list[NodeCheck]] = {}
ENTRY_RULES: list[EntryCheck] = []
AGENT_RULES: list[AgentRule] = []
PROJECT_RULES: list[ProjectRule] = []


def entry_rule(*tags: str) -> Callable[[NodeCheck], NodeCheck]:
    def register(check: NodeCheck) -> NodeCheck:
        for tag in tags:
            NODE_RULES.setdefault(tag, []).append(check)
        return check

    return register


def whole_entry_rule(check: EntryCheck) -> EntryCheck:
    ENTRY_RULES.append(check)
    return check


def agent_rule(*owners: Owner) -> Callable[[AgentCheck], AgentCheck]:
    """For agents, unless other owners are named."""

    def register(check: AgentCheck) -> AgentCheck:
        AGENT_RULES.append(AgentRule(check, owners or (Owner.AGENT,)))
        return check

    return register


def project_rule(
    *owners: Owner, needs_whole_project: bool = True, reads_yaml: bool = False
) -> Callable[[ProjectCheck], ProjectCheck]:
    """By default it waits until the project is read, and never runs on a buffer that stands alone."""

    def register(check: ProjectCheck) -> ProjectCheck:
        PROJECT_RULES.append(ProjectRule(check, owners or (Owner.AGENT,), needs_whole_project, reads_yaml))
        return check

    return register
