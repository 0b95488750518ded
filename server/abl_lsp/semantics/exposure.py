"""Where sensitive values can end up: all of it for reports, and what is forbidden for the rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.index.conclusions import Conclusion
from abl_lsp.index.facts import Placed
from abl_lsp.index.view import View
from abl_lsp.semantics.contents import contents_of
from abl_lsp.semantics.moves import Exit, Step, first_step
from abl_lsp.semantics.sensitivity import SourceFact, sensitive_sources
from abl_lsp.semantics.tracing import Trace
from abl_lsp.semantics.value_flow import bare_links, movements
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

# In moves of a trace. With cycles of routes each value may reach each agent, by paths as long as the project.
_BUDGET, _BUDGET_PER_VALUE = 30_000, 30


class SensitiveValue(NamedTuple):
    name: str
    agent: str
    # `memory`, `field` or `entity`.
    kind: str
    # The first step of each of its paths.
    mark: Step
    # The unmasked first, then the certain, then the nearest.
    exits: tuple[Exit, ...]
    # The limit on the work was reached, so it may have more.
    is_cut_short: bool


def sensitive_values(view: View, is_wanted: Callable[[SourceFact], bool] = lambda _: True) -> list[SensitiveValue]:
    """In the order of the files, and in each agent by name."""
    sources = list(filter(is_wanted, view.lookup(sensitive_sources)))
    trace = Trace(view, [[source] for source in sources])
    trace.find_all(_BUDGET + _BUDGET_PER_VALUE * len(sources))
    marks = (first_step(view, source) for source in sources)
    return [
        SensitiveValue(mark.name, mark.agent, mark.by, mark, tuple(value.exits), value.is_cut_short)
        for mark, value in zip(marks, trace.values, strict=True)
    ]


@Conclusion
def forbidden_exits(view: View) -> Iterator[tuple[str, Exit]]:
    """By the key of the unit that the exit stands in, each with the path from the nearest mark."""
    trace = Trace(view, [view.lookup(sensitive_sources)])
    trace.find_certain()
    (value,) = trace.values
    yield from ((found.path[-1].anchor.unit_key, found) for found in value.exits if found.is_forbidden)


def own_place(unit: Unit, exit_step: Step) -> Place:
    """Where an exit of this unit stands."""
    table = bare_links if exit_step.anchor.address.table == bare_links.name else movements
    return place_of(exit_step, table.own_source(unit, exit_step.anchor))


def place_of(step: Step, source: Placed) -> Place:
    """Where a step stands, given what its anchor stands for. In a summary that is the placeholder."""
    if not isinstance(source, Node):
        return source.place
    found = [(content.shape, place) for content, place in contents_of(source, {}) if content.path == step.name]
    return min(found, key=itemgetter(0))[1] if found else source.key_place
