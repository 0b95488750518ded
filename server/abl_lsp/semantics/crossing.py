"""What crosses a transfer, out and back: the one answer behind previews, route tests, leak traces and reviews.

It models the vendor's documentation. Where the pages conflict or are silent, a value has a doubt: a preview then calls
it unknown, and a trace of leaks takes it as a way that may exist. `runtime/transfer.py` adds the values.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from abl_lsp.document.entry import GRANTED, ancestry
from abl_lsp.index.facts import Anchor
from abl_lsp.index.view import View
from abl_lsp.schema.builtins import SESSION_ROOTS, UNASKED_NAMES
from abl_lsp.semantics.grants import Defect, Gift, gift
from abl_lsp.semantics.links import GrantFact, Link, ReturnedFact, SentFact
from abl_lsp.semantics.memory import declared_paths
from abl_lsp.semantics.payload import Way
from abl_lsp.semantics.routes import TransferKind
from abl_lsp.semantics.scope import Origin, variables_by_agent
from abl_lsp.semantics.terms import variable_name

SUMMARY_NAME = "_handoff_summary"
LOCAL_RESULT_UNSTATED = "only the page on remote agents says what `result` holds in ON_RETURN"

_COPY_CONFLICT = "the guide on passing fields copies it to the target, and the guide on grants says that it stays"
_DELEGATE_CONFLICT = "the pages disagree on whether a delegate gets anything but its INPUT and its grants"
_MEMORY_CONFLICT = "the pages disagree on whether persistent memory reaches an agent without a grant"
_NO_MAP_CONFLICT = "the pages disagree on whether gathered values come back without a map"
_REMOTE_DELEGATE = "the reference allows a remote delegate, and the guide says that it is never found"
_USER_PATH_UNSTATED = "no page says whether a persistent path travels with the name that holds it"
_UNREAD = "a line of the route could not be read"
_GRANT_DOUBTS = {
    Defect.RETIRED: "`grant_memory` does not compile (E322)",
    Defect.DISPUTED_SUBJECT: "the route says two different things",
}


class Carried(NamedTuple):
    """One value that crosses."""

    way: Way
    # What the receiving side reads it as.
    name: str
    # The variables of the giving side that it is made from.
    reads: tuple[str, ...]
    # Its line, or the route if it has none.
    anchor: Anchor[Any]
    # The expression or template, as written.
    source: str = ""
    # Why it is unknown whether it crosses. Empty if it does.
    doubt: str = ""
    # The pages only imply that it crosses.
    is_assumed: bool = False


class Granted(NamedTuple):
    carried: Carried
    grant: GrantFact
    gift: Gift


class Crossing:
    """`outward` and `back` list what the route names. `unnamed_outward` and `unnamed_back` judge other names."""

    def __init__(self, view: View, link: Link) -> None:
        self._view = view
        self.link = link
        self.is_delegation = link.kind is TransferKind.DELEGATE
        # Why nothing of it is certain. Empty if there is no such reason.
        self.doubt = _UNREAD if link.is_unsure else _REMOTE_DELEGATE if self.is_delegation and link.is_remote else ""
        self.granted = [self._granted(grant) for grant in link.grants]
        # Of two with one name, the later wins.
        self.outward = list(self._outward())
        self.back = list(self._back()) if link.returns is not False else []

    def _outward(self) -> Iterator[Carried]:
        link = self.link
        automatic = _DELEGATE_CONFLICT if self.is_delegation else ""
        yield Carried(Way.CALLER_NAME, "handoff_from", (), link.anchor, doubt=automatic)
        for name in (*UNASKED_NAMES, "intent") if link.is_remote else UNASKED_NAMES:
            yield Carried(Way.UNASKED, name, (name,), link.anchor, name, automatic)
        sent = (fact for fact in link.sent if not fact.is_dropped)
        yield from map(_sent, sorted(sent, key=lambda fact: fact.way is Way.SET))
        if link.summary is not None and link.summary_anchor is not None:
            doubt = "a delegate's instruction is the message, or a model's words" if self.is_delegation else ""
            yield Carried(Way.SUMMARY, SUMMARY_NAME, link.summary_reads, link.summary_anchor, link.summary, doubt)
        yield from (granted.carried for granted in self.granted)

    def _granted(self, grant: GrantFact) -> Granted:
        given = gift(self._view, self.link, grant)
        source = GRANTED + grant.path if grant.is_onward else grant.path
        if given.defect in _GRANT_DOUBTS:
            doubt = _GRANT_DOUBTS[given.defect]
        elif grant.is_onward:
            doubt = "no page says whether a grant can be passed on"
        else:
            doubt = "" if grant.scope else "the path is not declared, so the route does not compile"
        return Granted(Carried(Way.GRANT, GRANTED + grant.path, (source,), grant.anchor, source, doubt), grant, given)

    def _back(self) -> Iterator[Carried]:
        link = self.link
        for carried, _, given in self.granted:
            if given.is_writable is not False:
                doubt = carried.doubt or self._write_doubt(given)
                yield Carried(Way.WRITE, carried.source, (carried.name,), carried.anchor, carried.name, doubt, True)
        if link.result_holder:
            # It holds the reply and the returned fields, and no variable by name.
            yield Carried(Way.RESULT, link.result_holder, (), link.anchor)
        yield from map(self._returned, link.returned)

    def _write_doubt(self, given: Gift) -> str:
        if self.link.is_remote:
            return "no page says whether a remote agent can write through a grant"
        return "" if given.is_writable else "the grant's access is written in two different ways"

    def _returned(self, pair: ReturnedFact) -> Carried:
        way = Way.RETURNS if self.is_delegation else Way.MAP
        doubt = "it applies only when the action that it stands under starts the transfer" if pair.is_of_action else ""
        return Carried(way, pair.variable, (pair.field,), pair.anchor, pair.field, doubt)

    def unnamed_outward(self, path: str) -> Carried | None:
        """How a variable of the caller reaches the target under its own name, though the route does not name it."""
        link, root = self.link, path.partition(".")[0]
        scope = _scope(self._view, link.caller, path)
        if unasked := next((found for found in self.outward if found.way is Way.UNASKED and found.name == root), None):
            doubt = unasked.doubt if scope in ("", "session") else _USER_PATH_UNSTATED
            return Carried(Way.UNASKED, path, (path,), link.anchor, path, doubt)
        if link.is_remote:
            return None
        if root in SESSION_ROOTS:
            return Carried(Way.COPY, path, (path,), link.anchor, path, is_assumed=True)
        if root.startswith("_") or (not scope and _is_gathered(self._view, link.caller, root)):
            return None
        if scope not in ("", "session") or path.startswith(GRANTED):
            doubt = _MEMORY_CONFLICT
        else:
            doubt = _DELEGATE_CONFLICT if self.is_delegation else _COPY_CONFLICT
        return Carried(Way.COPY, path, (path,), link.anchor, path, doubt)

    def unnamed_back(self, path: str) -> Carried | None:
        """How a variable of the target reaches the caller under its own name, though no map names it."""
        link = self.link
        if link.returns is False or link.is_remote:
            return None
        if _scope(self._view, link.target, path) == "execution_tree":
            return Carried(Way.TREE, path, (path,), link.anchor, path)
        has_map = self.is_delegation or any(not pair.is_of_action for pair in link.returned)
        if not has_map and _is_gathered(self._view, link.target, path.partition(".")[0]):
            return Carried(Way.GATHERED, path, (path,), link.anchor, path, _NO_MAP_CONFLICT)
        return None

    def in_result(self, path: str) -> Carried | None:
        """How ON_RETURN of a local handoff may read a variable of the target, as `result.<path>`."""
        if self.link.returns is False or self.link.is_remote or self.is_delegation:
            return None
        return Carried(Way.RESULT, f"result.{path}", (path,), self.link.anchor, path, LOCAL_RESULT_UNSTATED)

    def all_unnamed_back(self) -> Iterator[Carried]:
        """For each of the target's own variables that may come back so."""
        names = (name for own in self._view.lookup(variables_by_agent, self.link.target) for name in sorted(own.names))
        return filter(None, map(self.unnamed_back, names))


def _sent(fact: SentFact) -> Carried:
    is_formula = fact.way is Way.INPUT and fact.reads != (variable_name(fact.source),)
    doubt = "the pages disagree on whether INPUT takes more than a plain path" if is_formula else ""
    return Carried(fact.way, fact.name, fact.reads, fact.anchor, fact.source, doubt)


def _scope(view: View, agent: str, path: str) -> str:
    """That of the agent's declaration of the path, or of an object that holds it. Empty if there is none."""
    facts = (fact for name in ancestry(path) for fact in view.lookup(declared_paths, name))
    return next((fact.scope for fact in facts if fact.agent == agent), "")


def _is_gathered(view: View, agent: str, name: str) -> bool:
    declared = (variable for own in view.lookup(variables_by_agent, agent) for variable in own.declared)
    return any(variable.name == name and variable.origin is Origin.FIELD for variable in declared)
