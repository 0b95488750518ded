"""How a PARALLEL block is written: its layout, its options and its limits."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, Code, Finding
from abl_lsp.rules.moves import align_with
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, lacks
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
LIMIT_EXCEEDED = Code(
    "PARALLEL_LIMIT_EXCEEDED",
    ERROR,
    "A PARALLEL block asks for more than the platform allows.",
    """A block has at most 10 calls and 20 requests, where a FOR_EACH counts as its MAX_ITEMS, 10 by default. At most 10
    requests run at once, a call is tried again at most 3 times, and no TIMEOUT is above 120 seconds.""",
    in_parallel("  - CALL: list_loans\n-   RETRY: 5\n+   RETRY: 3"),
)


@entry_rule(Tag.PARALLEL_CALL)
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
