"""How a PARALLEL block is written: its layout, its options and its limits."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules.common_codes import IGNORED_KEY, PARALLEL_EXPRESSION_INVALID
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Related
from abl_lsp.rules.moves import align_with
from abl_lsp.rules.scopes import entry_rule, layout_rule, project_rule
from abl_lsp.rules.wording import change_to, quote, series
from abl_lsp.schema.parallel import DEFAULT_MAX_ITEMS, LIST_KEYS, LONGEST_TIMEOUT_MS, MOST_CALLS, MOST_REQUESTS
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import finished, is_half_typed, is_whole, lacks
from abl_lsp.semantics.flow import reasons
from abl_lsp.semantics.options import boolean, choices, is_on
from abl_lsp.semantics.parallel import milliseconds, parallel_calls, successes_awaited, waits_for_all
from abl_lsp.spelling import nearest
from abl_lsp.syntax.peg import brackets
from abl_lsp.syntax.tree import Node

_STEP = """
    TOOLS:
      list_loans() -> {titles: string[]}
        effect: read_only
      read_fines() -> {total: number}
        effect: read_only
    FLOW:
      load:
        REASONING: false
"""
in_step = partial(framed, _STEP + "        ...")
in_parallel = partial(framed, _STEP + "        PARALLEL:\n          ...")

E580 = Code(
    "E580",
    ERROR,
    "PARALLEL has a value on its own line.",
    "The calls and the options go on the lines below it.",
    in_step("- PARALLEL: list_loans\n+ PARALLEL:\n+   - CALL: list_loans"),
)
E581 = Code(
    "E581",
    ERROR,
    "A key in a PARALLEL block is unknown, or is not in upper case.",
    "The options and the keys of a call are closed sets.",
    in_parallel("  - CALL: list_loans\n-   RETRIES: 2\n+   RETRY: 2"),
)
E583 = Code(
    "E583",
    ERROR,
    "A line of a PARALLEL block is out of place.",
    """The calls stand either directly below PARALLEL, or below CALLS with the options beside that. The keys of a call
    stand level with its CALL, and not below it as they do in a step.""",
    in_parallel("  - CALL: list_loans\n-     AS: loans\n+   AS: loans"),
)
E584 = Code(
    "E584",
    ERROR,
    "A value in a PARALLEL block has the wrong form.",
    "A duration is a whole number above 0, with `ms` or `s` if you like. DEFAULT is JSON on one line.",
    in_parallel("  - CALL: list_loans\n-   TIMEOUT: 1m\n+   TIMEOUT: 60s"),
)
E585 = Code(
    "E585",
    ERROR,
    "An item of a PARALLEL block does not open with CALL and a tool's name alone.",
    "The arguments go under WITH, and the name of the result after AS, on lines of their own.",
    in_parallel("- - CALL: list_loans AS loans\n+ - CALL: list_loans\n+   AS: loans"),
)
E586 = Code(
    "E586",
    ERROR,
    "A PARALLEL block has no call.",
    "List at least one, directly below PARALLEL or below CALLS.",
    in_parallel("  TIMEOUT: 10s\n+ CALLS:\n+   - CALL: list_loans"),
)
E587 = Code(
    "E587",
    WARNING,
    "An agent in YAML has `parallel` or `on_partial`.",
    "Both exist only in the text form. The platform refuses them; like every finding in YAML, this is a warning here.",
    """
      # file: agents/desk.agent.yaml
      agent: Desk
      goal: Help members
      flow:
        load:
          reasoning: false
    -     parallel:
    -       - call: list_loans
    """,
)
SOURCE_INVALID = Code(
    "PARALLEL_SOURCE_INVALID",
    ERROR,
    "A PARALLEL block has an unknown WAIT, or a key about a list in a call with no FOR_EACH.",
    "ITEM_AS, INDEX_AS, FILTER, MAX_ITEMS and KEY_BY all need FOR_EACH.",
    in_parallel("- WAIT: any\n+ WAIT: first_success\n  CALLS:\n    - CALL: list_loans\n    - CALL: read_fines"),
)
STEP_SHAPE = Code(
    "PARALLEL_STEP_SHAPE",
    ERROR,
    "PARALLEL shares its step with something that it excludes, or ON_PARTIAL has no PARALLEL.",
    "A step with PARALLEL is scripted, and has no CALL, GATHER, SECURE_INPUT or HUMAN_APPROVAL of its own.",
    in_step("- CALL: list_loans\n  PARALLEL:\n+   - CALL: list_loans\n    - CALL: read_fines"),
)
OPTION_CONFLICT = Code(
    "PARALLEL_OPTION_CONFLICT",
    ERROR,
    "Two settings of a PARALLEL block rule each other out.",
    """REQUIRED and FAIL_FAST need `WAIT: all`, and WAIT cannot ask for more successes than there are calls. A FALLBACK
    is another tool that takes the same arguments.""",
    in_parallel("- WAIT: first\n+ WAIT: all\n  CALLS:\n    - CALL: list_loans\n      REQUIRED: true"),
)
REQUIRED_WITH_ON_RESULT = Code(
    "PARALLEL_REQUIRED_WITH_ON_RESULT",
    WARNING,
    "A step has both a REQUIRED call and ON_RESULT.",
    "ON_RESULT is tried first, so the failure of that call may never reach ON_FAILURE. Branch in ON_SUCCESS.",
    in_step(
        """
          PARALLEL:
            - CALL: read_fines
              AS: fines
              REQUIRED: true
        - ON_RESULT:
        + ON_SUCCESS:
            - IF: fines.total > 0
              THEN: ESCALATE
            - ELSE:
              THEN: COMPLETE
        """
    ),
)
LIMIT_EXCEEDED = Code(
    "PARALLEL_LIMIT_EXCEEDED",
    ERROR,
    "A PARALLEL block asks for more than the platform allows.",
    """A block has at most 10 calls and 20 requests, where a FOR_EACH counts as its MAX_ITEMS, 10 by default. At most 10
    requests run at once, a call is tried again at most 3 times, and no TIMEOUT is above 120 seconds.""",
    in_parallel("  - CALL: list_loans\n-   RETRY: 5\n+   RETRY: 3"),
)

_RIVALS = ("CALL", "GATHER", "SECURE_INPUT", "HUMAN_APPROVAL")


@layout_rule(Tag.PARALLEL_CALL)
def item_opens_with_its_tool(item: Node) -> Iterator[Finding]:
    call = item.child("CALL")
    if not item.children or is_half_typed(item.children[0]) or item.expanded:
        return
    if call is not item.children[0]:
        if call or lacks(item, "CALL"):
            yield E585.at(item.key_place, "An item of PARALLEL starts with `- CALL:` and the name of a tool.")
        return
    if extra := call.part("call_arguments", "target"):
        yield E585.at(extra.place, "Here CALL takes only the tool's name. Write WITH and AS on lines of their own.")
    for node in item.children:
        if node.name and not is_half_typed(node) and node.column != call.column:
            message = f"{quote(node.key)} must start in the column of its CALL."
            yield E583.at(node.key_place, message, partial(align_with, node, call))


@entry_rule(Tag.STEP)
def other_keys_of_the_step_suit_the_block(step: Node) -> Iterator[Finding]:
    block = finished(step, "PARALLEL")
    if block is None:
        if (outcome := finished(step, "ON_PARTIAL")) and lacks(step, "PARALLEL"):
            yield STEP_SHAPE.at(
                outcome.key_place, f"ON_PARTIAL needs a PARALLEL block, and {quote(step.key)} has none."
            )
        return
    rival = step.child("REASONING") if reasons(step) else finished(step, *_RIVALS)
    if rival is not None:
        name = "REASONING: true" if rival.name == "REASONING" else rival.name
        message = f"PARALLEL cannot stand in one step with {name}. Use two steps."
        yield STEP_SHAPE.at(block.key_place, message, related=[Related(rival.key_place, "In the same step.")])
    if handlers := finished(step, "ON_ERROR"):
        message = "A failed call of a PARALLEL block runs no ON_ERROR handler. Use RETRY, ON_PARTIAL and ON_FAILURE."
        yield IGNORED_KEY.at(handlers.key_place, message)
    required = [call for call in parallel_calls(block) if is_on(call, "REQUIRED")]
    if required and (branches := step.child("ON_RESULT")):
        message = "ON_RESULT is tried before ON_FAILURE, so a branch can be taken although a REQUIRED call failed."
        yield REQUIRED_WITH_ON_RESULT.at(
            branches.key_place, message, related=[Related(required[0].key_place, "Required.")]
        )


@entry_rule(Tag.PARALLEL)
def block_has_one_form(block: Node) -> Iterator[Finding]:
    options = [node for node in block.children if node.name and not is_half_typed(node)]
    if options and block.items:
        message = f"{quote(options[0].key)} cannot stand level with the calls. Put them in a list below CALLS."
        yield E583.at(options[0].key_place, message)
    elif not parallel_calls(block) and not block.source.text and all(map(is_whole, [block, *block.children])):
        yield E586.at(block.key_place, "This PARALLEL block has no call.")


@entry_rule(Tag.PARALLEL)
def options_agree(block: Node) -> Iterator[Finding]:
    wait, calls = finished(block, "WAIT"), parallel_calls(block)
    if wait is None:
        return
    if waits_for_all(block) is None and "{{" not in wait.value:
        message = f"WAIT takes {series((*choices(wait), 'a whole number from 1 up'))}."
        yield SOURCE_INVALID.at(
            wait.value_place, message, change_to(wait.value_place, nearest(wait.value, choices(wait)))
        )
    elif waits_for_all(block) is False:
        if 0 < len(calls) < successes_awaited(block):
            yield OPTION_CONFLICT.at(wait.value_place, f"WAIT asks for more successes than the {len(calls)} possible.")
        for flag in (node for holder in (block, *calls) for node in holder.all("FAIL_FAST", "REQUIRED")):
            if boolean(flag):
                message = f"{flag.name} needs `WAIT: all`."
                yield OPTION_CONFLICT.at(flag.key_place, message, related=[Related(wait.value_place, "The WAIT.")])


@entry_rule(Tag.PARALLEL)
def block_is_within_the_limits(block: Node) -> Iterator[Finding]:
    calls = parallel_calls(block)
    if len(calls) > MOST_CALLS:
        yield LIMIT_EXCEEDED.at(calls[MOST_CALLS].key_place, f"A PARALLEL block takes at most {MOST_CALLS} calls.")
    elif (requests := sum(map(_requests, calls))) > MOST_REQUESTS:
        message = (
            f"This block can make {requests} requests, and the most is {MOST_REQUESTS}. "
            f"A FOR_EACH counts as its MAX_ITEMS, {DEFAULT_MAX_ITEMS} by default."
        )
        yield LIMIT_EXCEEDED.at(block.key_place, message)
    for timeout in (node for holder in (block, *calls) for node in holder.all("TIMEOUT")):
        if milliseconds(timeout) > LONGEST_TIMEOUT_MS:
            longest, place = f"{LONGEST_TIMEOUT_MS // 1000}s", timeout.value_place
            yield LIMIT_EXCEEDED.at(place, f"A TIMEOUT is at most {longest}.", change_to(place, longest))


def _requests(call: Node) -> int:
    """The most that a call makes. A MAX_ITEMS that is itself wrong counts as one."""
    if not call.child("FOR_EACH"):
        return 1
    if lacks(call, "MAX_ITEMS"):
        return DEFAULT_MAX_ITEMS
    most = call.get("MAX_ITEMS")
    return int(most) if most.isdecimal() and len(most) < 10 and int(most) <= MOST_REQUESTS else 1


@entry_rule(Tag.PARALLEL_CALL)
def keys_of_a_call_agree(item: Node) -> Iterator[Finding]:
    lone = finished(item, *(key.name for key in LIST_KEYS))
    if lone and lacks(item, "FOR_EACH"):
        yield SOURCE_INVALID.at(lone.key_place, f"{lone.name} needs FOR_EACH, to say which list it is about.")
    fallback = item.child("FALLBACK")
    if fallback and fallback.value and fallback.value == item.get("CALL"):
        yield OPTION_CONFLICT.at(fallback.value_place, "FALLBACK names the call's own tool. To try again, use RETRY.")
    default = finished(item, "DEFAULT")
    if default and (default.is_multiline or not _is_json(default.source.text)):
        yield E584.at(default.value_place, "DEFAULT takes JSON on one line, with text and keys in double quotes.")


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


@entry_rule(Tag.PARALLEL_CALL)
def formulas_parse(item: Node) -> Iterator[Finding]:
    for parsed in (parsed for node in item.walk() for parsed in node.expressions):
        # An open bracket has a finding of its own.
        if parsed.error is not None and not parsed.is_condition and not brackets(parsed.source.text)[0]:
            message = "This formula cannot be read. If it is text, put it in quotes."
            yield PARALLEL_EXPRESSION_INVALID.at(parsed.source.place, message)


@project_rule(needs_whole_project=False, reads_yaml=True)
def yaml_has_no_parallel(unit: Unit, _: View) -> Iterator[Finding]:
    if unit.is_opaque:
        for step in unit.nodes(Tag.STEP):
            for node in step.all("PARALLEL", "ON_PARTIAL"):
                yield E587.at(node.key_place, f"{quote(node.key)} exists only in the text form, `.agent.abl`.")
