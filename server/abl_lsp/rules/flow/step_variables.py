"""The variables that a step lets its model write, and those that its CHECK reads."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Entry, Occurrence
from abl_lsp.document.unit import Unit
from abl_lsp.rules.declaring import declare
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.scopes import agent_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import is_half_typed, may_name
from abl_lsp.semantics.flow import reasons
from abl_lsp.semantics.memory import declaration_of, memory
from abl_lsp.semantics.variables import writes
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

CONTEXT_UPDATES_INVALID = Code(
    "REASONING_CONTEXT_UPDATES_INVALID",
    ERROR,
    "A CONTEXT_UPDATES list names something that is not session memory, or is on a scripted step.",
    """The list narrows what the model may write in a reasoning step. Each name in it must be declared under
    `MEMORY.session`, in the same case; being gathered or read by EXIT_WHEN is not enough.""",
    """
    + MEMORY:
    +   session:
    +     - plan
      FLOW:
        advise:
          REASONING: true
          CONTEXT_UPDATES: [plan]
          SET: plan = "basic"
    """,
)
EARLY_CHECK = Code(
    "check-before-value",
    WARNING,
    "CHECK tests the answer or result of its own step.",
    """Whatever the order of the lines, CHECK runs before the step's GATHER and CALL, so the value is not there yet.
    Branch with ON_RESULT, or check in the next step.""",
    """
      TOOLS:
        load_account() -> {is_open: boolean}
      FLOW:
        load:
          REASONING: false
          CALL: load_account
            AS: account
    +     THEN: verify
    +   verify:
    +     REASONING: false
          CHECK: account.is_open == true
          ON_FAIL: COMPLETE
    """,
)


@agent_rule()
def context_updates_are_session_memory(unit: Unit) -> Iterator[Finding]:
    guesses: dict[str, str | None] = {}
    for use in _listed_updates(unit):
        name = use.written
        declared = declaration_of(unit, name)
        if declared and declared.is_persistent:
            message = f"{quote(name)} is persistent memory. CONTEXT_UPDATES can list only session variables."
            yield CONTEXT_UPDATES_INVALID.at(use.place, message, related=[Related(declared.place, "Declared here.")])
        elif not declared and not may_name(unit, name, "MEMORY"):
            if name not in guesses:
                session = (path for path, other in memory(unit).items() if not other.is_persistent)
                guesses[name] = nearest(name, session)
            message = f"{quote(name)} is not declared in MEMORY.session.{did_you_mean(guesses[name])}"
            yield CONTEXT_UPDATES_INVALID.at(use.place, message, partial(_rename_or_declare, unit, use, guesses[name]))


def _listed_updates(unit: Unit) -> Iterator[Occurrence]:
    """The names in finished CONTEXT_UPDATES lists. On a scripted step the list as a whole has the finding."""
    for entry in unit.entries_with(Tag.CONTEXT_UPDATES):
        lists = {
            holder
            for holder in entry.tagged[Tag.CONTEXT_UPDATES]
            if holder.parent and reasons(holder.parent) is not False and not is_half_typed(holder)
        }
        uses = entry.occurrences.get(Kind.VARIABLE, [])
        yield from (use for use in uses if use.via == "name" and use.node.parent in lists)


def _rename_or_declare(unit: Unit, use: Occurrence, guess: str | None) -> Iterator[Fix]:
    yield from change_to(use.place, guess)()
    if use.written.isidentifier():
        yield Fix(f"Declare {quote(use.written)} in MEMORY.session", declare(unit, f"- {use.written}", False))


@agent_rule()
def checks_read_earlier_values(unit: Unit) -> Iterator[Finding]:
    suspects = [found for check in unit.nodes(Tag.CHECK) for found in _reads_of_later_values(check)]
    if not suspects:
        return
    # Given a value anywhere else, the variable may well be set by then.
    late_writes = {write.node for _, write in suspects}
    set_elsewhere = {
        use.name for use in writes(unit) if use.node not in late_writes and use.node.tag is not Tag.CLEARED
    }
    for read, write in suspects:
        if write.name not in set_elsewhere and not declaration_of(unit, write.name):
            message = (
                f"CHECK runs before this step gives {quote(write.name)} a value. "
                "Branch with ON_RESULT, or check in the next step."
            )
            yield EARLY_CHECK.at(read.place, message, related=[Related(write.place, "Set here, after the CHECK.")])


def _reads_of_later_values(check: Node) -> list[tuple[Occurrence, Occurrence]]:
    """Each read in the CHECK of a variable that its step's GATHER or CALL writes, with that write."""
    sources = check.parent.all("GATHER", "CALL", "AS", "PARALLEL") if check.parent else []
    if not sources or not isinstance(check.chunk, Entry):
        return []
    # Asking whether a value is set yet is a fair question.
    if any(expr.kind == "test" for parsed in check.expressions for expr in parsed.walk()):
        return []
    uses = check.chunk.occurrences.get(Kind.VARIABLE, [])
    later = {
        use.name: use
        for use in uses
        if use.role is Role.WRITE and any(node.row <= use.node.row <= node.end_row for node in sources)
    }
    reads = {use.name.partition(".")[0]: use for use in reversed(uses) if use.node is check}
    return [(use, later[name]) for name, use in reads.items() if name in later]
