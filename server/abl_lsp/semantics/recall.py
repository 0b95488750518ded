"""Which stored paths an agent loads by itself."""

from __future__ import annotations

from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.terms import variable_name


@derived
def recalled_at_start(unit: Unit) -> frozenset[str]:
    """The paths that are loaded before the agent does anything."""
    events = ("session:start", "agent:*:before", f"agent:{unit.name}:before")
    rules = (event.parent for event in unit.nodes(Tag.RECALL_EVENT) if event.parent and event.value in events)
    return frozenset(variable_name(path.value) for rule in rules for paths in rule.all("PATHS") for path in paths.items)
