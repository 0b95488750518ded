"""Grants, seen from both ends: what one agent shares against what the other does with it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from abl_lsp.document.entry import GRANTED, Occurrence, ancestry, with_parents
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.project import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, HINT, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.memory import grant_fixes
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.memory import declaration_of, memory
from abl_lsp.semantics.routes import Grant, Route, routes
from abl_lsp.semantics.tables import GrantFact, RouteFact
from abl_lsp.semantics.variables import granted_uses, is_unsure, own_variables, writes
from abl_lsp.spelling import nearest
from abl_lsp.text import Edit

_CALLER = """
      MEMORY:
        persistent:
          - PATH: workflow.ticket
            SCOPE: execution_tree
            DEFAULT: "none"
      HANDOFF:
        - TO: Billing
          CONTEXT:
            memory_grants:
              - path: workflow.ticket"""
_TARGET = """
      # file: agents/billing.agent.abl
      AGENT: Billing
      GOAL: "Settle bills\""""

WRITE_TO_READ_ONLY = Code(
    "write-to-read-only-grant",
    ERROR,
    "An agent writes memory that it was granted only to read.",
    """This compiles, and the write is refused at run time. It is an error if every route that grants the path grants it
    `read`, and a warning if only some do.""",
    f"""{_CALLER}
    +           access: readwrite{_TARGET}
      HOOKS:
        after_agent:
          SET: granted_memory.workflow.ticket = "settled"
    """,
)
UNGRANTED_MEMORY = Code(
    "ungranted-memory",
    WARNING,
    "No route to this agent grants the path.",
    """The value is absent at run time. A member of a granted object counts as granted, and a path that only some routes
    grant is fine. An agent with no known caller is not checked.""",
    f"""{_CALLER}{_TARGET}
    - PERSONA: "Works on {{{{granted_memory.workflow.tiket}}}}"
    + PERSONA: "Works on {{{{granted_memory.workflow.ticket}}}}"
    """,
)
MISSING_PREFIX = Code(
    "missing-granted-prefix",
    WARNING,
    "A granted path is used without `granted_memory.`.",
    "A grant arrives under that prefix. The bare name is another variable, which this agent has from nowhere.",
    f"""{_CALLER}{_TARGET}
    - PERSONA: "Works on {{{{workflow.ticket}}}}"
    + PERSONA: "Works on {{{{granted_memory.workflow.ticket}}}}"
    """,
)
GRANTED_WITHOUT_VALUE = Code(
    "granted-without-value",
    HINT,
    "Nothing gives a granted execution-tree path a value.",
    "It has no default and no agent of the project writes it, so the target finds it absent.",
    _CALLER.replace("        DEFAULT", "+       DEFAULT"),
)
UNUSED_WRITE_GRANT = Code(
    "unused-write-grant",
    HINT,
    "`readwrite` is granted to an agent that cannot write the path.",
    """The target is scripted from end to end and never assigns it, so `read` would do. An agent that reasons sees its
    grants in its prompt and may write them without naming them, so its grants are never called unused.""",
    f"""{_CALLER}
    -           access: readwrite{_TARGET}
      FLOW:
        confirm:
          REASONING: false
          RESPOND: "Ticket {{{{granted_memory.workflow.ticket}}}} is settled."
          THEN: COMPLETE
    """,
)

Incoming = dict[str, list[tuple[RouteFact, GrantFact]]]


def incoming_grants(view: View, agent: str) -> Incoming:
    found: Incoming = {}
    for route in view.incoming(agent):
        for grant in route.grants:
            found.setdefault(grant.path, []).append((route, grant))
    return found


def _route_name(route: RouteFact) -> str:
    return f"{route.caller}'s {route.kind}"


@project_rule()
def granted_memory_is_granted(unit: Unit, view: View) -> Iterator[Finding]:
    uses = [use for use in granted_uses(unit) if use.name not in ("", "execution_tree")]
    callers = view.incoming(unit.name) if uses else []
    if not callers:
        return
    is_certain = not view.has_unreadable_file and not any(route.is_unsure for route in callers)
    granted = incoming_grants(view, unit.name)
    holders = with_parents(granted)
    guesses = {
        name: nearest(name, granted) for name in islice({use.name: 0 for use in uses if use.name not in holders}, 50)
    }
    for use in uses:
        covering = [pair for path in ancestry(use.name) for pair in granted.get(path, ())]
        if use.role is Role.WRITE and covering:
            yield from _write_findings(use, covering, is_certain)
        elif not covering and use.name not in holders and is_certain:
            guess = guesses.get(use.name)
            names = series(dict.fromkeys(route.caller for route in callers), "or", 4)
            message = f"{quote(use.name)} is not granted to {unit.name} by {names}.{did_you_mean(guess)}"
            yield UNGRANTED_MEMORY.at(use.place, message, partial(_ungranted_fixes, unit, use, guess, callers))


def _write_findings(
    use: Occurrence, covering: list[tuple[RouteFact, GrantFact]], is_certain: bool
) -> Iterator[Finding]:
    may_write = {id(route) for route, grant in covering if grant.access != "read" or grant.is_retired}
    read_only = [(route, grant) for route, grant in covering if id(route) not in may_write and not route.is_unsure]
    if not read_only:
        return
    names = series(dict.fromkeys(_route_name(route) for route, _ in read_only), "and", 4)
    is_always = len(read_only) == len(covering) and is_certain
    verdict = "so this write fails" if is_always else "so this write fails when the agent is reached that way"
    yield WRITE_TO_READ_ONLY.at(
        use.place,
        f"{quote(use.name)} is granted read-only by {names}, {verdict}.",
        partial(_widen, read_only),
        severity=ERROR if is_always else WARNING,
        related=[Related(grant.origin.source.place, f"Granted read by {route.caller}.") for route, grant in read_only],
    )


def _widen(read_only: list[tuple[RouteFact, GrantFact]]) -> Iterator[Fix]:
    allowed = [(route, grant.origin.source) for route, grant in read_only if grant.may_be_writable]
    names = series(dict.fromkeys(route.caller for route, _ in allowed), "and", 3)
    yield Fix(f"Grant readwrite in {names}", [edit for _, grant in allowed for edit in _set_access(grant, "readwrite")])


def _set_access(grant: Grant, access: str) -> list[Edit]:
    if written := grant.node.child("access"):
        return [edits.replace(written.value_place, access) if written.value else edits.set_value(written, access)]
    return [] if grant.is_bare else edits.append_element(grant.node, f"access: {access}")


def _ungranted_fixes(unit: Unit, use: Occurrence, guess: str | None, callers: list[RouteFact]) -> Iterator[Fix]:
    yield from change_to(use.place, guess and use.prefix + guess)()
    is_written = any(other.role is Role.WRITE and other.name == use.name for other in granted_uses(unit))
    access = "readwrite" if is_written else "read"
    for fact in callers[:8]:
        caller, route = fact.origin.unit, fact.origin.source
        declared = declaration_of(caller, use.name)
        if declared and is_written and not declared.allows_write_grant:
            continue
        path = declared.path if declared else use.name
        grant = grant_fixes.add_to_route(route, f"- path: {path}\n  access: {access}")
        declaration = [] if declared else grant_fixes.declare_new(caller, path, in_tree=is_written)
        twins = sum(other.caller == fact.caller for other in callers) > 1
        notes = (
            [f"line {route.node.line + 1}"] * twins + [access] * is_written + ["declaring it there"] * (not declared)
        )
        if grant and (declared or declaration):
            yield Fix(f"Grant it from {fact.caller}" + f" ({', '.join(notes)})" * bool(notes), grant + declaration)


@derived
def _bare_uses(unit: Unit) -> dict[str, list[Occurrence]]:
    found: dict[str, list[Occurrence]] = {}
    for use in unit.occurrences(Kind.VARIABLE):
        if not use.prefix:
            found.setdefault(use.name, []).append(use)
    return found


@project_rule()
def granted_paths_have_their_prefix(unit: Unit, view: View) -> Iterator[Finding]:
    granted = incoming_grants(view, unit.name)
    if not granted or any(route.is_unsure for route in view.incoming(unit.name)):
        return
    passed = {name for route in view.incoming(unit.name) for name in route.passed}
    roots = {path.partition(".")[0] for path in granted}
    for name, uses in _bare_uses(unit).items():
        path = next((path for path in ancestry(name) if path in granted), "") if name.partition(".")[0] in roots else ""
        if not path or not passed.isdisjoint(ancestry(name)) or _is_own(unit, name, granted[path]):
            continue
        for use in uses:
            if not use.node.enclosing(Tag.GRANT):
                message = (
                    f"{quote(path)} is granted by {granted[path][0][0].caller}, and arrives as {quote(GRANTED + path)}."
                )
                yield MISSING_PREFIX.at(use.place, message, change_to(use.place, GRANTED + name))


def _is_own(unit: Unit, name: str, grants: list[tuple[RouteFact, GrantFact]]) -> bool:
    names = ancestry(name)
    if own_variables(unit).isdisjoint(names):
        return is_unsure(unit, name, "MEMORY", "GATHER")
    # SET makes a variable of the agent's own. On a dotted path that was granted for writing, that is the slip itself.
    is_writable = all(grant.access == "readwrite" and "." in grant.path for _, grant in grants)
    return (
        not is_writable or declaration_of(unit, name) is not None or not any(use.name in names for use in writes(unit))
    )


@project_rule()
def grants_are_of_use(unit: Unit, view: View) -> Iterator[Finding]:
    tree_grants = [
        (route, grant)
        for route in routes(unit)
        for grant in route.grants
        if (declared := memory(unit).get(grant.path)) and declared.scope == "execution_tree" and not grant.is_onward
    ]
    may_be_written = set()
    for route, grant in tree_grants:
        if grant.access == "readwrite" and _can_write(view, route, grant):
            may_be_written.add(grant.path)
        elif (
            (access := grant.node.child("access"))
            and grant.access == "readwrite"
            and memory(unit)[grant.path].allows_write_grant
        ):
            message = f"{route.target} never writes {quote(grant.path)} and has no reasoning step, so read would do."
            yield UNUSED_WRITE_GRANT.at(access.value_place, message, change_to(access.value_place, "read"))
    for _, grant in tree_grants:
        if grant.path in may_be_written or any(view.has("writer", path) for path in ancestry(grant.path)):
            continue
        if not view.has("opaque") and not is_unsure(unit, grant.path):
            message = f"{quote(grant.path)} has no default and nothing in the project writes it, so it is absent."
            related = [Related(memory(unit)[grant.path].place, "Declared here.")]
            yield GRANTED_WITHOUT_VALUE.at(grant.place, message, related=related)


def _can_write(view: View, route: Route, grant: Grant) -> bool:
    use = None if route.is_remote else view.grant_use(route.target)
    if use is None or use.reasons:
        return True
    return any(grant.path in ancestry(name) or name in ancestry(grant.path) for name in use.written | use.passed_on)
