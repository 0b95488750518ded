"""The cycles of a directed graph. `graphlib` stops at the first, and each is worth a finding."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Generic, NamedTuple, TypeVar

Edge = TypeVar("Edge")


class Cycle(NamedTuple, Generic[Edge]):
    # Its first names, in order.
    names: list[str]
    length: int
    # The edge that leaves the first name.
    edge: Edge


def cycles(edges: Mapping[str, Iterable[Edge]], target: Callable[[Edge], str], *, most: int) -> Iterator[Cycle[Edge]]:
    """The cycles that a depth-first search meets, each with at most `most` of its names. A name starts at most one."""
    seen: set[str] = set()
    for start in edges:
        if start in seen:
            continue
        seen.add(start)
        # The names being visited, the edges that each has left, and the edge by which each was left.
        path, pending, taken = [start], [iter(edges[start])], list[Edge]()
        # Where on the path each name stands, until it has started a cycle.
        depths = {start: 0}
        while path:
            edge = next(pending[-1], None)
            del taken[len(path) - 1 :]
            if edge is None:
                depths.pop(path.pop(), None)
                pending.pop()
                continue
            taken.append(edge)
            name = target(edge)
            if (depth := depths.pop(name, None)) is not None:
                yield Cycle(path[depth : depth + most], len(path) - depth, taken[depth])
            elif name in edges and name not in seen:
                seen.add(name)
                depths[name] = len(path)
                path.append(name)
                pending.append(iter(edges[name]))
