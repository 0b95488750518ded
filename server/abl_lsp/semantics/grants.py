"""What a grant gives its target, and what the target does with it."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from abl_lsp.document.entry import ancestry, with_parents
from abl_lsp.document.unit import Unit
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View, per_view
from abl_lsp.schema.values import Role
from abl_lsp.semantics.flow import model_has_a_say
from abl_lsp.semantics.links import Dispute, GrantFact, Link, incoming
from abl_lsp.semantics.repeats import UNKNOWN
from abl_lsp.semantics.routes import routes
from abl_lsp.semantics.sensitivity import is_sensitive_in_store
from abl_lsp.semantics.variables import granted_uses
from abl_lsp.syntax.layout import Owner


class Defect(Enum):
    """Why a grant does not give what it says. Each has a finding of its own."""

    RETIRED = auto()
    WRITE_NOT_ALLOWED = auto()
    UNKNOWN_ACCESS = auto()
    # With these two it is unknown what the grant gives: whether the target may write, and whether it gets anything.
    DISPUTED_ACCESS = auto()
    DISPUTED_SUBJECT = auto()


class Gift(NamedTuple):
    """What the target can count on."""

    path: str
    can_write: bool
    defect: Defect | None = None
    is_sensitive: bool = False

    @property
    def is_writable(self) -> bool | None:
        """None if that is unknown."""
        return None if self.defect in (Defect.DISPUTED_ACCESS, Defect.DISPUTED_SUBJECT) else self.can_write

    @property
    def access(self) -> str:
        return {True: "readwrite", False: "read", None: UNKNOWN}[self.is_writable]


def passed_through(grant: GrantFact, source_is_writable: bool | None) -> Gift:
    """What a grant gives, if the granting agent may, may not or may perhaps share the value for writing."""
    if grant.dispute is Dispute.SUBJECT:
        return Gift(grant.path, False, Defect.DISPUTED_SUBJECT)
    if grant.is_retired:
        return Gift(grant.path, False, Defect.RETIRED)
    if grant.dispute or (grant.access == "readwrite" and source_is_writable is None):
        return Gift(grant.path, False, Defect.DISPUTED_ACCESS)
    if grant.access == "readwrite":
        return Gift(grant.path, True) if source_is_writable else Gift(grant.path, False, Defect.WRITE_NOT_ALLOWED)
    return Gift(grant.path, False, None if grant.access.lower() == "read" else Defect.UNKNOWN_ACCESS)


def gift(view: View, link: Link, grant: GrantFact) -> Gift:
    """What a grant gives. One that passes a grant on gives the most that any chain of callers lets it."""
    if not grant.is_onward:
        return passed_through(grant, grant.allows_writing)._replace(is_sensitive=_is_sensitive(view, grant))
    roots = _roots(view, (link.caller, grant.path))
    chains = {is_writable for _, is_writable in roots}
    given = passed_through(grant, next((most for most in (True, None) if most in chains), False))
    return given._replace(is_sensitive=any(_is_sensitive(view, root) for root, _ in roots))


def _is_sensitive(view: View, grant: GrantFact) -> bool:
    return grant.is_sensitive or is_sensitive_in_store(view, grant.path, grant.scope)


@per_view
def _roots(view: View, held: tuple[str, str]) -> list[tuple[GrantFact, bool | None]]:
    """The grants of own memory by which an agent holds a path, each with whether it can write through that chain."""
    agent, path = held
    roots = []
    pending: list[tuple[str, bool | None]] = [(agent, True)]
    seen = set(pending)
    for holder, is_open in pending:
        for link, grant in received(view, holder).covering(path):
            by_itself = passed_through(grant, grant.is_onward or grant.allows_writing).is_writable
            lets_write = False if False in (is_open, by_itself) else is_open and by_itself
            if not grant.is_onward:
                roots.append((grant, lets_write))
            elif (link.caller, lets_write) not in seen:
                seen.add((link.caller, lets_write))
                pending.append((link.caller, lets_write))
    return roots


class Received(NamedTuple):
    """The grants that lead to one agent."""

    by_path: dict[str, list[tuple[Link, GrantFact]]]
    # The granted paths, and the objects that hold them.
    holders: set[str]

    def covering(self, path: str) -> list[tuple[Link, GrantFact]]:
        """The grants of the path, and of the objects that it is a member of."""
        return [pair for name in ancestry(path) for pair in self.by_path.get(name, ())]

    def nearest_grant(self, path: str) -> str:
        """The longest granted path that is this one or holds it; empty if there is none."""
        return next((name for name in ancestry(path) if name in self.by_path), "")

    def touches(self, path: str) -> bool:
        """The path, something in it or something around it is granted."""
        return path in self.holders or bool(self.nearest_grant(path))


@per_view
def received(view: View, agent: str) -> Received:
    by_path: dict[str, list[tuple[Link, GrantFact]]] = {}
    for link in incoming(view, agent):
        for grant in link.grants:
            by_path.setdefault(grant.path, []).append((link, grant))
    return Received(by_path, with_parents(by_path))


class GrantUse(NamedTuple):
    """What an agent does with the memory that it is granted."""

    written: frozenset[str]
    # Its model sees the grants in its prompt, and may use them without naming them.
    reasons: bool
    # It grants these on to others.
    passed_on: frozenset[str]
    is_unsure: bool

    def may_write(self, path: str) -> bool:
        named = self.written | self.passed_on
        return self.reasons or any(path in ancestry(name) or name in ancestry(path) for name in named)


@Table
def grant_uses(unit: Unit, _: Anchors) -> Iterator[tuple[str, GrantUse]]:
    if unit.owner is Owner.AGENT:
        written = frozenset(use.name for use in granted_uses(unit) if use.role is Role.WRITE)
        passed_on = frozenset(grant.path for route in routes(unit) for grant in route.grants)
        is_unsure = unit.is_opaque or any("granted_" in source.text for _, source in unit.unread())
        yield unit.name, GrantUse(written, model_has_a_say(unit), passed_on, is_unsure)


def grant_use(view: View, agent: str) -> GrantUse | None:
    """None if that cannot be told."""
    found = view.lookup(grant_uses, agent)
    return found[0] if len(found) == 1 and not found[0].is_unsure else None
