"""Which findings a baseline knows. A finding is known by where it is in the tree, never by its line or its message."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.baseline import Baseline, Record
from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry
from abl_lsp.rules.findings import Finding
from abl_lsp.syntax.source import Chunk, Place
from abl_lsp.syntax.tree import Node

# In characters. Stored records depend on both.
_LONGEST_LABEL, _MOST_HASHED = 80, 200


class Excerpt(Chunk):
    """The lines around a finding from the cache. They have no tree, so the way to the finding comes with them."""

    __slots__ = ("way",)
    way: str


class Sifted(NamedTuple):
    new: list[Finding]
    # The records that the other findings took.
    used: Counter[Record]


def sift(baseline: Baseline | None, real_path: str, findings: list[Finding]) -> Sifted:
    """Parts one file's findings. Each record covers one finding, so of two that are alike the later is new."""
    if baseline is None or not findings:
        return Sifted(findings, Counter())
    file, sifted = baseline.name_of(real_path), Sifted([], Counter())
    for finding in findings:
        codes = [code for code in finding.code.names if (file, code) in baseline.files_and_codes]
        own = record_of(file, finding) if codes else None
        records = [own._replace(code=code) for code in codes] if own else []
        if free := next((record for record in records if sifted.used[record] < baseline.records[record]), None):
            sifted.used[free] += 1
        else:
            sifted.new.append(finding)
    return sifted


def record_of(file: str, finding: Finding) -> Record | None:
    """None if the finding says that its file was not checked: accepting that would hide whatever comes later."""
    from hashlib import sha256  # here, since most runs have no baseline

    document = finding.place.file
    if isinstance(document, Document) and document.refusal and document.refusal.may_hide_abl:
        return None
    underlined = "".join(finding.subject.split())[:_MOST_HASHED].encode(errors="replace")
    return Record(file, finding.code.name, way_to(finding.place), sha256(underlined).hexdigest()[:8])


def way_to(place: Place) -> str:
    """The section, and the keys and items below it that hold the place."""
    return place.chunk.way if isinstance(place.chunk, Excerpt) else " > ".join(_labels_above(place))


def _labels_above(place: Place) -> Iterator[str]:
    entry = place.chunk
    if not isinstance(entry, Entry):
        return
    if entry.is_child:
        yield entry.section_name
    node = entry.root
    while inner := _child_at(node, place):
        node = inner
        if node.key:
            yield node.key[:_LONGEST_LABEL]
        elif node.children and (first := node.children[0]).key:
            value = "" if first.expanded or first.is_multiline else first.value
            yield " ".join(f"{first.key}: {value}".split())[:_LONGEST_LABEL]


def _child_at(node: Node, place: Place) -> Node | None:
    for child in reversed(node.children):
        if (child.row, child.column if child.inline else 0) <= place.start:
            return child if place.row <= child.end_row else None
    return None
