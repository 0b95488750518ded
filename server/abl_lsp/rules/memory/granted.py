"""Grants, seen from both ends: what one agent shares against what the other does with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED, Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View, per_view
from abl_lsp.rules import edits
from abl_lsp.rules.declaring import declare_new
from abl_lsp.rules.findings import (
    ERROR,
    HINT,
    WARNING,
    Code,
    Finding,
    Fix,
    FixesAcrossFiles,
    Related,
    RelatedFact,
    Severity,
)
from abl_lsp.rules.memory import grant_fixes
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.granted_values import has_no_source, reads_grant
from abl_lsp.semantics.grants import gift, grant_use, received
from abl_lsp.semantics.links import GrantFact, Link, incoming, knows_all_callers, links_to
from abl_lsp.semantics.memory import Declaration, declaration_of, memory
from abl_lsp.semantics.misspellings import is_meant_by_a_slip
from abl_lsp.semantics.routes import Grant, Route, routes
from abl_lsp.semantics.scope import Doubt, Origin, scope_of
from abl_lsp.semantics.units import is_missing
from abl_lsp.semantics.variables import granted_uses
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
    """The value is absent at run time. A member of a granted object counts as granted. An agent that no route leads
    to may be called from outside the project, so there it is a hint, and only in a project with a manifest.""",
    f"""
      MEMORY:
        persistent:
          - PATH: user.home_branch
      HANDOFF:
        - TO: Billing
    +     CONTEXT:
    +       memory_grants:
    +         - path: user.home_branch{_TARGET}
      PERSONA: "Works at {{{{granted_memory.user.home_branch}}}}"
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
    "Nothing gives a granted path a value.",
    """It has no default or INITIAL and no agent of the project writes it, so the target finds it absent. Where the
    target reads it by name, that is a warning for a session variable or an execution-tree path; an execution-tree path
    that is not read gets a hint. Memory of user or project scope may be filled from outside: it gets a hint only if it
    is read, and is declared `ACCESS: readwrite`.""",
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


class ReadOnly(NamedTuple):
    """The routes to an agent that grant a path only for reading."""

    grants: list[tuple[Link, GrantFact]]
    # No route grants it in any other way.
    is_always: bool
    routes: str
    # Shared by all the writes to the path, so that it is worked out once.
    fixes: FixesAcrossFiles


@project_rule()
def granted_memory_is_granted(unit: Unit, view: View) -> Iterator[Finding]:
    uses = [use for use in granted_uses(unit) if use.name not in ("", "execution_tree")]
    if not uses or not knows_all_callers(view, unit.name):
        return
    if not incoming(view, unit.name):
        if view.is_marked:
            yield from _without_callers(unit, view, uses)
        return
    granted = received(view, unit.name)
    ungranted = [use for use in uses if not granted.touches(use.name)]
    names = islice(dict.fromkeys(use.name for use in ungranted), MOST_GUESSES)
    guesses = {name: nearest(name, granted.by_path) for name in names}
    callers = series(dict.fromkeys(link.caller for link in incoming(view, unit.name)), "or", 4)
    for use in ungranted:
        guess = guesses.get(use.name)
        message = f"{quote(use.name)} is not granted to {unit.name} by {callers}.{did_you_mean(guess)}"
        fixes = partial(_ungranted_fixes, unit, use, guess, incoming(view, unit.name))
        yield UNGRANTED_MEMORY.at(use.place, message, FixesAcrossFiles(fixes))


def _without_callers(unit: Unit, view: View, uses: list[Occurrence]) -> Iterator[Finding]:
    """One for each path, at its first use."""
    first_uses = {use.name: use for use in reversed(uses) if not use.node.enclosing(Tag.GRANT)}
    # A route to an agent that does not exist may be meant for this one, and has a finding of its own.
    astray = [received(view, target) for target in view.keys(links_to) if is_missing(view, target)]
    for name, use in first_uses.items():
        if any(granted.touches(name) for granted in astray):
            continue
        message = f"No caller grants {quote(name)}: no route in this project leads to {unit.name}."
        yield UNGRANTED_MEMORY.at(use.place, message, severity=HINT)


@project_rule()
def writes_are_granted(unit: Unit, view: View) -> Iterator[Finding]:
    for use in granted_uses(unit):
        if use.role is not Role.WRITE:
            continue
        grants, is_always, names, fixes = read_only(
            view, (unit.name, received(view, unit.name).nearest_grant(use.name))
        )
        if grants:
            verdict = "so this write fails" if is_always else "so this write fails when the agent is reached that way"
            yield WRITE_TO_READ_ONLY.at(
                use.place,
                f"{quote(use.name)} is granted read-only by {names}, {verdict}.",
                fixes,
                severity=ERROR if is_always else WARNING,
                related_facts=[
                    RelatedFact(grant.anchor, f"Granted read by {link.caller}.") for link, grant in grants[:8]
                ],
            )


@per_view
def read_only(view: View, held: tuple[str, str]) -> ReadOnly:
    agent, path = held
    covering = received(view, agent).covering(path)
    gifts = [(link, gift(view, link, grant)) for link, grant in covering]
    # A grant with a defect has the finding itself, and what it gives once that is mended is open.
    may_write = {link.anchor for link, given in gifts if given.can_write or given.defect or link.is_unsure}
    grants = [(link, grant) for link, grant in covering if link.anchor not in may_write]
    names = series(dict.fromkeys(f"{link.caller}'s {link.kind}" for link, _ in grants), "and", 4)
    fixes = FixesAcrossFiles(cache(lambda trees: list(_widen(grants, trees))))
    return ReadOnly(grants, not may_write and knows_all_callers(view, agent), names, fixes)


def _widen(grants: list[tuple[Link, GrantFact]], trees: Trees) -> Iterator[Fix]:
    allowed = [(link, trees.source(grant.anchor)) for link, grant in grants if grant.allows_writing]
    names = series(dict.fromkeys(link.caller for link, _ in allowed), "and", 3)
    yield Fix(f"Grant readwrite in {names}", [edit for _, grant in allowed for edit in _set_access(grant, "readwrite")])


def _set_access(grant: Grant, access: str) -> list[Edit]:
    if written := grant.node.child("access"):
        return [edits.replace(written.value_place, access) if written.value else edits.set_value(written, access)]
    return [] if grant.is_bare else edits.append_element(grant.node, f"access: {access}")


def _ungranted_fixes(
    unit: Unit, use: Occurrence, guess: str | None, links: Sequence[Link], trees: Trees
) -> Iterator[Fix]:
    yield from change_to(use.place, guess and use.prefix + guess)()
    is_written = any(other.role is Role.WRITE and other.name == use.name for other in granted_uses(unit))
    for link in links[:8]:
        if route := trees.source(link.anchor).route:
            has_twin = sum(other.caller == link.caller for other in links) > 1
            yield from grant_on(trees.unit(link.anchor), route, use.name, is_written=is_written, has_twin=has_twin)


def grant_on(caller: Unit, route: Route, name: str, *, is_written: bool, has_twin: bool) -> Iterator[Fix]:
    declared = declaration_of(caller, name)
    if declared and is_written and not declared.allows_write_grant:
        return
    path, access = declared.path if declared else name, "readwrite" if is_written else "read"
    grant = grant_fixes.add_to_route(route, f"- path: {path}\n  access: {access}")
    declaration = [] if declared else declare_new(caller, path, in_tree=is_written)
    notes = {f"line {route.node.line + 1}": has_twin, access: is_written, "declaring it there": not declared}
    remark = ", ".join(note for note, applies in notes.items() if applies)
    if grant and (declared or declaration):
        yield Fix(f"Grant it from {caller.name}" + (f" ({remark})" if remark else ""), grant + declaration)


@derived
def _bare_uses(unit: Unit) -> dict[str, list[Occurrence]]:
    found: dict[str, list[Occurrence]] = {}
    for use in unit.occurrences(Kind.VARIABLE):
        if not use.prefix:
            found.setdefault(use.name, []).append(use)
    return found


@project_rule()
def granted_paths_have_their_prefix(unit: Unit, view: View) -> Iterator[Finding]:
    granted = received(view, unit.name)
    if not granted.by_path:
        return
    for name, uses in _bare_uses(unit).items():
        path = granted.nearest_grant(name) if name.partition(".")[0] in granted.holders else ""
        if not path or not _lacks_its_prefix(view, unit, name, granted.by_path[path]):
            continue
        link, _ = granted.by_path[path][0]
        message = f"{quote(path)} is granted by {link.caller}, and arrives as {quote(GRANTED + path)}."
        for use in uses:
            if not use.node.enclosing(Tag.GRANT):
                yield MISSING_PREFIX.at(use.place, message, change_to(use.place, GRANTED + name))


def _lacks_its_prefix(view: View, unit: Unit, name: str, grants: list[tuple[Link, GrantFact]]) -> bool:
    variables, doubt = scope_of(view, unit).lookup(name)
    if not variables:
        return doubt is Doubt.LACKS_PREFIX
    # SET makes a variable of the agent's own. On a dotted path that was granted for writing, that is the slip itself.
    is_only_assigned = all(variable.origin is Origin.ASSIGNMENT for variable in variables)
    is_writable = all(gift(view, link, grant).can_write and "." in grant.path for link, grant in grants)
    return is_only_assigned and is_writable and knows_all_callers(view, unit.name)


@project_rule()
def write_grants_are_of_use(unit: Unit, view: View) -> Iterator[Finding]:
    for route, grant, declared in _declared_grants(unit):
        access = grant.node.child("access")
        if access and grant.asks_to_write and declared.allows_write_grant and not _may_write(view, route, grant):
            message = f"{route.target} never writes {quote(grant.path)} and has no reasoning step, so read would do."
            yield UNUSED_WRITE_GRANT.at(access.value_place, message, change_to(access.value_place, "read"))


def _may_write(view: View, route: Route, grant: Grant) -> bool:
    use = None if route.is_remote else grant_use(view, route.target)
    return use is None or use.may_write(grant.path)


@project_rule()
def grants_have_values(unit: Unit, view: View) -> Iterator[Finding]:
    grants = _declared_grants(unit)
    empty = [(route, grant, declared) for route, grant, declared in grants if has_no_source(unit, view, declared)]
    left_to_targets = {
        grant.path for route, grant, _ in empty if grant.asks_to_write and _may_write(view, route, grant)
    }
    for route, grant, declared in empty:
        is_read = route.is_local and reads_grant(view, route.target, grant.path)
        severity = _gravity_of_absence(declared, is_read=is_read)
        if severity is None or grant.path in left_to_targets:
            continue
        if is_meant_by_a_slip(view, unit, declared.path, Role.WRITE):
            continue
        start = "default" if declared.is_persistent else "INITIAL"
        outcome = f"{route.target} reads it in vain" if is_read else "it is absent"
        yield GRANTED_WITHOUT_VALUE.at(
            grant.place,
            f"{quote(grant.path)} has no {start} and nothing in the project writes it, so {outcome}.",
            severity=severity,
            related=[Related(declared.place, "Declared here.")],
        )


def _gravity_of_absence(declared: Declaration, *, is_read: bool) -> Severity | None:
    if declared.scope == "execution_tree":
        return WARNING if is_read else HINT
    if declared.scope == "session":
        return WARNING if is_read else None
    # The stores of a user and of the project can be filled from outside. Writing out the right to write says otherwise.
    return HINT if is_read and declared.node.child("ACCESS") and declared.access == "readwrite" else None


@derived
def _declared_grants(unit: Unit) -> list[tuple[Route, Grant, Declaration]]:
    """Retired lists too: a warning that appeared only after their rewriting would hold that fix back."""
    return [
        (route, grant, declared)
        for route in routes(unit)
        for held in route.grant_lists
        if held.standing != "misplaced"
        for grant in held.grants
        if (declared := memory(unit).get(grant.path)) and not grant.is_onward
    ]
