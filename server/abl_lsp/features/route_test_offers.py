"""What completion offers in a route test: the names of the two agents of its route."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.entry import GRANTED
from abl_lsp.document.unit import Unit
from abl_lsp.features import suggestions
from abl_lsp.features.completion_site import Site
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.index.view import View
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.crossing import SUMMARY_NAME
from abl_lsp.semantics.fields import fields
from abl_lsp.semantics.links import all_links
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.route_test_names import names_of
from abl_lsp.semantics.route_tests import Pair, links_between, route_test, targets_of
from abl_lsp.semantics.symbols import agent_named
from abl_lsp.syntax.tree import Node

_STORES = ("user", "project")


def names(site: Site, node: Node, kind: Kind) -> Iterator[Suggestion]:
    site.needs_project = True
    pair = route_test(site.unit).pair
    if kind is Kind.AGENT:
        yield from _agents(site, site.text_from(node.source.column))
    elif pair is not None and kind is Kind.VARIABLE:
        yield from _variables(site, node, pair)
    elif pair is not None:
        for name in {Kind.INTENT: (pair.caller,), Kind.TOOL: (pair.target, pair.caller)}.get(kind, (pair.target,)):
            if agent := agent_named(site.member, name):
                yield from suggestions.names(site.member, agent, node, kind)


def values(site: Site, node: Node, before: str) -> Iterator[Suggestion]:
    """For `name = `, with perhaps an opening quote."""
    name, _, opened = (part.strip() for part in before.partition("="))
    pair = route_test(site.unit).pair
    if pair is None or opened not in ("", '"'):
        return
    site.needs_project = True
    if name == "intent.category":
        texts = [intent.label for intent in names(site, node, Kind.INTENT)]
    else:
        found = (fields(agent).get(name) for each in pair if (agent := agent_named(site.member, each)))
        texts = [value for field in found if field for value in field.allowed_values]
    for text in texts:
        # A snippet gives its own meaning to some signs, and a string to others.
        if set(text).isdisjoint('$}\\"'):
            yield Suggestion(text, "value", snippet="" if opened else f'"{text}"')
    if not opened and not site.trigger:
        yield from (Suggestion(literal, "value") for literal in ("true", "false", "null"))


def _agents(site: Site, before: str) -> Iterator[Suggestion]:
    view = View(site.member)
    caller, arrow, _ = before.partition("->")
    if arrow:
        yield from (Suggestion(target, Kind.AGENT) for target in targets_of(view, caller.strip()))
        return
    links = all_links(view)
    if "->" in site.rest:
        yield from (Suggestion(link.caller, Kind.AGENT) for link in links)
    else:
        yield from (Suggestion(str(Pair(link.caller, link.target)), Kind.AGENT, link.kind) for link in links)


def _variables(site: Site, node: Node, pair: Pair) -> Iterator[Suggestion]:
    view, key = View(site.member), site.entry_above().section_name
    if not site.shape.indent and not site.shape.has_dash:
        key = site.document.entry_at(site.line).section_name
    caller, target = (agent_named(site.member, name) for name in pair)
    links = links_between(view, pair)
    granted = [Suggestion(grant.path, Kind.VARIABLE, grant.access) for link in links for grant in link.grants]
    if key == "REFUSED":
        yield from granted
    elif key == "STORED":
        declared = (each for agent in (caller, target) if agent for each in memory(agent).values())
        yield from (Suggestion(each.path, Kind.VARIABLE, each.scope) for each in declared if each.scope in _STORES)
    elif key == "ANSWERS":
        yield from (Suggestion(name, Kind.VARIABLE, "field") for name in (fields(target) if target else ()))
        yield Suggestion("input", Kind.VARIABLE, "the user's reply")
    elif key == "EXPECT":
        yield from (item._replace(label=GRANTED + item.label) for item in granted)
        if site.typed.startswith(GRANTED):
            return
        yield from (Suggestion(sent.name, Kind.VARIABLE, "passed") for link in links for sent in link.sent)
        yield Suggestion(SUMMARY_NAME, Kind.VARIABLE, "the route's summary")
        for agent in filter(None, (target, caller)):
            yield from (item for item in _variables_of(site, node, agent) if not item.label.startswith(GRANTED))
    elif caller:
        yield from _variables_of(site, node, caller)


def _variables_of(site: Site, node: Node, agent: Unit) -> Iterator[Suggestion]:
    yield from suggestions.variables(site.member, agent, node, site.span, site.typed)
    # Those that it only reads, which the host supplies.
    yield from (Suggestion(name, Kind.VARIABLE) for name in sorted(names_of(View(site.member), agent.name)))
