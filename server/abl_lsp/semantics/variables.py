"""Where an agent's variables get their values, and which names it cannot be sure of."""

from __future__ import annotations

import re

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.tools import tools

_WORD = re.compile(r"\w[\w.]*")


def writes(unit: Unit) -> list[Occurrence]:
    """Assignments, gathered fields, results and CLEAR."""
    return unit.selection("writes")


@derived
def granted_uses(unit: Unit) -> list[Occurrence]:
    """Every read and write of `granted_memory.<path>`."""
    return [use for use in unit.selection("prefixed") if use.is_granted]


@derived
def assigned(unit: Unit) -> frozenset[str]:
    """The names that this agent gives a value, leaving aside what it was granted."""
    return frozenset(
        use.name for use in writes(unit) if not (use.prefix and use.is_granted) and use.node.tag is not Tag.CLEARED
    )


@derived
def tool_variables(unit: Unit) -> frozenset[str]:
    """A call binds the tool's name, `last_<tool>_result` and, without AS, each field of the result."""
    return frozenset(
        name for tool in tools(unit).values() for name in (tool.name, f"last_{tool.name}_result", *tool.results)
    )


@derived
def own_variables(unit: Unit) -> frozenset[str]:
    """Every name that this agent declares or produces."""
    state = {f"{node.parent.key}.{node.key}" for node in unit.nodes(Tag.STATE_VARIABLE) if node.parent}
    return assigned(unit) | tool_variables(unit) | state | memory(unit).keys()


@derived
def _unread_words(unit: Unit) -> dict[str, set[str]]:
    words: dict[str, set[str]] = {}
    for section, source in unit.unread():
        words.setdefault(section, set()).update(_WORD.findall(source.text))
    return words


def is_unsure(unit: Unit, name: str, *sections: str) -> bool:
    """Whether a broken or unknown line may be about this name, so that its absence proves nothing.

    `sections` are where to look, besides unknown ones; none means everywhere. A half-typed name counts.
    """
    beginnings = {name[:length] for length in range(min(3, len(name)), min(len(name), 200) + 1)}
    return any(
        not beginnings.isdisjoint(words)
        for section, words in _unread_words(unit).items()
        if not sections or not section or section in sections
    )
