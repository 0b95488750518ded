"""No text makes the parser raise, and an edited document equals a fresh one."""

import re

from hypothesis import given
from hypothesis import strategies as st

from abl_lsp.document.entry import nodes_of
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.source import Source
from abl_lsp.text import Span
from support.mutations import fragments, mutated
from support.projects import MAIN, build
from support.rules import findings_in

any_text = st.one_of(mutated(), st.lists(fragments, max_size=40).map("".join), st.text(max_size=200))


def verdict(members):
    return [
        (found.code.name, found.severity, found.place.span, found.message, [place.span for place, _ in found.related])
        for found in findings_in(members)
    ]


@given(any_text, st.sampled_from([MAIN, "a.agent.yaml", "a.tools.abl", "a.behavior_profile.abl"]))
def test_any_text_is_read_whole_and_every_span_lies_in_it(content, name):
    members = build({name: content})
    document = members[name].document
    assert str(document.text) == content
    if document.refusal is None:
        assert [line for entry in document.entries for line in entry.lines] == document.text.lines
    for finding in findings_in(members):
        span = finding.place.span
        assert (*document.text.clamp(*span[:2]), *document.text.clamp(*span[2:])) == span
        assert span[:2] <= span[2:]


def kept_in_tree(entry):
    """The row and column of each character that a node, or text marked as unread, accounts for."""
    sources, cells = list(entry.unread), set()
    for node in nodes_of(entry):
        if not node.expanded:
            sources.append(node.source)
        if node.key:
            place = node.key_place
            assert entry.lines[place.row][place.column : place.end_column] == node.key
            sources.append(Source(entry, place.row, place.column, node.key))
        if node.block:
            line = read_line(entry.lines[node.row])
            cells.update((node.row, column) for column in range(line.value_start, line.value_end))
    for source in sources:
        for offset, character in enumerate(source.text):
            row, column = source.place_of(offset, offset).start
            if character.isalnum():
                assert entry.lines[row][column] == character
                cells.add((row, column))
    return cells


@given(any_text)
def test_every_letter_outside_comments_is_in_the_bound_tree_or_marked_as_unread(content):
    document = build({MAIN: content})[MAIN].document
    for entry in document.entries:
        written = {
            (row, column)
            for row, line in enumerate(entry.lines)
            for column, character in enumerate(line[: read_line(line).value_end])
            if character.isalnum()
        }
        assert written - kept_in_tree(entry) == set(), entry.lines


def layout(member):
    return [[(entry.line, entry.cut, entry.lines) for entry in unit.entries] for unit in member.document.units]


def position(content, offset, encoding):
    """As an editor counts, worked out without the code under test."""
    lines = re.split(r"\r\n|\r|\n", content[:offset])
    size = {"utf-8": 1, "utf-16": 2, "utf-32": 4}[encoding]
    return len(lines) - 1, len(lines[-1].encode(encoding + "-le" * (size > 1))) // size


@given(
    st.lists(mutated(), min_size=1, max_size=3).map("".join),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-16", "utf-32"]),
    st.data(),
)
def test_after_any_edits_text_and_findings_equal_those_of_a_fresh_open(content, is_crlf, encoding, data):
    content = content.replace("\n", "\r\n") if is_crlf else content
    members = build({MAIN: content, "agents/billing.agent.abl": 'AGENT: Billing\nGOAL: "Settle"\n'})
    member = members[MAIN]
    for _ in range(data.draw(st.integers(1, 6))):
        verdict(members)
        start = data.draw(st.integers(0, len(content)))
        end = min(len(content), start + data.draw(st.sampled_from([0, 0, 1, 5, 40])))
        # No editor puts the cursor between CR and LF.
        start, end = (offset - (offset > 0 and content[offset - 1 : offset + 1] == "\r\n") for offset in (start, end))
        new, text = data.draw(st.one_of(st.just(""), fragments)), member.document.text
        corners = (text.from_units(*position(content, offset, encoding), encoding) for offset in (start, end))
        member.document.update(text.replace(Span(*next(corners), *next(corners)), new))
        member.project.changed(member)
        content = content[:start] + new + content[end:]
        assert str(member.document.text) == content
        fresh = build({name: str(other.document.text) for name, other in members.items()})
        assert layout(member) == layout(fresh[MAIN])
        assert verdict(members) == verdict(fresh)
