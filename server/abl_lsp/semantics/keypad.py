"""What a finish key with no digits ahead of it means for a whole call."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.options import choice
from abl_lsp.semantics.profiles import agent_profile_names
from abl_lsp.syntax.layout import Owner


@derived
def _sets_lone_key_as_input(unit: Unit) -> bool:
    settings = unit.nodes(Tag.FINISH_KEY_ALONE)
    return any(choice(node) == "input" and node.enclosing(Tag.LISTENING) for node in settings)


@Table
def profiles_with_lone_key_input(unit: Unit, _: Anchors) -> Iterator[tuple[str, bool]]:
    """By name: the profiles that set `finishKeyAlone: input`."""
    if unit.owner is Owner.PROFILE and _sets_lone_key_as_input(unit):
        yield unit.name, True


def takes_lone_key_as_input(view: View, unit: Unit) -> bool:
    """The agent, or one of its profiles, sets `finishKeyAlone: input` for the whole call."""
    return _sets_lone_key_as_input(unit) or any(
        view.has(profiles_with_lone_key_input, name) for name in agent_profile_names(view, unit)
    )
