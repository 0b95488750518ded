"""How an agent's variables are used: never written, or written and read where that is not allowed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Entry, Occurrence, ancestry, with_parents
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.scopes import agent_rule, project_rule, whole_entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.builtins import SYSTEM_IDENTIFIERS
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.memory import Declaration, declaration_of, memory
from abl_lsp.semantics.misspellings import is_meant_by_a_slip
from abl_lsp.semantics.routes import routes
from abl_lsp.semantics.scope import Doubt, scope_of
from abl_lsp.semantics.variables import assigned
from abl_lsp.syntax.tree import Node

W801 = Code(
    "W801",
    WARNING,
    "Nothing writes a session variable.",
    """SET, GATHER, a tool's result and a return map all count. INITIAL does not, and neither does the model. A variable
    is not reported if a caller passes it in, or if this agent passes or grants it on.""",
    """
      MEMORY:
        session:
          - visits
            INITIAL: 0
    + HOOKS:
    +   before_agent:
    +     SET: visits = visits + 1
    """,
)
IMMUTABLE_SYSTEM_IDENTIFIER = Code(
    "IMMUTABLE_SYSTEM_IDENTIFIER",
    ERROR,
    "A SET, CLEAR or return map writes one of the platform's ids.",
    "`user_id`, `session_id`, `tenant_id`, `project_id` and all paths below them belong to the platform.",
    """
      ON_START:
    -   SET: user_id = session.account
    +   SET: account_id = session.account
    """,
)
MEMORY_ACCESS_DENIED = Code(
    "memory-access-denied",
    WARNING,
    "Memory is written or read against its ACCESS.",
    """`ACCESS: read` forbids this agent to write the path, and `ACCESS: write` to read it. In a tool's `context_access`
    the compiler refuses this, so there it is an error. Elsewhere it compiles.""",
    """
      MEMORY:
        persistent:
          - PATH: user.home_branch
    -       ACCESS: read
    +       ACCESS: readwrite
      ON_START:
        SET: user.home_branch = "north"
    """,
)

_ASSIGNING_TAGS = (Tag.ASSIGNMENT, Tag.SET, Tag.START_SET, Tag.CLEARED)
_TOOL_TAGS = (Tag.CONTEXT_READ, Tag.CONTEXT_WRITE)


@derived
def _not_assigned(unit: Unit) -> list[Declaration]:
    """The session variables that the agent neither assigns nor hands on."""
    granted = (grant.path for route in routes(unit) for held in route.grant_lists for grant in held.grants)
    handed_on = with_parents([*granted, *(item.value for item in unit.nodes(Tag.PASSED))])
    return [
        declared
        for declared in memory(unit).values()
        if not declared.is_persistent
        and declared.path not in assigned(unit)
        and handed_on.isdisjoint(ancestry(declared.path))
        and declared.node.enclosing(Tag.MEMORY_GROUP) is not None
        and declared.node.child("SOURCE", "DERIVED") is None
    ]


@project_rule()
def session_variables_are_written(unit: Unit, view: View) -> Iterator[Finding]:
    for declared in _not_assigned(unit):
        variables, doubt = scope_of(view, unit).value_of(declared.path)
        is_unwritten = not variables and doubt in (None, Doubt.LACKS_PREFIX)
        if is_unwritten and not is_meant_by_a_slip(view, unit, declared.path, Role.WRITE):
            initial = " INITIAL does not count." if declared.has_default else ""
            message = f"Nothing writes {quote(declared.path)}: no SET, GATHER, tool or return map.{initial}"
            yield W801.at(declared.place, message, partial(_remove_unused, unit, declared))


@derived
def _used(unit: Unit) -> set[str]:
    return with_parents(use.name for use in unit.occurrences(Kind.VARIABLE) if use.role is not Role.DECLARE)


def _remove_unused(unit: Unit, declared: Declaration) -> Iterator[Fix]:
    if declared.path not in _used(unit):
        yield Fix(f"Remove {quote(declared.path)}", edits.remove(declared.node))


@whole_entry_rule
def system_identifiers_stay(entry: Entry) -> Iterator[Finding]:
    for use in entry.occurrences.get(Kind.VARIABLE, ()):
        if use.role is Role.WRITE and not use.prefix:
            root = use.name.partition(".")[0]
            if root in SYSTEM_IDENTIFIERS and _is_assignment(use.node):
                message = f"{quote(root)} belongs to the platform and cannot be changed. Use another name."
                yield IMMUTABLE_SYSTEM_IDENTIFIER.at(use.place, message)


def _is_assignment(node: Node) -> bool:
    holder = node.parent or node
    is_mapped = holder.tag is Tag.RETURN_MAP or holder.name == "RETURNS"
    is_secure_result = (node.name == "AS" or node.tag is Tag.SECURE_CALL) and node.enclosing(
        Tag.SECURE_INPUT
    ) is not None
    return node.tag in _ASSIGNING_TAGS or is_mapped or is_secure_result


@agent_rule()
def access_is_respected(unit: Unit) -> Iterator[Finding]:
    roots = {path.partition(".")[0] for path, declared in memory(unit).items() if declared.access in ("read", "write")}
    if not roots:
        return
    prefixes = tuple(roots) if len(roots) < 20 else ("",)
    for use in unit.occurrences(Kind.VARIABLE):
        if use.name.startswith(prefixes) and not use.is_granted:
            declared = declaration_of(unit, use.name)
            if declared is not None and declared.access == _forbidding_access(use):
                verb = "written" if declared.access == "read" else "read"
                yield MEMORY_ACCESS_DENIED.at(
                    use.place,
                    f"{quote(declared.path)} is {declared.access}-only in MEMORY, so it cannot be {verb} here.",
                    partial(_widen, declared),
                    severity=ERROR if use.node.tag in _TOOL_TAGS else None,
                    related=[Related(declared.place, "Declared here.")],
                )


def _forbidding_access(use: Occurrence) -> str:
    """Merely naming a path, as a grant does, is no read."""
    if use.role is Role.WRITE:
        return "read"
    return "write" if use.role is Role.READ and (use.via != "name" or use.node.tag is Tag.CONTEXT_READ) else ""


def _widen(declared: Declaration) -> Iterator[Fix]:
    if access := declared.node.child("ACCESS"):
        yield Fix("Declare it 'ACCESS: readwrite'", [edits.set_value(access, "readwrite")])
