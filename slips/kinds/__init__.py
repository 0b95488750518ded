"""The kinds of slip, by topic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from slips.kinds import across, logic, names, repeats, templates, types
from slips.sample import Sample
from slips.slip import Kind, Slip, Typist


class Topic(NamedTuple):
    title: str
    kinds: type[Kind]
    slips: Callable[[Sample, Typist], Iterator[Slip]]


TOPICS = (
    Topic("Names", names.Name, names.slips),
    Topic("Types", types.Mistyped, types.slips),
    Topic("Templates", templates.Broken, templates.slips),
    Topic("Said twice", repeats.Twice, repeats.slips),
    Topic("Logic", logic.Logic, logic.slips),
    Topic("Across files", across.Across, across.slips),
)
# The kinds for which a hint is enough.
HINTED = (logic.Logic.UNREACHED_AGENT, logic.Logic.UNROUTED_INTENT)


def slips_in(sample: Sample, seed: int) -> list[Slip]:
    typist = Typist(sample, seed)
    slips = (slip for topic in TOPICS for slip in topic.slips(sample, typist))
    # A project may already read as a slip would leave it, as with a `WHEN: true` above another route.
    return [slip for slip in slips if any(old.text != new for old, new in slip.changes)]
