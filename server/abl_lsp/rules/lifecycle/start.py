"""ON_START: its assignments, its branches and their lists of actions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, INFO, WARNING, Code, Finding, Fix
from abl_lsp.rules.moves import as_item, removal
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.actions import listed_actions, setting_of
from abl_lsp.semantics.calls import Call, read_call
from abl_lsp.semantics.certainty import is_half_typed, is_whole
from abl_lsp.syntax.tree import Node

E380 = Code(
    "E380",
    ERROR,
    "SET or CALL stands directly in a start branch.",
    "A branch holds a condition and a welcome. Anything else that it does goes in its DO list.",
    """
      ON_START:
        BRANCHES:
          - ELSE:
            RESPOND: "Welcome."
    -       SET: greeted = true
    +       DO:
    +         - SET: greeted = true
    """,
)
E393 = Code(
    "E393",
    ERROR,
    "A SET in ON_START assigns nothing.",
    "Write `name = value` after the key, or one assignment on each line below it.",
    """
      ON_START:
    -   SET: greeted
    +   SET: greeted = true
    """,
)
W380 = Code(
    "W380",
    WARNING,
    "An entry in a start branch's DO list cannot be read.",
    "The entry is skipped. Each entry is a `- ` item with SET, CALL, HANDOFF or a language action.",
    """
      ON_START:
        BRANCHES:
          - ELSE:
            DO:
    -         - ASSIGN: greeted = true
    +         - SET: greeted = true
    """,
)
W381 = Code(
    "W381",
    WARNING,
    "An entry in a start branch's DO list is dropped.",
    """The list runs SET, CALL with AS, one HANDOFF and language actions. The welcome goes beside the list. The platform
    has the codes W381 to W387 for such entries, and does not publish which is which.""",
    """
      ON_START:
        BRANCHES:
          - ELSE:
    +       RESPOND: "Welcome."
            DO:
    -         - RESPOND: "Welcome."
              - SET: greeted = true
    """,
)
W388 = Code(
    "W388",
    WARNING,
    "A handoff in ON_START is empty, or is not the first.",
    "A session starts with at most one handoff. To choose between agents, use BRANCHES.",
    """
      ON_START:
        DO:
          - HANDOFF: Billing
    -     - HANDOFF:
      HANDOFF:
        - TO: Billing
          WHEN: true
    """,
)
BRANCH_DO_ACTIVATED = Code(
    "ON_START_BRANCH_DO_ACTIVATED",
    INFO,
    "A start branch's DO list runs when the session starts.",
    "The platform gives this notice on every such list. It is no mistake.",
    """
      ON_START:
        BRANCHES:
          - ELSE:
            RESPOND: "Welcome."
    -       DO:
    -         - SET: greeted = true
    """,
)


@entry_rule(Tag.START_SET)
def assignments_have_values(holder: Node) -> Iterator[Finding]:
    for node in (holder, *holder.children):
        target = node.part("target")
        if target and not node.part("expression"):
            yield E393.at(target.place, f"{quote(target.text)} is given no value. Write `name = value`.")


@entry_rule(Tag.START_BRANCH_ACTION)
def branch_actions_are_listed(node: Node) -> Iterator[Finding]:
    # WITH and AS go where their CALL goes.
    if node.name in ("SET", "CALL") and not is_half_typed(node):
        message = f"{node.name} must be an item of the branch's DO list."
        yield E380.at(node.key_place, message, partial(_move_into_list, node))


def _move_into_list(node: Node) -> Iterator[Fix]:
    branch = node.parent
    if branch is None or node.inline or node.dash >= 0 or branch.child("WITH", "AS"):
        return
    holder = branch.child("DO")
    if holder is None:
        listed = edits.indent(edits.block("DO:", as_item(node)), edits.indentation(node), node.chunk.file)
        moved = [edits.replace(node.place._replace(column=0), listed)]
    else:
        add = edits.prepend_child if node.row < holder.row else edits.append_child
        moved = [add(holder, edits.with_comments(node, as_item(node))), *edits.take(node)]
    yield Fix(f"Move {node.name} into DO", moved, preferred=True)


@entry_rule(Tag.START_BRANCH_DO)
def branch_lists_run(holder: Node) -> Iterator[Finding]:
    if holder.items:
        yield BRANCH_DO_ACTIVATED.at(
            holder.key_place, "This list runs at the start of a session that takes its branch."
        )
    actions = listed_actions(holder)
    for action in actions:
        call = read_call(action) if action.tag is Tag.CALL else None
        if call and _has_no_result_name(call):
            message = "A CALL without AS is dropped from the DO list of a start branch. Name its result."
            yield W381.at(action.key_place, message, partial(_name_result, call))
    yield from _further_handoffs(actions, W381)


def _has_no_result_name(call: Call) -> bool:
    """It is certain that no AS is written, below the CALL or beside it. An empty one has its own finding."""
    item = call.node.parent
    is_finished = is_whole(call.node) and item is not None and is_whole(item)
    return is_finished and not call.result_name and setting_of(call.node, "AS") is None


def _name_result(call: Call) -> Iterator[Fix]:
    if call.tool.isidentifier() and not call.node.inline:
        line = f"AS: {call.tool}_result"
        yield Fix(f"Add {quote(line)}", [edits.append_child(call.node, line)], preferred=True)


@entry_rule(Tag.ON_START)
def there_is_one_handoff(start: Node) -> Iterator[Finding]:
    yield from _further_handoffs([action for holder in start.all("DO") for action in listed_actions(holder)], W388)


def _further_handoffs(actions: list[Node], code: Code) -> Iterator[Finding]:
    handoffs = [action for action in actions if action.name == "HANDOFF" and action.value]
    for handoff in handoffs[1:]:
        message = f"This handoff is dropped: the list already hands off to {quote(handoffs[0].value)}."
        yield code.at(handoff.key_place, message, partial(removal, handoff, "Remove this handoff"))
