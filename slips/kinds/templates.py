"""Braces that are missing, or that stand where they do not belong."""

from __future__ import annotations

from collections.abc import Iterator

from slips.reads import Site, formulas, templates
from slips.sample import Part, Sample
from slips.slip import Kind, Slip, Typist, replaced
from slips.variables import scope_at, variable_in


class Broken(Kind):
    UNCLOSED_TAG = "`{{x}`"
    UNOPENED_TAG = "`{x}}`"
    UNCLOSED_BLOCK = "Block with no closer"
    MISMATCHED_BLOCK = "Block with the wrong closer"
    SINGLE_BRACES = "`{x}` around a known name"
    DOLLAR_BRACES = "`${x}` around a known name"
    IN_FORMULA = "`{{ }}` inside a formula"
    IN_CONDITION = "`{{ }}` inside a condition"


def slips(sample: Sample, typist: Typist) -> Iterator[Slip]:
    for part in sample.parts:
        yield from _in_tags(part)
        yield from _around_names(sample, part)


def _in_tags(part: Part) -> Iterator[Slip]:
    for key, template in templates(part):
        for tag in template.tags:
            written = key.value.at(tag.source)
            # A third brace would make up for the one that is dropped.
            if written.text + "}" not in key.value.text and "{" + written.text not in key.value.text:
                yield replaced(Broken.UNCLOSED_TAG, written, written.text[:-1])
                if tag.kind == "value":
                    yield replaced(Broken.UNOPENED_TAG, written, written.text[1:])
            if tag.kind == "closer":
                wrong = "{{/each}}" if tag.block_name == "if" else "{{/if}}"
                yield replaced(Broken.UNCLOSED_BLOCK, written, "", [key.value])
                yield replaced(Broken.MISMATCHED_BLOCK, written, wrong, [key.value])


def _around_names(sample: Sample, part: Part) -> Iterator[Slip]:
    text = part.root.lines
    for formula in formulas(part):
        scope = scope_at(sample, part, formula)
        for path in formula.paths():
            if not variable_in(scope, path.text) and not path.text.startswith(("intent.", "input.", "locale.")):
                continue
            tag, braced = text.part(path.start - 2, path.end + 2), "{{" + path.text + "}}"
            if formula.site is Site.TEMPLATE and tag.text == braced:
                yield replaced(Broken.SINGLE_BRACES, tag, braced[1:-1])
                yield replaced(Broken.DOLLAR_BRACES, tag, "$" + braced[1:-1])
            elif formula.is_condition:
                yield replaced(Broken.IN_CONDITION, path, braced)
            elif formula.site is Site.SET and formula.tree.kind in ("binary", "call", "choice"):
                yield replaced(Broken.IN_FORMULA, path, braced)
