"""The tools that run when a handoff returns."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, Code, Finding, Related
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.calls import Call, default_result_name, read_call
from abl_lsp.semantics.certainty import is_half_typed, is_whole
from abl_lsp.syntax.tree import Node

_on_return = partial(
    framed,
    """
    TOOLS:
      read_balance() -> {total: number}
    HANDOFF:
      - TO: Billing
        RETURN: true
        ON_RETURN:
          ...
    """,
)

E337 = Code(
    "E337",
    ERROR,
    "A CALL under ON_RETURN names no tool.",
    "The tool's name stands on the line of CALL, and WITH, AS and WHEN one level below it.",
    _on_return("- CALL:\n+ CALL: read_balance\n    AS: balance"),
)
E338 = Code(
    "E338",
    ERROR,
    "Two calls of one ON_RETURN keep their results in the same variable.",
    "A call with no AS keeps its result in `_<tool>_result`, so a tool that is called twice needs an AS.",
    _on_return("  CALL: read_balance\n  CALL: read_balance\n+   AS: balance_after"),
)


@entry_rule(Tag.ON_RETURN)
def each_call_has_a_tool_and_its_own_result(reaction: Node) -> Iterator[Finding]:
    first_of: dict[str, Call] = {}
    # An AS beside the calls has a finding of its own, and may be meant for any of them.
    is_clear = reaction.child("AS") is None
    for node in reaction.all("CALL"):
        call = read_call(node)
        if not node.source.text and node.children and not is_half_typed(node):
            yield E337.at(node.key_place, "This CALL names no tool.")
        elif call and is_clear and is_whole(node):
            name = call.result_name or default_result_name(call.tool)
            if (first := first_of.setdefault(name, call)) is not call:
                holder = node.child("AS")
                message = f"An earlier call keeps its result in {quote(name)} too. Give each call its own AS."
                place = holder.value_place if holder else call.place
                yield E338.at(place, message, related=[Related(first.place, "The earlier call.")])
