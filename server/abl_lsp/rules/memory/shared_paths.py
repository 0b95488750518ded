"""Agents that declare one path, and disagree about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix, RelatedFact
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import quote, series
from abl_lsp.semantics.memory import Declaration, memory
from abl_lsp.semantics.shared_paths import Statement, about_one_value, statements, traits
from abl_lsp.semantics.types import type_named

CONFLICTING_DECLARATION = Code(
    "conflicting-declaration",
    WARNING,
    "Two agents declare one path with a different scope, type or sensitivity.",
    """With two scopes the path names two values, and neither agent sees what the other writes. With one scope it is one
    value, and which type or mark holds for it is not documented. The declaration that most agents agree on is taken to
    be right, except that a path which one agent calls sensitive is sensitive. Session variables are compared by type,
    between the two ends of a handoff.""",
    """
      MEMORY:
        persistent:
          - PATH: user.home_address
    +       SENSITIVE: true
      # file: agents/billing.agent.abl
      AGENT: Billing
      GOAL: "Settle bills"
      MEMORY:
        persistent:
          - PATH: user.home_address
            SENSITIVE: true
    """,
)


@project_rule()
def declarations_agree(unit: Unit, view: View) -> Iterator[Finding]:
    for path, said in traits(unit).items():
        everyone = view.lookup(statements, path)
        if len(everyone) > 1 and any(statement.traits != said for statement in everyone):
            yield from _disagreements(unit, view, memory(unit)[path], everyone)


def _disagreements(unit: Unit, view: View, declared: Declaration, everyone: Sequence[Statement]) -> Iterator[Finding]:
    said = traits(unit)[declared.path]
    own = next((statement for statement in everyone if statement.agent == unit.name and statement.traits == said), None)
    if own is None:
        return
    others = [
        other for other in everyone if other.agent != own.agent and about_one_value(view, declared.path, own, other)
    ]
    if rivals := _scope_rivals(own, others):
        yield _other_scope(declared, own, rivals)
        return
    # With another scope it is another value.
    others = [other for other in others if other.traits.scope in (None, own.traits.scope) or own.traits.scope is None]
    if rivals := _rivals(own, others, _kind_of_value):
        wanted = rivals[0].traits.type
        message = f"{quote(declared.path)} has the type {own.traits.type} here, and {wanted} in {_agents(rivals)}."
        yield _finding(declared, "TYPE", wanted, message, rivals)
    if own.traits.is_sensitive is False and (rivals := [other for other in others if other.traits.is_sensitive]):
        message = f"{quote(declared.path)} is SENSITIVE in {_agents(rivals)} and not here, so it may be shown unmasked."
        yield _finding(declared, "SENSITIVE", "true", message, rivals)


def _kind_of_value(statement: Statement) -> str | None:
    named = type_named(statement.traits.type or "")
    return named.shape.name if named.is_known else None


def _scope_rivals(own: Statement, others: list[Statement]) -> list[Statement]:
    """A scope that is written outweighs any number that are only the default."""
    stated = [other for other in others if other.traits.states_scope]
    if not own.traits.states_scope and any(other.traits.scope == own.traits.scope for other in stated):
        return []
    return _rivals(own, stated, lambda statement: statement.traits.scope)


def _rivals(own: Statement, others: list[Statement], trait: Callable[[Statement], str | None]) -> list[Statement]:
    """Those that give the trait its most common other value, unless more agents say what `own` does."""
    votes = Counter(filter(None, map(trait, others)))
    allies = votes.pop(trait(own) or "", 0)
    if trait(own) is None or not votes or max(votes.values()) <= allies:
        return []
    ((wanted, _),) = votes.most_common(1)
    return [other for other in others if trait(other) == wanted]


def _other_scope(declared: Declaration, own: Statement, rivals: list[Statement]) -> Finding:
    wanted, default = rivals[0].traits.scope, "" if own.traits.states_scope else " (the default)"
    message = (
        f"{quote(declared.path)} has {own.traits.scope} scope here{default}, and {wanted} scope in {_agents(rivals)}, "
        "so it names two separate values."
    )
    can_be_set = own.is_persistent and rivals[0].is_persistent
    return _finding(declared, "SCOPE", wanted if can_be_set else None, message, rivals)


def _agents(rivals: list[Statement]) -> str:
    return series(dict.fromkeys(rival.agent for rival in rivals), "and", 3)


def _finding(declared: Declaration, key: str, wanted: str | None, message: str, rivals: list[Statement]) -> Finding:
    written = declared.node.child(key)
    return CONFLICTING_DECLARATION.at(
        written.value_place if written else declared.place,
        message,
        partial(_align, declared, key, wanted),
        related_facts=[RelatedFact(rival.anchor, f"Declared by {rival.agent}.") for rival in rivals[:8]],
    )


def _align(declared: Declaration, key: str, wanted: str | None) -> Iterator[Fix]:
    if wanted and not declared.node.inline and not declared.node.expanded:
        yield Fix(f"Declare it '{key}: {wanted}'", [edits.set_child(declared.node, key, wanted)])
