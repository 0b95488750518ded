"""Granted memory that an agent counts on, though some route to it does not grant it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED, Occurrence, ancestry
from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Role
from abl_lsp.semantics.calls import called_tool
from abl_lsp.semantics.certainty import may_name
from abl_lsp.semantics.fields import fields
from abl_lsp.semantics.grants import received
from abl_lsp.semantics.guards import Names, guarded_names, guards_of, required_names, steps_behind
from abl_lsp.semantics.links import Link, incoming
from abl_lsp.semantics.terms import variable_name
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.semantics.variables import granted_uses


class Gap(NamedTuple):
    use: Occurrence
    # The routes by which it is reached without the grant.
    links: list[Link]


def gaps(unit: Unit, view: View) -> Iterator[Gap]:
    """A path that no route grants has no gap: it is not granted at all."""
    links = incoming(view, unit.name)
    if len(links) < 2 or not granted_uses(unit):
        return
    granted = received(view, unit.name)
    if all(len({grant.path for grant in link.grants}) == len(granted.by_path) for link in links):
        return
    sure = [link for link in links if _is_understood(link)]

    @cache
    def lacking(name: str) -> list[Link]:
        return [link for link in sure if not _grants(link, name)] if granted.touches(name) else []

    @cache
    def guarded_steps(link: Link) -> set[str]:
        return steps_behind(unit, partial(_tells_apart, links, link))

    for use in granted_uses(unit):
        if not lacking(use.name) or not _counts_on_it(unit, view, use):
            continue
        guards, step = guards_of(use) | required_names(unit), use.node.enclosing(Tag.STEP)
        exposed = [link for link in lacking(use.name) if not _tells_apart(links, link, guards)]
        exposed = [link for link in exposed if step is None or step.key not in guarded_steps(link)]
        if exposed and not may_name(unit, use.written):
            yield Gap(use, exposed)


def _is_understood(link: Link) -> bool:
    """A grant of a path that its agent lacks may be meant as any other, and has a finding of its own."""
    return not link.is_unsure and all(grant.scope or grant.is_onward for grant in link.grants)


def _grants(link: Link, path: str) -> bool:
    """It grants the path, something in it or something around it."""
    return any(grant.path in ancestry(path) or grant.path.startswith(f"{path}.") for grant in link.grants)


def _tells_apart(links: Sequence[Link], link: Link, tested: Names) -> bool:
    """Whether a test of these names can show that the agent was reached by this route."""
    for name in tested:
        if name.startswith(GRANTED):
            if not _grants(link, name.removeprefix(GRANTED)):
                return True
        elif name == "handoff_from":
            if any(other.caller != link.caller or other.kind is not link.kind for other in links):
                return True
        elif len({_sent_as(other, name.partition(".")[0]) for other in links}) > 1:
            return True
    return False


def _sent_as(link: Link, name: str) -> str | None:
    return next((sent.source for sent in link.sent if sent.name == name), None)


def _counts_on_it(unit: Unit, view: View, use: Occurrence) -> bool:
    """False where an absent value does no harm: it is only named or logged, or what takes it can do without."""
    node = use.node
    if use.role is Role.WRITE:
        return node.tag is not Tag.CLEARED
    if use.via == "name" or "LOG" in (node.name, node.parent and node.parent.name):
        return False
    if node.value == use.written and node.parent is not None and node.parent.name == "WITH":
        return not _is_optional(unit, view, called_tool(node), node.key)
    copy = _copied_to(use)
    return not copy or not (copy in fields(unit) or copy in guarded_names(unit))


def _is_optional(unit: Unit, view: View, tool: str, name: str) -> bool:
    parameters = (each for signature in toolbox(unit).signatures(view, tool) for each in signature.parameters or ())
    return any(parameter.name == name and not parameter.is_required for parameter in parameters)


def _copied_to(use: Occurrence) -> str:
    """The variable that a SET gives this very value; otherwise empty."""
    node = use.node
    if not any(parsed.tree and parsed.tree.is_a("path", use.written) for parsed in node.expressions):
        return ""
    target = node.part("target")
    return variable_name(target.text) if target else node.key if node.tag is Tag.ASSIGNMENT else ""
