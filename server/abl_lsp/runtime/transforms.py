"""A step's TRANSFORM: filter, reshape, sort and cut a list."""

from __future__ import annotations

from abl_lsp.runtime.operators import member, undocumented
from abl_lsp.runtime.state import Agent
from abl_lsp.runtime.values import Data, Held, because, unknown_in
from abl_lsp.syntax.tree import Node


def transform(agent: Agent, node: Node) -> None:
    source, item, into = (
        _setting(node, rule, key) for rule, key in (("variable", "SOURCE"), ("local", "AS"), ("target", "INTO"))
    )
    held = agent.read(source)
    if isinstance(held.data, list) and item:
        data = _cut(node, _sorted(node, _mapped(agent, node, item, held.data)))
    else:
        data = unknown_in([held.data]) or undocumented("TRANSFORM of something that is no list")
    if into:
        agent.write(into, Held(data, "made by TRANSFORM", node.key_place, held.assumed))


def _setting(node: Node, rule: str, key: str) -> str:
    """From the header, from `SOURCE: rows AS row`, or from a key of its own."""
    parts = (holder.part(rule) for holder in (node, *node.all("SOURCE")))
    return next((part.text for part in parts if part), node.get(key))


def _mapped(agent: Agent, node: Node, name: str, items: list[Data]) -> Data:
    fields, kept = node.child("MAP"), []
    for item in items:
        holds = agent.check(node.child("FILTER"), {name: item}).holds
        found = agent.evaluate(fields, "", {name: item}).data if fields and holds is True else item
        if unknown := unknown_in([holds, found]):
            return unknown
        if holds:
            kept.append(found)
    return kept


def _sorted(node: Node, items: Data) -> Data:
    field, _, direction = node.get("SORT_BY").partition(" ")
    if not field or not isinstance(items, list):
        return items
    keys = [key for item in items if isinstance(key := member(item, field), float | str)]
    if len(keys) != len(items) or len(set(map(type, keys))) > 1:
        return undocumented("sorting by such a field")
    order = sorted(range(len(items)), key=keys.__getitem__, reverse=direction.strip().lower() == "desc")
    return [items[position] for position in order]


def _cut(node: Node, items: Data) -> Data:
    limit = node.get("LIMIT")
    if not limit or not isinstance(items, list):
        return items
    return items[: int(limit)] if limit.isdecimal() and len(limit) < 10 else because("its LIMIT is no count")
