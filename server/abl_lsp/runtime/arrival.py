"""What follows from a transfer's values: what the target still asks for, and what it may have been copied."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.runtime.transfer import Delivered, Passage
from abl_lsp.runtime.values import Unknown, because, unknown_in
from abl_lsp.semantics.fields import Field, fields
from abl_lsp.semantics.payload import Way

_SOURCE_UNSTATED = because("no page says which source of SATISFIED_BY a passed value counts as")


class Question(NamedTuple):
    field: Field
    # Why it is unknown whether the value arrives. None if it does not.
    unless: Unknown | None


def questions(passage: Passage) -> Iterator[Question]:
    """The required fields that the transfer does not fill. One in a step is asked if the flow gets there."""
    target = passage.target
    sent = {found.carried.name for found in passage.delivered if found.carried.way is not Way.UNASKED}
    known = set(passage.caller.values.paths())
    for name, field in fields(target.unit).items() if target.unit else ():
        if not field.is_always_asked_for:
            continue
        # The host could supply any name at all, which is no reason to doubt every question.
        data = target.read(name).data if name in sent or name in known else None
        if data is None or isinstance(data, Unknown):
            yield Question(field, unknown_in([data]))
        elif field.node.child("satisfied_by"):
            yield Question(field, _SOURCE_UNSTATED)


def copied(passage: Passage) -> Iterator[Delivered]:
    """The caller's own values that a local transfer may copy, though the route does not name them."""
    caller = passage.caller
    named = {found.carried.name for found in passage.delivered if found.held.data is not None}
    named.update(attached.granted.carried.source for attached in passage.granted)
    for path in caller.values.paths():
        carried = None if path in named else passage.crossing.unnamed_outward(path)
        if carried and carried.way is Way.COPY and carried.doubt and (held := passage.unnamed(path)).data is not None:
            yield Delivered(carried, held)
