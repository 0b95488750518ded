"""Memory grants, as far as the granting agent's own file decides them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from abl_lsp.document.entry import TREE
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules.common_codes import INVALID_VALUE
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, FixesAcrossFiles, Related, RelatedFact
from abl_lsp.rules.memory import grant_fixes
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import did_you_mean, quote
from abl_lsp.semantics.certainty import may_name
from abl_lsp.semantics.fields import fields
from abl_lsp.semantics.memory import Declaration, declaration_of, declarers, members_by_parent, memory
from abl_lsp.semantics.routes import Grant, GrantList, Route, routes
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

INVALID_GRANT = Code(
    "INVALID_HANDOFF_MEMORY_GRANT",
    ERROR,
    "A grant names a path that the granting agent does not declare.",
    """An agent can share only what its own MEMORY declares, on a handoff or a delegation alike. A declaration in
    another agent does not count, and a gathered field travels by PASS. Where the documentation is silent this is a
    warning: for a parent or child of a declared path, and for granting `granted_memory.x` onward.""",
    """
      MEMORY:
        persistent:
          - PATH: user.home_branch
      HANDOFF:
        - TO: Billing
          CONTEXT:
            memory_grants:
    -         - path: user.branch
    +         - path: user.home_branch
    """,
)
INVALID_ACCESS = Code(
    "INVALID_HANDOFF_MEMORY_GRANT_ACCESS",
    ERROR,
    "A `readwrite` grant is on memory that cannot be shared for writing.",
    """Only memory with `SCOPE: execution_tree` and `ACCESS: readwrite` can be granted `readwrite`. The default scope is
    `user`. For a `workflow.` path with no SCOPE the documentation disagrees with itself, so that is a warning.""",
    """
      MEMORY:
        persistent:
          - PATH: user.home_branch
      HANDOFF:
        - TO: Billing
          CONTEXT:
            memory_grants:
              - path: user.home_branch
    -           access: readwrite
    +           access: read
    """,
)
E322 = Code(
    "E322",
    ERROR,
    "`grant_memory` is retired.",
    """Its successor is a list of `- path:` items: `memory_grants` inside a handoff's CONTEXT, or `MEMORY_GRANTS` on a
    delegate entry. The fix grants `read`. Where the target writes one of the paths it is left out of fix-all, since
    that write would compile and then fail.""",
    """
      MEMORY:
        persistent:
          - PATH: user.home_branch
      HANDOFF:
        - TO: Billing
          CONTEXT:
    -       grant_memory: [user.home_branch]
    +       memory_grants:
    +         - path: user.home_branch
    +           access: read
    """,
)
UNDECLARED_TREE_MEMORY = Code(
    "undeclared-tree-memory",
    WARNING,
    "An `execution_tree.` grant matches no execution-tree declaration.",
    "The compiler accepts any path behind this prefix, so a slip in it goes unnoticed and the target gets nothing.",
    """
      MEMORY:
        persistent:
          - PATH: workflow.ticket
            SCOPE: execution_tree
            DEFAULT: "none"
      HANDOFF:
        - TO: Billing
          CONTEXT:
            memory_grants:
    -         - path: execution_tree.workflow.tiket
    +         - path: execution_tree.workflow.ticket
    """,
)
MISPLACED_GRANTS = Code(
    "misplaced-memory-grants",
    WARNING,
    "Grants stand where the platform does not read them.",
    """A handoff reads lower-case `memory_grants` inside CONTEXT. A delegate reads `MEMORY_GRANTS` directly on the
    entry. Anywhere else the list compiles and shares nothing.""",
    """
      MEMORY:
        persistent:
          - PATH: user.home_branch
      HANDOFF:
        - TO: Billing
          CONTEXT:
    -       MEMORY_GRANTS:
    +       memory_grants:
              - path: user.home_branch
    """,
)
DUPLICATE_GRANT = Code(
    "duplicate-grant",
    WARNING,
    "One list grants a path twice.",
    "`execution_tree.x` and `x` are one path. Which of two grants wins is not documented.",
    """
      MEMORY:
        persistent:
          - PATH: user.home_branch
      HANDOFF:
        - TO: Billing
          CONTEXT:
            memory_grants:
              - path: user.home_branch
    -         - path: user.home_branch
    """,
)


@project_rule(needs_whole_project=False, reads_yaml=True)
def grants_are_valid(unit: Unit, view: View) -> Iterator[Finding]:
    for route in routes(unit):
        for held in route.grant_lists:
            yield from _list_findings(unit, view, route, held)
            for grant in held.grants:
                for finding in _grant_findings(unit, view, route, held, grant):
                    # The compiler never looks at a misplaced list.
                    yield finding._replace(severity=WARNING) if held.standing == "misplaced" else finding


def _list_findings(unit: Unit, view: View, route: Route, held: GrantList) -> Iterator[Finding]:
    # One fix serves all the findings of a list, so it is worked out once.
    rewrite = cache(lambda: list(grant_fixes.rewrite_list(unit, view, route, held)))
    home = "MEMORY_GRANTS on the entry itself" if route.is_delegation else "memory_grants inside CONTEXT"
    key = held.node.key_place
    if held.standing == "retired":
        yield E322.at(key, f"{quote(held.node.key)} is retired. Write {home}, with a `- path:` item for each.", rewrite)
    elif held.standing == "misplaced":
        yield MISPLACED_GRANTS.at(key, f"These grants share nothing: a {route.kind} reads {home}.", rewrite)
    first_by_path: dict[str, Grant] = {}
    for grant in held.grants:
        if grant.is_bare and held.standing == "live":
            yield INVALID_VALUE.at(grant.place, "A grant is a `- path:` item, not a bare string.", rewrite)
        first = first_by_path.setdefault(grant.written.removeprefix(TREE), grant)
        if first is not grant and grant.path:
            yield DUPLICATE_GRANT.at(
                grant.place,
                f"{quote(grant.path)} is already granted in this list.",
                partial(grant_fixes.remove_duplicate, first, grant),
                related=[Related(first.place, "First granted here.")],
            )


def _grant_findings(unit: Unit, view: View, route: Route, held: GrantList, grant: Grant) -> Iterator[Finding]:
    declared = memory(unit).get(grant.path)
    if not grant.written:
        yield INVALID_GRANT.at(grant.place, f"This grant has no path. Name one from {_owner(unit)} MEMORY.")
    elif grant.is_onward:
        message = f"Granting {quote(grant.written)} onward is not documented: a grant names the agent's own MEMORY."
        yield INVALID_GRANT.at(grant.place, message, severity=WARNING)
    elif (declared.is_disputed or grant.has_two_accesses) if declared else may_name(unit, grant.path, "MEMORY"):
        return
    elif grant.has_tree_prefix and (declared is None or declared.scope != "execution_tree"):
        yield _undeclared_in_tree(unit, view, held, grant, declared)
    elif declared is None:
        yield _undeclared(unit, view, route, held, grant)
    elif grant.asks_to_write and not declared.allows_write_grant:
        yield _not_writable(unit, grant, declared)


def _owner(unit: Unit) -> str:
    return f"{unit.name[:100]}'s" if unit.name else "this agent's"


@derived
def _worth_a_guess(unit: Unit) -> set[Node]:
    """Guessing is the costly part, and an agent with more undeclared grants than this has some other problem."""
    grants = (grant for route in routes(unit) for held in route.grant_lists for grant in held.grants)
    return set(islice((grant.node for grant in grants if grant.path not in memory(unit)), 50))


def _guess(unit: Unit, held: GrantList, grant: Grant, paths: Iterator[str]) -> str | None:
    if grant.node not in _worth_a_guess(unit):
        return None
    listed = {other.path for other in held.grants[:100]}
    return nearest(grant.path, (path for path in paths if path not in listed))


def _undeclared_in_tree(unit: Unit, view: View, held: GrantList, grant: Grant, declared: Declaration | None) -> Finding:
    if declared is not None:
        message = (
            f"{quote(grant.path)} has {declared.scope} scope, so it is not in the execution tree. Drop the prefix."
        )
        fixes = partial(grant_fixes.change_path, unit, grant, grant.path)
        return UNDECLARED_TREE_MEMORY.at(
            grant.place, message, fixes, related=[Related(declared.place, "Declared here.")]
        )
    near = _guess(unit, held, grant, (path for path, other in memory(unit).items() if other.scope == "execution_tree"))
    guess = near and TREE + near
    message = f"{quote(grant.path)} is not execution-tree memory of {_owner(unit)}, so the target may get nothing."
    declare = partial(grant_fixes.for_undeclared, unit, view, grant, guess)
    return UNDECLARED_TREE_MEMORY.at(grant.place, message + did_you_mean(guess), FixesAcrossFiles(declare))


def _undeclared(unit: Unit, view: View, route: Route, held: GrantList, grant: Grant) -> Finding:
    message = f"{quote(grant.path)} is not declared in {_owner(unit)} MEMORY."
    if relative := declaration_of(unit, grant.path) or next(iter(members_by_parent(unit).get(grant.path, ())), None):
        kin = "member" if len(relative.path) < len(grant.path) else "parent"
        is_listed = any(other.path == relative.path for other in held.grants[:100])
        return INVALID_GRANT.at(
            grant.place,
            f"{message} {quote(relative.path)} is, but granting its {kin} is not documented.",
            FixesAcrossFiles(
                partial(grant_fixes.for_undeclared, unit, view, grant, None if is_listed else relative.path)
            ),
            severity=WARNING,
            related=[Related(relative.place, "Declared here.")],
        )
    guess = _guess(unit, held, grant, iter(memory(unit)))
    fixes = partial(grant_fixes.for_undeclared, unit, view, grant, guess)
    if field := fields(unit).get(grant.path):
        carrier = "PASS (also written INPUT)" if route.is_delegation else "PASS"
        return INVALID_GRANT.at(
            grant.place,
            f"{message} It is a GATHER field: send it with {carrier}.",
            FixesAcrossFiles(
                lambda trees: [
                    *grant_fixes.pass_instead(route, grant),
                    *(fix._replace(preferred=False) for fix in fixes(trees)),
                ]
            ),
            related=[Related(field.place, "Gathered here.")],
        )
    if elsewhere := declarers(view, grant.path)[:1]:
        message += f" {elsewhere[0].agent} declares it, but an agent can grant only its own memory."
    related = [RelatedFact(fact.anchor, f"Declared by {fact.agent}.") for fact in elsewhere]
    return INVALID_GRANT.at(grant.place, message + did_you_mean(guess), FixesAcrossFiles(fixes), related_facts=related)


def _not_writable(unit: Unit, grant: Grant, declared: Declaration) -> Finding:
    scope_is_open = (
        declared.path.startswith("workflow.") and declared.is_persistent and not declared.node.child("SCOPE")
    )
    causes = []
    if declared.scope != "execution_tree" and not scope_is_open:
        default = " (the default)" if declared.is_persistent and not declared.node.child("SCOPE") else ""
        causes.append(f"its scope is {declared.scope}{default}, not execution_tree")
    if declared.access != "readwrite":
        causes.append(f"its ACCESS is {declared.access}, not readwrite")
    is_certain = declared.is_understood and bool(causes)
    message = f"{quote(declared.path)} cannot be granted readwrite: {' and '.join(causes)}."
    if not causes:
        message = f"{quote(declared.path)} has no SCOPE, and the default scope is user. readwrite needs execution_tree."
    access = grant.node.child("access")
    assert access is not None
    return INVALID_ACCESS.at(
        access.value_place,
        message,
        partial(grant_fixes.for_illegal_access, unit, access, declared),
        severity=ERROR if is_certain else WARNING,
        related=[Related(declared.place, "Declared here.")],
    )
