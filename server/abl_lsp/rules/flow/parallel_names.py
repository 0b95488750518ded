"""The variables of a PARALLEL block: each is bound once, and only after all of the calls have settled."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Entry, Occurrence, ancestry
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, Code, Finding, Fix, Related
from abl_lsp.rules.flow.parallel_shape import in_parallel
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.parallel import LONGEST_CHAIN, MOST_CALLS
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import finished, is_whole, lacks
from abl_lsp.semantics.parallel import Binding, bindings, parallel_calls, waits_for_all
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

_TWO_CALLS = "  - CALL: list_loans\n    AS: loans\n  - CALL: read_fines\n"

NAME_CONFLICT = Code(
    "PARALLEL_NAME_CONFLICT",
    ERROR,
    "A PARALLEL block binds one name twice, or binds `result`.",
    "AS, ERROR_AS, STATUS_AS, the targets of SET and the names of items must all differ. SET reads `result`.",
    in_parallel(_TWO_CALLS + "-   AS: loans\n+   AS: fines"),
)
CROSS_CALL_READ = Code(
    "PARALLEL_CROSS_CALL_READ",
    ERROR,
    "A call of a PARALLEL block reads what the block has yet to write.",
    """A call sees the session as it was before the step, and the result of the one call that it names after AFTER. The
    targets of SET, ERROR_AS and STATUS_AS can be read only once the block is done.""",
    in_parallel(_TWO_CALLS + "+   AFTER: loans\n    WHEN: loans.titles IS SET"),
)
DEPENDENCY_INVALID = Code(
    "PARALLEL_DEPENDENCY_INVALID",
    ERROR,
    "An AFTER names no call that can be waited for.",
    "It takes the AS name of another call of the block, and needs `WAIT: all`. A chain is at most 3 deep.",
    in_parallel(_TWO_CALLS + "-   AFTER: loan\n+   AFTER: loans"),
)


@entry_rule(Tag.PARALLEL)
def names_differ(block: Node) -> Iterator[Finding]:
    first_of: dict[str, Binding] = {}
    for binding in bindings(block):
        yield from _conflict(binding, first_of.setdefault(binding.name, binding))
    for call in parallel_calls(block):
        # An item's name holds within its call, so two calls may share one.
        own: dict[str, Binding] = {}
        for node in call.all("ITEM_AS", "INDEX_AS"):
            if name := node.part("local"):
                local = Binding(name.text, name.place, node.name, call)
                yield from _conflict(local, first_of.get(local.name) or own.setdefault(local.name, local))


def _conflict(binding: Binding, first: Binding) -> Iterator[Finding]:
    if binding.name == "result":
        yield NAME_CONFLICT.at(binding.place, "In a PARALLEL block, 'result' is each call's own. Choose another name.")
    elif first is not binding:
        message = f"{quote(binding.name)} is already bound by {first.key} in this block. Choose another name."
        yield NAME_CONFLICT.at(binding.place, message, related=[Related(first.place, "Bound here.")])


def _calls_by_name(block: Node) -> dict[str, Node]:
    return {binding.name: binding.holder for binding in reversed(bindings(block)) if binding.key == "AS"}


@entry_rule(Tag.PARALLEL)
def awaited_calls_exist(block: Node) -> Iterator[Finding]:
    calls, named = parallel_calls(block), _calls_by_name(block)
    for call in calls[:MOST_CALLS]:
        after = finished(call, "AFTER")
        if after is None or not after.value:
            continue
        place, chain = after.value_place, _awaited_by(call, named)
        if after.value not in named:
            if all(map(is_whole, calls)):
                guess = nearest(after.value, [name for name, other in named.items() if other is not call])
                guess = guess or next((name for name, other in named.items() if other.get("CALL") == after.value), None)
                message = f"No call of this block has `AS: {after.value[:80]}`.{did_you_mean(guess)}"
                yield DEPENDENCY_INVALID.at(place, message, change_to(place, guess))
        elif call in chain:
            if call.row == max(other.row for other in chain):
                yield DEPENDENCY_INVALID.at(place, f"By waiting for {quote(after.value)}, this call waits for itself.")
        elif waits_for_all(block) is False:
            yield DEPENDENCY_INVALID.at(after.key_place, "AFTER needs `WAIT: all`.")
        elif len(chain) == LONGEST_CHAIN + 1:
            yield DEPENDENCY_INVALID.at(place, f"A chain of AFTER may be at most {LONGEST_CHAIN} deep.")


def _awaited_by(call: Node, named: dict[str, Node]) -> list[Node]:
    """The calls that must settle first, nearest first. In a cycle, the call itself is one."""
    chain: list[Node] = []
    while (earlier := named.get(call.get("AFTER"))) and earlier not in chain and len(chain) <= MOST_CALLS:
        chain.append(earlier)
        call = earlier
    return chain


@entry_rule(Tag.PARALLEL)
def calls_read_only_what_is_there(block: Node) -> Iterator[Finding]:
    bound = {binding.name: binding for binding in reversed(bindings(block))}
    reported = set()
    for use, call in _reads_in(block):
        binding = next((bound[name] for name in ancestry(use.name) if name in bound), None)
        if binding is None or (call, binding.name) in reported:
            continue
        reported.add((call, binding.name))
        related = [Related(binding.place, "Bound here.")]
        if binding.key != "AS":
            message = f"{quote(binding.name)} is bound by {binding.key} once the block is done, so no call can read it."
            yield CROSS_CALL_READ.at(use.place, message, related=related)
        elif binding.holder is not call and _waits_for_another(call, binding.name, bound):
            message = f"{quote(binding.name)} comes from a call that runs at the same time. Wait for it with AFTER."
            yield CROSS_CALL_READ.at(use.place, message, partial(_wait_for, call, binding.name), related=related)


def _waits_for_another(call: Node, name: str, bound: dict[str, Binding]) -> bool:
    """Or for none. An AFTER that names no call may be meant for this one."""
    return lacks(call, "AFTER") or (call.get("AFTER") != name and call.get("AFTER") in bound)


def _reads_in(block: Node) -> Iterator[tuple[Occurrence, Node]]:
    """Each with its call."""
    assert isinstance(block.chunk, Entry)
    for use in block.chunk.occurrences.get(Kind.VARIABLE, ()):
        call = use.node.enclosing(Tag.PARALLEL_CALL)
        is_read = use.role is Role.READ and not use.is_granted and use.node.tag is not Tag.AWAITED_CALL
        if call is not None and is_read and call.enclosing(Tag.PARALLEL) is block:
            yield use, call


def _wait_for(call: Node, name: str) -> Iterator[Fix]:
    head = call.child("CALL")
    if head and not head.inline and not call.child("AFTER"):
        yield Fix(f"Add 'AFTER: {name}'", [edits.insert_after(head, f"AFTER: {name}")], preferred=True)
