"""Completion on a wrongly indented line: what fits at another level, with the indentation that it needs there."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.features.completion_keys import keys_and_entries
from abl_lsp.features.completion_site import Site
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.semantics.levels import Fit, depth_of, is_prose, level_of, levels_at


def keys_nearby(site: Site, offered: list[Suggestion]) -> Iterator[Suggestion]:
    """Those of the other levels, the nearest first, unless something `offered` at its own starts as the word does."""
    typed, document = site.typed, site.document
    starts_line = site.start == site.shape.start and site.trigger in ("", " ") and not site.rest.strip()
    if not starts_line or document.is_yaml or any(_starts_with(item, typed) for item in offered):
        return
    if (site.trigger and not site.is_after_dash) or is_prose(document, site.line):
        return
    levels = levels_at(document, site.line)
    text = site.text[: site.start] + (typed or "word")
    here = level_of(levels, text)
    may_be_a_name = here is not None and Fit.OPEN in (here.fit(text), here.fit(f"{text}:"))
    if may_be_a_name and not typed.isupper():
        return
    depth = depth_of(text, levels[0].holder.chunk.tab_width)
    for level in sorted(levels, key=lambda level: abs(level.depth - depth)):
        if level is not here and (not site.is_after_dash or level.fit("-")):
            for item in keys_and_entries(site, level.holder, level.spec):
                if _starts_with(item, typed):
                    yield item._replace(margin=level.margin)


def _starts_with(item: Suggestion, typed: str) -> bool:
    return item.label.removeprefix("- ").lower().startswith(typed.lower())
