"""An agent's copy of a tool against the library's definition."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix, FixesAcrossFiles, RelatedFact
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import quote
from abl_lsp.semantics.tool_copies import Definition, Wording, definitions, wordings
from abl_lsp.semantics.tools import Tool, tools
from abl_lsp.spelling import nearest
from abl_lsp.syntax.signatures import Slot
from abl_lsp.syntax.source import Place

W721 = Code(
    "W721",
    WARNING,
    "An agent's copy of a tool differs from the project's definition.",
    """The model goes by the agent's copy, and the call runs the definition. Parameters, result and description are
    compared. Spacing, the kind of quotes and the order of parameters and fields are not, and neither is a part that
    one side leaves out altogether.""",
    """
      TOOLS:
    -   find_loan(card: number) -> object
    +   find_loan(card: string) -> object
      # file: tools/loans.tools.abl
      TOOLS:
        find_loan(card: string) -> object
    """,
)


class _Difference(NamedTuple):
    place: Place
    # What the library does, as the end of a sentence.
    clause: str
    is_in_signature: bool = True


@project_rule()
def copies_match_their_definition(unit: Unit, view: View) -> Iterator[Finding]:
    for name, copy in wordings(unit).items():
        originals = view.lookup(definitions, name)
        if not originals or copy == originals[0].wording:
            continue
        tool = tools(unit)[name]
        compared = [(list(_differences(tool, copy, original.wording)), original) for original in originals]
        differences, original = min(compared, key=lambda pair: len(pair[0]))
        for difference in differences:
            library = os.path.basename(original.anchor.address.path)
            yield W721.at(
                difference.place,
                f"This copy of {quote(name)} differs from {quote(library)}, which {difference.clause}.",
                FixesAcrossFiles(
                    partial(_copy_signature if difference.is_in_signature else _copy_text, tool, original)
                ),
                related_facts=[RelatedFact(original.anchor, "Defined here.")],
            )


def _differences(tool: Tool, copy: Wording, original: Wording) -> Iterator[_Difference]:
    """At most one for the signature, since one fix mends all of it, and one for the description."""
    if in_signature := next(_signature_differences(tool, copy, original), None):
        yield in_signature
    description = tool.node.child("description")
    if description and copy.description and original.description and copy.description != original.description:
        place = description.key_place if description.is_multiline else description.value_place
        yield _Difference(place, f"describes it as {quote(original.description)}", is_in_signature=False)


def _signature_differences(tool: Tool, copy: Wording, original: Wording) -> Iterator[_Difference]:
    signature = tool.node.signature
    if signature is None or copy.parameters is None or original.parameters is None:
        return
    parameters = dict(copy.parameters), dict(original.parameters)
    yield from _slot_differences(signature.parameters, *parameters, "parameter", tool.place)
    if signature.result is None or original.result in (None, copy.result):
        return
    place = signature.result.source.place
    if copy.result_fields is not None and original.result_fields is not None:
        fields = dict(copy.result_fields), dict(original.result_fields)
        yield from _slot_differences(signature.result.fields, *fields, "result field", place)
    yield _Difference(place, f"returns {quote(original.result or '')}")


def _slot_differences(
    slots: tuple[Slot, ...], copy: dict[str, str], original: dict[str, str], noun: str, whole: Place
) -> Iterator[_Difference]:
    left_out = [name for name in original if name not in copy]
    for slot in slots:
        name = slot.name.text
        meant = name if name in original else nearest(name, left_out)
        if meant is None:
            yield _Difference(slot.name.place, f"has no {noun} {quote(name)}")
        elif original[meant] != copy[name]:
            yield _Difference(slot.name.place, f"has the {noun} {quote(original[meant])}")
    for name in left_out:
        yield _Difference(whole, f"also has the {noun} {quote(original[name])}")


def _copy_signature(tool: Tool, original: Definition, trees: Trees) -> Iterator[Fix]:
    lines = trees.source(original.anchor).node.source.text.split("\n")
    if len(lines) == 1 and not tool.node.is_multiline:
        yield Fix("Copy the library's signature", [edits.set_value(tool.node, lines[0])])


def _copy_text(tool: Tool, original: Definition, trees: Trees) -> Iterator[Fix]:
    ours, theirs = tool.node.child("description"), trees.source(original.anchor).node.child("description")
    if ours and theirs and not ours.is_multiline and not theirs.is_multiline:
        yield Fix("Copy the library's description", [edits.set_value(ours, theirs.source.text)])
