"""What MEMORY declares: retired keys, recall events, and who may see or write a variable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import INVALID_VALUE
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related, RelatedFact
from abl_lsp.rules.moves import key_removal
from abl_lsp.rules.scopes import agent_rule, entry_rule, project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, rename_to
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, lacks
from abl_lsp.semantics.memory import (
    WriterRule,
    declarations,
    is_list,
    model_writers,
    readonly_marks,
    writer_lists,
)
from abl_lsp.semantics.options import is_off
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

E492 = Code(
    "E492",
    ERROR,
    "`FORMAT` on a session variable is retired.",
    "Name the kind of value where it is compared, as the third argument of MATCHES, MATCH_SCORE or MATCH_RESULT.",
    """
      MEMORY:
        session:
          - phone
    -       FORMAT: phone
      ON_START:
        SET: phone = session.caller
    """,
)
E498 = Code(
    "E498",
    ERROR,
    "`DERIVED` on a session variable is retired.",
    "Mark the variable `READONLY: true`, so that no model writes it, and work its value out with a SET in a hook.",
    """
      MEMORY:
        session:
          - total
    -       DERIVED: session.net + session.tax
    +       READONLY: true
    + HOOKS:
    +   before_turn:
    +     SET: total = session.net + session.tax
    """,
)
SENSITIVE_VALUE_SHOWN = Code(
    "sensitive-value-shown",
    WARNING,
    "A masking setting is not understood, so the raw value is shown.",
    "The display mode is `redact`, `mask` or `replace`, in lower case, and a mask's counts are whole numbers.",
    """
      MEMORY:
        persistent:
          - PATH: user.card_number
            SENSITIVE: true
    -       SENSITIVE_DISPLAY: Mask
    +       SENSITIVE_DISPLAY: mask
    """,
)
UNKNOWN_RECALL_EVENT = Code(
    "unknown-recall-event",
    ERROR,
    "A recall rule waits for an event that does not exist.",
    """The compiler refuses anything but the patterns that the message lists. Older names such as `ON_START` are among
    the refused, and a tool has only an `after` event. `search:before` is a warning, since one guide still teaches
    it.""",
    """
      MEMORY:
        persistent:
          - PATH: user.home_branch
        recall:
    -     - ON: ON_START
    +     - ON: session:start
            ACTION: inject_context
            PATHS: [user.home_branch]
    """,
)
E493 = Code(
    "E493",
    ERROR,
    "`SOURCE` on a session variable is retired.",
    "`READONLY: true` keeps the model from writing the variable, as `SOURCE: tool` did. SET and tools still write it.",
    """
      MEMORY:
        session:
          - plan
    -       SOURCE: tool
    +       READONLY: true
      ON_START:
        SET: plan = "basic"
    """,
)
HIDDEN_PATH_UNSUPPORTED = Code(
    "MEMORY_MODEL_VISIBLE_PATH_UNSUPPORTED",
    ERROR,
    "`MODEL_VISIBLE: false` is on a path that cannot be hidden exactly.",
    """The path must be plain names and numbers between dots: no wildcard, brackets or empty segment, and no
    `__proto__`, `prototype` or `constructor`. Hiding a parent hides all below it.""",
    """
      MEMORY:
        persistent:
    -     - PATH: user.cards[0].number
    +     - PATH: user.cards.0.number
            MODEL_VISIBLE: false
    """,
)
WRITERS_INVALID = Code(
    "MEMORY_MODEL_WRITERS_INVALID",
    ERROR,
    "MODEL_WRITERS is not a list, or two lists for one variable differ.",
    """Write the agents in brackets, or `[]` for none. The list holds for the variable in the whole project, so every
    list for it must name the same agents. A difference between two agents is a warning.""",
    """
      MEMORY:
        session:
          - plan
    -       MODEL_WRITERS: Billing
    +       MODEL_WRITERS: [Billing]
      ON_START:
        SET: plan = "basic"
    """,
)
WRITER_NAME_INVALID = Code(
    "SESSION_MODEL_WRITERS_INVALID",
    ERROR,
    "An element of MODEL_WRITERS is not an agent's name.",
    "Each element is one name. To let no model write the variable, leave the list empty.",
    """
      MEMORY:
        session:
          - plan
    -       MODEL_WRITERS: [Billing, ""]
    +       MODEL_WRITERS: [Billing]
      ON_START:
        SET: plan = "basic"
    """,
)
READONLY_MISMATCH = Code(
    "SESSION_READONLY_DECLARATION_MISMATCH",
    WARNING,
    "A session variable is READONLY in one agent and not in another.",
    "READONLY in any agent binds the models of all of them. Say so in each, so that no file misleads its reader.",
    """
      MEMORY:
        session:
          - plan
    +       READONLY: true
      ON_START:
        SET: plan = "basic"
      # file: agents/billing.agent.abl
      AGENT: Billing
      GOAL: "Settle bills"
      MEMORY:
        session:
          - plan
            READONLY: true
      ON_START:
        SET: plan = "paid"
    """,
)
INVALID_SCOPE = Code(
    "MEMORY_INVALID_SCOPE",
    WARNING,
    "A persistent path has an unknown SCOPE.",
    "The scopes are `user`, `project` and `execution_tree`. With any other word the value is kept for the user.",
    """
      MEMORY:
        persistent:
          - PATH: workflow.ticket
    -       SCOPE: workflow
    +       SCOPE: execution_tree
    """,
    formerly="invalid-value",
)
INVALID_ACCESS = Code(
    "MEMORY_INVALID_ACCESS",
    WARNING,
    "A persistent path has an unknown ACCESS.",
    "It takes `read`, `write` or `readwrite`. With any other word the agent may both read and write the value.",
    """
      MEMORY:
        persistent:
          - PATH: user.tier
    -       ACCESS: readonly
    +       ACCESS: read
    """,
    formerly="invalid-value",
)

_EVENTS = (
    "session:start, session:end, agent:NAME:before, agent:NAME:after, tool:NAME:after, entity:NAME:extracted, "
    "step:enter:NAME or step:exit:NAME"
)
_RENAMED_EVENTS = {"ON_START": "session:start", "ON_END": "session:end"}
_UNSAFE_SEGMENTS = ("", "__proto__", "prototype", "constructor")


@entry_rule(Tag.RECALL_EVENT)
def event_exists(event: Node) -> Iterator[Finding]:
    if event.parts or is_half_typed(event) or "{{" in event.value:
        return
    guess = _RENAMED_EVENTS.get(event.value) or nearest(event.value, _RENAMED_EVENTS.values())
    subject = f"{quote(event.value)} is not a recall event." if event.value else "ON has no event."
    yield UNKNOWN_RECALL_EVENT.at(
        event.value_place,
        subject + (did_you_mean(guess) or f" Use {_EVENTS}."),
        change_to(event.value_place, guess),
        severity=WARNING if event.value == "search:before" else None,
    )


@entry_rule(Tag.LIFETIME)
def lifetime_has_a_unit(ttl: Node) -> Iterator[Finding]:
    amount, unit = ttl.value[:-1], ttl.value[-1:]
    if ttl.value and "{{" not in ttl.value and not (amount.replace(".", "", 1).isdecimal() and unit in "smhd"):
        message = f'{ttl.key} takes a number and s, m, h or d, such as "30d", not {quote(ttl.value)}.'
        yield INVALID_VALUE.at(ttl.value_place, message)


@entry_rule(Tag.MEMORY_SOURCE)
def source_is_retired(source: Node) -> Iterator[Finding]:
    # One guide shows `source` in a MEMORY that has no `session` list.
    group = source.enclosing(Tag.MEMORY_GROUP)
    if group is not None and group.name == "session" and not is_half_typed(source):
        message = f"{quote(source.key)} is retired. 'READONLY: true' keeps the model from writing a variable."
        yield E493.at(source.key_place, message, partial(_replace_source, source))


def _replace_source(source: Node) -> Iterator[Fix]:
    if source.value.lower() == "tool" and source.parent is not None and not source.parent.child("READONLY"):
        written = source.source.place._replace(row=source.row, column=source.column)
        yield Fix("Change to 'READONLY: true'", [edits.replace(written, "READONLY: true")], safe=True, preferred=True)
    else:
        yield from key_removal(source, preferred=True)


@agent_rule()
def hidden_paths_are_plain(unit: Unit) -> Iterator[Finding]:
    for declared in declarations(unit):
        path = declared.path
        if is_off(declared.node, "MODEL_VISIBLE") and not _is_plain(path):
            dotted = path.replace("[", ".").replace("]", "")
            is_numeric = all(index.partition("]")[0].isdecimal() for index in path.split("[")[1:])
            guess = dotted if is_numeric and _is_plain(dotted) else None
            advice = f"Write {quote(guess)}." if guess else "Hide a parent whose path is plain names between dots."
            end = declared.place._replace(column=declared.place.end_column - len(path))
            yield HIDDEN_PATH_UNSUPPORTED.at(
                declared.place, f"{quote(path)} cannot be hidden from the model. {advice}", rename_to(end, guess)
            )


def _is_plain(path: str) -> bool:
    return not any(sign in path for sign in "*[]") and not any(part in _UNSAFE_SEGMENTS for part in path.split("."))


@entry_rule(Tag.MODEL_WRITERS)
def writers_are_a_list(writers: Node) -> Iterator[Finding]:
    if not is_half_typed(writers) and not is_list(writers):
        message = f"{writers.key} takes a list of agents in brackets, or [] for none."
        yield WRITERS_INVALID.at(writers.value_place, message, partial(_bracket, writers))
        return
    group = writers.enclosing(Tag.MEMORY_GROUP)
    code = WRITER_NAME_INVALID if group is not None and group.name == "session" else WRITERS_INVALID
    for item in writers.items:
        if item.source.text and not item.value.strip():
            yield code.at(item.source.place, "An agent's name cannot be empty.", partial(_drop_writer, item))


def _bracket(writers: Node) -> Iterator[Fix]:
    names = [item.value for item in writers.items]
    if names and all(name.isidentifier() and name.lower() not in ("true", "false", "null", "none") for name in names):
        yield Fix("Put it in brackets", [edits.set_value(writers, f"[{writers.source.text}]")], True, True)


def _drop_writer(item: Node) -> Iterator[Fix]:
    yield Fix("Remove the empty name", edits.remove(item), preferred=True)


@project_rule(needs_whole_project=False)
def writer_lists_agree(unit: Unit, view: View) -> Iterator[Finding]:
    first_here: dict[str, WriterRule] = {}
    for rule in writer_lists(unit):
        first = first_here.setdefault(rule.path, rule)
        if first.writers != rule.writers:
            related = [Related(first.place, "The other list.")]
            yield WRITERS_INVALID.at(rule.place, _disagreement(rule, "an earlier list"), related=related)
        elif first is rule:
            elsewhere = (other for other in view.lookup(model_writers, rule.path) if other.agent != unit.name)
            if rival := next((other for other in elsewhere if other.writers != rule.writers), None):
                yield WRITERS_INVALID.at(
                    rule.place,
                    _disagreement(rule, f"the list in {quote(rival.agent)}"),
                    severity=WARNING,
                    related_facts=[RelatedFact(rival.anchor, "The other list.")],
                )


def _disagreement(rule: WriterRule, other: str) -> str:
    return f"The writers of {quote(rule.path)} differ from {other}. All lists for one variable must agree."


@project_rule(needs_whole_project=False)
def readonly_is_stated_everywhere(unit: Unit, view: View) -> Iterator[Finding]:
    if not view.keys(readonly_marks):
        return
    for declared in declarations(unit):
        node, marks = declared.node, view.lookup(readonly_marks, declared.path)
        if declared.is_persistent or not marks or any(mark.agent == unit.name for mark in marks):
            continue
        if (is_off(node, "READONLY") or lacks(node, "READONLY")) and not node.child("SOURCE", "DERIVED"):
            flag = node.child("READONLY")
            yield READONLY_MISMATCH.at(
                flag.value_place if flag else declared.place,
                f"{quote(declared.path)} is READONLY in {quote(marks[0].agent)}, which binds this agent's model too.",
                partial(_make_readonly, node),
                related_facts=[RelatedFact(marks[0].anchor, "Marked here.")],
            )


def _make_readonly(declaration: Node) -> Iterator[Fix]:
    if not declaration.inline and not declaration.expanded:
        yield Fix("Mark it 'READONLY: true'", [edits.set_child(declaration, "READONLY", "true")], preferred=True)
