"""Which of the levels where a line can stand is meant, for a line that is being typed."""

from __future__ import annotations

from abl_lsp.schema.documents import AGENT_DOCUMENT
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form
from abl_lsp.semantics.levels import TEXT_FORMS, Fit, Level, depth_of, key_of, level_of
from abl_lsp.spelling import meant_by
from abl_lsp.syntax.lines import read_line


def level_meant(levels: list[Level], text: str, is_finished: bool) -> Level | None:
    """Its own if it fits there, and else the nearest that it fits best. None if it should be left as it is.

    A line `is_finished` once Enter is pressed: a key that has no value then will not get one.
    """
    here, depth = level_of(levels, text), depth_of(text, levels[0].holder.chunk.tab_width)
    if _is_a_signature(text):
        return next((level for level in levels if level.spec.line and level.spec.line.tag is Tag.TOOL), None)
    opens_a_block = is_finished and text.rstrip().endswith(":")
    own_fit = Fit.NONE if here is None else _fit(here, text, opens_a_block)
    rivals = [(_fit(level, text, opens_a_block), level) for level in levels]
    for fit, level in sorted(rivals, key=lambda rival: (-rival[0], abs(rival[1].depth - depth))):
        if fit <= own_fit:
            break
        if here is None:
            return level
        if own_fit is Fit.TOLERATED:
            is_wanted = level.depth > depth
        elif own_fit is Fit.OPEN:
            is_wanted = _is_no_name(text, here, level, opens_a_block)
        else:
            is_wanted = fit is not Fit.OPEN or _is_a_name(text, here, level)
        if is_wanted:
            return level
    # The first line of a block sets its depth.
    return here if here and own_fit and here.above and not is_finished else None


def _is_a_signature(text: str) -> bool:
    return text.partition("(")[0].strip().isidentifier() and "->" in text


def _fit(level: Level, text: str, opens_a_block: bool) -> Fit:
    key = key_of(text)
    if not read_line(text).has_dash:
        row = level.spec.find(key)
        # `HANDOFF:` with no agent behind it is the section, and not the action.
        needs_a_name = row is not None and row.value is not None and row.value.form is Form.NAME
        if level.has(key) or (opens_a_block and needs_a_name and AGENT_DOCUMENT.spells(key)):
            return Fit.NONE
    return level.fit(text)


def _is_no_name(text: str, here: Level, other: Level, opens_a_block: bool) -> bool:
    """Whether a line that could be a name or a value of the author's here is rather a key of another level."""
    key, has_dash = key_of(text), read_line(text).has_dash
    holder, item = (other.spec.item, here.spec.item) if has_dash else (other.spec, None)
    is_text = item is not None and item.value is not None and item.value.form in TEXT_FORMS and not item.keys
    row = holder.find(key) if holder and holder.spells(key) and not is_text else None
    return row is not None and (key.isupper() or (opens_a_block and row.item is not None))


def _is_a_name(text: str, here: Level, other: Level) -> bool:
    """Whether a line that does not fit here is an item, or a name of the author's, at another level."""
    key, named = key_of(text), other.spec.named
    if read_line(text).has_dash:
        return other.spec.item is not None and not (key and here.spec.item)
    # Any word could be one, so it has to be expected there, and be no key that is misspelt or repeated.
    is_expected = named is not None and (bool(named.snippet) or any(node.spec is named for node in other.above))
    is_key_here = here.spec.find(key) or meant_by(key, [row.name for row in here.spec.keys])
    return bool(key) and is_expected and not key.isupper() and not is_key_here
