"""How the platform reads a SET, which depends on where it stands."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, digest
from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import HINT, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import removal
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.builtins import VARIABLES
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.assignments import Assignment, assignments, keeps_only_the_last, strips_quotes
from abl_lsp.semantics.scope import own_names
from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.tree import Node

_in_step = partial(framed, "FLOW:\n  count:\n    REASONING: false\n    ...")

W214 = Code(
    "W214",
    WARNING,
    "A SET block assigns one name twice, and only the last line runs.",
    """That holds in a branch, ON_START, a DO list, an action handler, a sub-intent, a hook and an escalation. Work the
    value out in one line, or give the first value another name.""",
    """
      ON_START:
        SET:
    -     fee = 1
    -     fee = fee + 2
    +     fee = 1 + 2
    """,
)
DUPLICATE_TARGET = Code(
    "STEP_SET_DUPLICATE_TARGET",
    WARNING,
    "A step's own SET assigns one variable on several lines.",
    "All of them run, in order. Anywhere else only the last would, so such lines cannot be moved as they are.",
    _in_step("  SET:\n-   fee = 1\n-   fee = fee + 2\n+   fee = 1 + 2"),
)
PLACEHOLDER_IN_EXPRESSION = Code(
    "SET_PLACEHOLDER_IN_EXPRESSION",
    WARNING,
    "A SET formula has a `{{placeholder}}`, so it is stored as text.",
    """A value with a placeholder is filled in and never worked out, and such text counts as true in a condition. Leave
    the braces out for a formula, or put the whole value in quotes for text.""",
    _in_step("- SET: visits = {{session.visits}} + 1\n+ SET: visits = session.visits + 1"),
)
QUOTED_VALUE_READ_AS_PATH = Code(
    "SET_QUOTED_VALUE_READ_AS_PATH",
    WARNING,
    "A SET in a branch has a lone name in quotes, which reads the variable of that name if there is one.",
    """The quotes are taken off in ON_INPUT, ON_RESULT, ON_SUCCESS and ON_FAILURE, in a digression's DO, in ON_RETURN
    and in a return handler. A step's own SET keeps them. Where the agent has no such variable this is only a hint: the
    value stays text until a caller or the host supplies one. If the project's `setValueMode` is `literal`, turn this
    code off.""",
    _in_step(
        """
          SET: total = 12
          ON_RESULT:
            - IF: total > 10
        -     SET: reason = "total"
        +     SET: reason = "total too high"
              THEN: COMPLETE
            - ELSE:
              THEN: COMPLETE
        """
    ),
)

_LONGEST_FORMULA = 4096
_ARITHMETIC = ("+", "-", "*", "/", "%")


def _repeats(written: list[Assignment]) -> Iterator[tuple[Assignment, Assignment]]:
    """Each assignment of a name that has one already, after the one before it."""
    latest: dict[str, Assignment] = {}
    for assignment in written:
        if earlier := latest.get(assignment.name):
            yield earlier, assignment
        latest[assignment.name] = assignment


@entry_rule(Tag.SET, Tag.START_SET)
def every_line_runs(block: Node) -> Iterator[Finding]:
    if not block.children or not keeps_only_the_last(block):
        return
    for earlier, later in _repeats(assignments(block)):
        yield W214.at(
            later.place,
            f"This block already sets {quote(later.name)}, and only its last line for a name runs.",
            None if earlier.node is block else partial(removal, earlier.node, "Remove the earlier line"),
            related=[Related(earlier.place, "This line never runs.")],
        )


@entry_rule(Tag.STEP)
def a_step_sets_a_name_once(step: Node) -> Iterator[Finding]:
    reported = set()
    for earlier, later in _repeats([line for block in step.all("SET") for line in assignments(block)]):
        if later.name not in reported:
            reported.add(later.name)
            message = f"{quote(step.key)} sets {quote(later.name)} more than once. Every line runs, in order."
            yield DUPLICATE_TARGET.at(later.place, message, related=[Related(earlier.place, "The first.")])


@entry_rule(Tag.ASSIGNMENT, Tag.SET, Tag.START_SET)
def formulas_have_no_placeholder(node: Node) -> Iterator[Finding]:
    for parsed in node.expressions:
        text = parsed.source.text
        if "{{" not in text or len(text) > _LONGEST_FORMULA or parsed.tree is None:
            continue
        holes = [expr for expr in parsed.walk() if expr.kind == "placeholder" and parsed.text(expr).startswith("{{")]
        if holes and _is_formula(parsed, parsed.tree):
            message = "With a placeholder in it, this formula is stored as text and not worked out."
            yield PLACEHOLDER_IN_EXPRESSION.at(parsed.place(holes[0]), message, partial(_formula_fixes, parsed, holes))


def _is_formula(parsed: Parsed, expr: Expr) -> bool:
    """False of JSON, of words such as `{{a}} and {{b}}`, and of signs between names alone, as in `job-{{n}}`."""
    if expr.kind != "binary":
        return expr.kind in ("call", "method", "index", "test", "choice") or (expr.kind, expr.text) == ("prefix", "NOT")
    has_literal = expr.text in _ARITHMETIC and any(side.kind in ("number", "string") for side in expr.operands)
    is_test = expr.text not in _ARITHMETIC and not parsed.text_source(expr).text.islower()
    return has_literal or is_test or any(_is_formula(parsed, side) for side in expr.operands)


def _is_path(text: str) -> bool:
    return peg.is_token("expressions", "path", text)


def _formula_fixes(parsed: Parsed, holes: list[Expr]) -> Iterator[Fix]:
    names = [parsed.text(hole)[2:-2].strip() for hole in holes]
    if all(map(_is_path, names)):
        changes = [edits.replace(parsed.place(hole), name) for hole, name in zip(holes, names, strict=True)]
        yield Fix("Remove the braces, to work it out", changes, preferred=True)
    if {'"', "\\", "\n"}.isdisjoint(text := parsed.source.text):
        yield Fix("Put it in quotes, to keep it as text", [edits.replace(parsed.source.place, f'"{text}"')])


@digest
def _quoted_names(entry: Entry) -> Iterator[tuple[str, Finding]]:
    """Each with its finding for the case that nothing has that name."""
    for block in filter(strips_quotes, entry.tagged.get(Tag.SET, ())):
        for assignment in assignments(block):
            written = assignment.value
            if written is not None and written.is_quoted and _is_path(name := written.unquoted().text):
                message = f"The quotes are taken off here, so a variable named {quote(name)} would be read instead."
                yield name, QUOTED_VALUE_READ_AS_PATH.at(written.place, message, severity=HINT)


@agent_rule()
def quoted_text_is_no_variable(unit: Unit) -> Iterator[Finding]:
    quoted = _quoted_names(unit)
    known = own_names(unit) if quoted else frozenset()
    for name, hint in quoted:
        if name in known or name in VARIABLES:
            message = f"The quotes are taken off here, so this reads the variable {quote(name)}, and is not that text."
            yield QUOTED_VALUE_READ_AS_PATH.at(hint.place, message)
        else:
            yield hint
