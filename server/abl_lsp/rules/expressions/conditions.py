"""Conditions that do not parse, or that do not mean what they say."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, digest
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import (
    INVALID_CEL_SYNTAX,
    INVALID_VALUE,
    PARALLEL_EXPRESSION_INVALID,
)
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, quote
from abl_lsp.schema.builtins import find_function
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.variables import writes
from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import Expr, Landmark, Parsed, landmarks, looks_like_expression, parse_expression
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node

PROFILE_INVALID_WHEN = Code(
    "PROFILE_INVALID_WHEN",
    ERROR,
    "A behavior profile's WHEN does not parse.",
    "It takes comparisons joined by AND, OR and NOT. There is no `===` or `!==`.",
    """
      BEHAVIOR_PROFILE: spoken
      PRIORITY: 10
    - WHEN: channel.name === "voice"
    + WHEN: channel.name == "voice"
    """,
)
MALFORMED_CONDITION = Code(
    "malformed-condition",
    WARNING,
    "A condition is read as a broken expression, in a place for which the vendor names no error.",
    """The agent may well compile, and the condition then never holds. That befalls a branch of ON_START that does not
    parse, and a route's plain language when it has an operator or a capital AND in it, or stands unquoted beside an
    expression.""",
    """
      HANDOFF:
        - TO: Billing
    -     WHEN: user.tier == "gold" AND the caller is upset
    +     WHEN: user.tier == "gold" AND "the caller is upset"
    """,
)
INVALID_CONSTRAINT_OPERATOR = Code(
    "INVALID_CONSTRAINT_OPERATOR",
    ERROR,
    "A constraint has `=<` or `=>`.",
    "The equals sign comes last: `<=` and `>=`. For an implication, write IMPLIES.",
    """
      CONSTRAINTS:
    -   - REQUIRE user.age => 18
    +   - REQUIRE user.age >= 18
          ON_FAIL: "You must be 18 or older."
    """,
)
PLAIN_ENGLISH_COMPLETE_WHEN = Code(
    "PLAIN_ENGLISH_COMPLETE_WHEN",
    ERROR,
    "A COMPLETE condition is plain language.",
    "Unlike a route's WHEN, it is never shown to the model. Test a variable that is set once the work is done.",
    """
      COMPLETE:
    -   - WHEN: the user says goodbye
    +   - WHEN: input contains "goodbye"
    """,
)
PROSE_CONDITION = Code(
    "prose-condition",
    WARNING,
    "Plain language stands where only an expression is evaluated.",
    """Only the WHEN of a route or of an escalation trigger is judged by the model. Anywhere else a quoted sentence is
    a string, which always counts as true, and an unquoted one never holds.""",
    """
      FLOW:
        advise:
          REASONING: true
    -     EXIT_WHEN: "the user has chosen a plan"
    +     EXIT_WHEN: user.plan IS SET
          THEN: COMPLETE
    """,
)
COMMENT_CUTS_CONDITION = Code(
    "comment-cuts-condition",
    WARNING,
    "`//` turns part of a condition into a comment.",
    """Outside quotes, `//` starts a comment, so the rest of the line is not tested. It is reported where it touches the
    word before it, as in a URL, or where what follows reads as more of the condition.""",
    """
      HANDOFF:
        - TO: Billing
    -     WHEN: input == "bill" // input == "invoice"
    +     WHEN: input == "bill" || input == "invoice"
    """,
)
EMPTY_STRING_TEST = Code(
    "empty-string-test",
    WARNING,
    '`x != ""` is used to test that a variable has a value.',
    """`!=` is true of a variable that is not set, so the condition holds before anything was collected. It is not
    reported for a variable that has an initial value, or beside a test that it is set.""",
    """
      HANDOFF:
        - TO: Billing
    -     WHEN: user.invoice != ""
    +     WHEN: user.invoice IS SET
    """,
)
EXPRESSION_LIMIT = Code(
    "CEL_EXPRESSION_LIMIT",
    WARNING,
    "An expression is too large for the platform to evaluate.",
    """A condition may have 4,096 parts. A value, and each comparison or call between the ANDs and ORs of a condition,
    may have 4,096 characters. Split it into shorter rules.""",
    f"""
      COMPLETE:
    -   - WHEN: input == "{"bye " * 1024}"
    +   - WHEN: input contains "bye"
    """,
)

_BUDGET = 4096
_MEANT_SIGNS = {
    "===": "==",
    "!==": "!=",
    "=<": "<=",
    "=>": ">=",
    "=": "==",
    "=!": "!=",
    "<>": "!=",
    "&": "&&",
    "|": "||",
}
_SYNTAX_CODES = {
    code.name: code
    for code in (INVALID_CEL_SYNTAX, PARALLEL_EXPRESSION_INVALID, PROFILE_INVALID_WHEN, MALFORMED_CONDITION)
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def syntax_code(node: Node) -> Code | None:
    """The code for a condition of this node that does not parse. None where its place has rules of its own."""
    if node.tag is Tag.CONSTRAINT:
        return INVALID_CEL_SYNTAX
    value = node.spec.value if node.spec else None
    return _SYNTAX_CODES[value.code] if value and value.form is Form.CONDITION and value.code else None


@entry_rule(Tag.EXPRESSION)
def expressions_can_be_evaluated(node: Node) -> Iterator[Finding]:
    code = syntax_code(node)
    for parsed in node.expressions:
        if parsed.error is None and len(parsed.source.text) > _BUDGET // 2:
            yield from _over_budget(parsed)
        if not parsed.is_condition:
            yield from _unclosed_call(parsed)
        elif code is not None and (finding := _condition_finding(node, parsed, code)):
            yield finding


def _is_for_the_model(node: Node) -> bool:
    return bool(node.spec and node.spec.value and node.spec.value.prose)


def _condition_finding(node: Node, parsed: Parsed, code: Code) -> Finding | None:
    text = parsed.source.text
    if parsed.error is not None:
        return _syntax_finding(node, parsed, parsed.error, code)
    if parsed.is_prose and node.name == "ENABLED_WHEN":
        return None
    is_for_the_model = _is_for_the_model(node)
    is_comment = all(line.lstrip().startswith("//") for line in text.split("\n"))
    if is_comment and not (parsed.quoted and is_for_the_model):
        return code.at(parsed.source.place, "This condition is only a comment.")
    if "//" in text and not (parsed.quoted and parsed.is_prose) and (finding := _cutting_comment(node, parsed)):
        return finding
    if parsed.stays_text and node.parent and node.parent.tag is Tag.COMPLETION:
        message = "With no comparison or call in them, the quotes make this a text, which always counts as true."
        return PROSE_CONDITION.at(node.source.place, message, change_to(node.source.place, text))
    if not text.strip() or not parsed.has_prose or node.name == "ENABLED_WHEN" or node.enclosing(Tag.DESTINATION):
        return None
    return _misread_prose(parsed) if is_for_the_model else _misplaced_prose(node, parsed)


@entry_rule(Tag.ACTIVATION_CONDITION)
def activation_has_a_condition(node: Node) -> Iterator[Finding]:
    if not is_half_typed(node) and not node.value.strip():
        yield INVALID_CEL_SYNTAX.at(node.key_place, f"{node.key} has no condition.")


def _syntax_finding(node: Node, parsed: Parsed, at: int, code: Code) -> Finding:
    source, marks = parsed.source, landmarks(parsed.source.text)
    signs = [mark for mark in marks if mark.rule == "wrong_sign" and mark.end > at]
    if signs and signs[0].start <= at:
        sign, meant = signs[0], _MEANT_SIGNS.get(signs[0].text)
        if sign.text in ("=<", "=>") and node.enclosing(Tag.CONSTRAINT):
            code = INVALID_CONSTRAINT_OPERATOR
        message = f"{quote(sign.text)} is not an operator." + (f" Write {quote(meant)}." if meant else "")
        return code.at(source.place_of(sign.start, sign.end), message, partial(_sign_fixes, node, parsed, signs))
    start, end, message = _diagnose(source.text, marks, at)
    return code.at(source.place_of(start, end), message)


def _sign_fixes(node: Node, parsed: Parsed, signs: list[Landmark]) -> Iterator[Fix]:
    source = parsed.source
    may_be_prose = parsed.quoted and _is_for_the_model(node)
    if all(sign.text in _MEANT_SIGNS for sign in signs):
        changes = [edits.replace(source.place_of(sign.start, sign.end), _MEANT_SIGNS[sign.text]) for sign in signs]
        is_safe = not may_be_prose and not any(_has_another_reading(sign, source.text) for sign in signs)
        mended = source.text
        for sign in reversed(signs):
            mended = mended[: sign.start] + _MEANT_SIGNS[sign.text] + mended[sign.end :]
        is_safe = is_safe and _parses(source.with_text(mended))
        yield Fix(f"Change to {quote(_MEANT_SIGNS[signs[0].text])}", changes, is_safe, preferred=True)


def _has_another_reading(sign: Landmark, text: str) -> bool:
    """`|` may be a filter or a choice of values, and ahead of anything but a number `=>` may be an arrow."""
    return sign.text == "|" or (sign.text == "=>" and not text[sign.end :].lstrip()[:1].isdigit())


def _diagnose(text: str, marks: list[Landmark], at: int) -> tuple[int, int, str]:
    """Why reading stopped at this offset, and the span to blame."""
    opened: list[Landmark] = []
    for mark in marks:
        if mark.rule == "open_quote":
            return mark.start, mark.end, "This quote is not closed."
        if mark.rule == "comment" and text[: mark.start].endswith(":"):
            return mark.start, mark.end, "`//` starts a comment and cuts the condition short. Put the URL in quotes."
        if mark.rule == "bracket" and mark.text in _CLOSERS:
            opened.append(mark)
        elif mark.rule == "bracket" and not opened:
            return mark.start, mark.end, f"This {quote(mark.text)} closes nothing."
        elif mark.rule == "bracket" and mark.text != (expected := _CLOSERS[opened.pop().text]):
            return mark.start, mark.end, f"Expected {quote(expected)} here, not {quote(mark.text)}."
    if opened:
        return opened[-1].start, opened[-1].end, f"This {quote(opened[-1].text)} is not closed."
    if rest := text[at:].split(maxsplit=1):
        start = text.index(rest[0], at)
        advice = " The test for a value is IS SET or IS NOT SET." if rest[0].upper() == "IS" else ""
        return start, start + len(rest[0]), f"{quote(rest[0])} cannot stand here in a condition.{advice}"
    last = text.split()[-1]
    return text.rindex(last), text.rindex(last) + len(last), f"The condition ends too soon, after {quote(last)}."


def _unclosed_call(parsed: Parsed) -> Iterator[Finding]:
    """A value that does not parse is stored as text, which is meant unless it starts as a call."""
    text = parsed.source.text
    if parsed.error is not None and find_function(text.partition("(")[0]) and peg.brackets(text)[0]:
        start, end, message = _diagnose(text, landmarks(text), parsed.error)
        yield INVALID_VALUE.at(parsed.source.place_of(start, end), message)


def _cutting_comment(node: Node, parsed: Parsed) -> Finding | None:
    source = parsed.source
    for mark in landmarks(source.text):
        if mark.rule != "comment" or not source.text[: mark.start].rpartition("\n")[2].strip():
            continue
        rest = mark.text[2:].strip()
        for joint in ("AND ", "OR ", "&&", "||"):
            rest = rest.removeprefix(joint)
        reads_on = looks_like_expression(rest) and _parses(source.with_text(rest))
        # Outside a `|` block the lines are joined into one, so the comment takes those below it too.
        takes_more = not node.block.startswith("|") and bool(source.text[mark.end :].strip())
        if reads_on or takes_more or not source.text[mark.start - 1].isspace():
            message = f"`//` starts a comment, so {quote(mark.text)} is no part of the condition."
            return COMMENT_CUTS_CONDITION.at(source.place_of(mark.start, mark.end), message)
    return None


def _parses(source: Source) -> bool:
    try:
        return parse_expression(source).tree is not None
    except peg.LimitError:
        return False


def _misread_prose(parsed: Parsed) -> Finding | None:
    """Plain language for the model, written so that the platform takes it for an expression."""
    source = parsed.source
    if words := next((expr for expr in parsed.walk() if expr.kind == "prose"), None):
        place = parsed.place(words)
        message = "Unquoted and beside an operator, plain language is read as a broken expression."
        return MALFORMED_CONDITION.at(
            place, message, change_to(place, None if '"' in words.text else f'"{words.text}"')
        )
    if not (parsed.quoted and parsed.is_prose):
        return None
    if any(sign in source.text for sign in ("==", "!=", "&&", "||")):
        message = "With an operator in it, this text is read as an expression, and it does not parse as one."
        return MALFORMED_CONDITION.at(source.place, message)
    for word in ("AND", "OR", "NOT"):
        if (at := f" {source.text} ".find(f" {word} ")) >= 0:
            place = source.place_of(at, at + len(word))
            message = f"In capitals, {word} may make the platform read this sentence as an expression."
            return MALFORMED_CONDITION.at(place, message, partial(_in_lower_case, source))
    return None


def _in_lower_case(source: Source) -> Iterator[Fix]:
    words = (word.lower() if word in ("AND", "OR", "NOT") else word for word in source.text.split(" "))
    yield Fix("Write it in lower case", [edits.replace(source.place, " ".join(words))])


def _misplaced_prose(node: Node, parsed: Parsed) -> Finding | None:
    if not parsed.is_prose:
        joined = (expr for expr in parsed.walk() if expr.kind == "binary" and expr.text in ("AND", "OR"))
        phrase = next(operand for expr in joined for operand in expr.operands if operand.kind == "string")
        return PROSE_CONDITION.at(parsed.place(phrase), "No model reads this condition, so the phrase counts as true.")
    place, text = parsed.source.place, parsed.source.text
    if "{{" in text:
        return None
    if node.parent and node.parent.tag is Tag.COMPLETION and len(text.split()) > 1:
        message = "A COMPLETE condition cannot be plain language. Write an expression, such as `name IS SET`."
        return PLAIN_ENGLISH_COMPLETE_WHEN.at(place, message)
    fate = "always counts as true" if parsed.quoted else "never holds"
    return PROSE_CONDITION.at(place, f"No model reads this condition, so {quote(text)} {fate}. Write an expression.")


def _over_budget(parsed: Parsed) -> Iterator[Finding]:
    if parsed.tree is None or parsed.tree.kind == "string":
        return
    pending = [parsed.tree]
    while pending:
        expr = pending.pop()
        if parsed.is_condition and expr.kind in ("binary", "prefix") and expr.text in ("AND", "OR", "NOT", "IMPLIES"):
            pending += expr.operands
        elif (length := len(parsed.text(expr).encode("utf-16-le", "surrogatepass")) // 2) > _BUDGET:
            message = f"This has {length:,} characters; the platform evaluates at most {_BUDGET:,} in one piece."
            yield EXPRESSION_LIMIT.at(parsed.place(expr), message)
            return
    if (parts := sum(1 for _ in parsed.walk())) > _BUDGET:
        message = f"This condition has {parts:,} parts; the platform evaluates at most {_BUDGET:,}."
        yield EXPRESSION_LIMIT.at(parsed.source.place, message)


@digest
def _with_an_empty_string(entry: Entry) -> list[tuple[Node, Parsed]]:
    return [
        (node, parsed)
        for node in entry.tagged.get(Tag.EXPRESSION, ())
        for parsed in node.expressions
        if '""' in parsed.source.text or "''" in parsed.source.text
    ]


@agent_rule()
def presence_is_tested_with_is_set(unit: Unit) -> Iterator[Finding]:
    with_empty = _with_an_empty_string(unit)
    emptied = {node for node, parsed in with_empty if not parsed.is_condition}
    tests = [(parsed, *test) for _, parsed in with_empty if parsed.is_condition for test in _empty_tests(parsed)]
    if not tests:
        return
    never_unset = {"input", "turn_input", *(use.name for use in writes(unit) if use.node in emptied)}
    never_unset.update(name for name, declared in memory(unit).items() if declared.has_default)
    for parsed, test, name in tests:
        if name not in never_unset:
            message = f"This is also true while {quote(name)} is not set. To test for a value, write `{name} IS SET`."
            yield EMPTY_STRING_TEST.at(parsed.place(test), message, change_to(parsed.place(test), f"{name} IS SET"))


def _empty_tests(parsed: Parsed) -> Iterator[tuple[Expr, str]]:
    """Each `x != ""` whose variable is not tested in some other way too."""
    tests, guarded = [], set()
    for expr in parsed.walk():
        paths = [operand.text for operand in expr.operands if operand.kind == "path"]
        if expr.is_a("binary", "!=") and any(operand.is_a("string", "") for operand in expr.operands):
            tests += [(expr, path) for path in paths]
        elif expr.kind == "test" or expr.text in ("has", "AND") or any(e.kind == "constant" for e in expr.operands):
            guarded.update(paths)
    return ((test, path) for test, path in tests if path not in guarded)
