"""The one cheap pass over a whole file: it gives each line an owner, and cuts the lines into entries.

Indentation alone does not nest ABL. A step may stand at column 0, and so do the keys of an inline profile.
"""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches
from enum import StrEnum
from typing import Literal, NamedTuple

from abl_lsp.schema.documents import (
    AGENT_DOCUMENT,
    AGENT_HEADERS,
    INLINE_PROFILE,
    PROFILE_DOCUMENT,
    PROFILE_HEADER,
    TOOLS_DOCUMENT,
)
from abl_lsp.schema.endings import COMPLETE
from abl_lsp.schema.flow import STEP
from abl_lsp.schema.keys import Key
from abl_lsp.schema.route_tests import TEST, TEST_DOCUMENT, is_test_name
from abl_lsp.spelling import slip
from abl_lsp.syntax.lines import INDENT_CHARACTERS, read_line, width


class Owner(StrEnum):
    AGENT = "agent"
    PROFILE = "profile"
    TOOLS = "tool library"
    TEST = "route test"


DOCUMENTS = {
    Owner.AGENT: AGENT_DOCUMENT,
    Owner.PROFILE: PROFILE_DOCUMENT,
    Owner.TOOLS: TOOLS_DOCUMENT,
    Owner.TEST: TEST_DOCUMENT,
}
_FLOW = AGENT_DOCUMENT.find("FLOW")


class Cut(NamedTuple):
    """An entry starts at `line` and runs to the next cut."""

    line: int
    owner: Owner
    # The row of the section that it opens or is a child of; None for an unknown section and the file's opening.
    section: Key | None
    is_child: bool
    starts_unit: bool = False
    # Some header stands above it or on its line.
    has_header: bool = False


def cut_into_entries(lines: list[str], path: str, tab_width: int, after: Cut | None = None) -> Iterator[Cut]:
    """Every cut, or those after a known one. A cut depends on nothing below the next line that has content."""
    margin = _Margin(lines, path, after)
    cuts = _cuts_after(margin, tab_width, after.line + 1 if after else 0)
    if after is None:
        # The comments that open a file belong to the kind of document that it turns out to be.
        opening, first = margin.last, next(cuts, None)
        yield from (opening._replace(owner=first.owner), first) if first else (opening,)
    yield from cuts


def _cuts_after(margin: _Margin, tab_width: int, start: int) -> Iterator[Cut]:
    lines, head = margin.lines, margin.lines[margin.last.line] if margin.last.is_child else ""
    # The depth of the current child entry's first line, and of its keys; -1 before there is one.
    entry_depth, key_depth = width(head[: -len(head.lstrip(INDENT_CHARACTERS))], tab_width) if head else -1, -1
    for number in range(start, len(lines)):
        text = lines[number]
        content = text.lstrip(INDENT_CHARACTERS)
        depth = len(text) - len(content)
        if depth > key_depth > entry_depth >= 0 or not content or content[0] == "#" or content.startswith("//"):
            continue
        if text[:depth].strip(" "):
            depth = width(text[:depth], tab_width)
        if depth == 0 and not _is_item(content):
            verdict = margin.read(number)
            if verdict == "section":
                entry_depth = key_depth = -1
                yield margin.last
            if verdict != "step":
                continue
        last = margin.last
        if last.section is None or not last.section.split:
            continue
        if entry_depth >= 0 and depth > entry_depth:
            is_first_key = key_depth < 0
            key_depth = depth if is_first_key else key_depth
            if last.section is not _FLOW or depth > key_depth or not _is_misplaced_step(lines, number):
                continue
            if _may_hold_headers(lines, last.line, is_first_key):
                continue
        elif depth == entry_depth and _stays_in_entry(content, depth, lines[last.line], last.section):
            continue
        if entry_depth >= 0 and last.section is COMPLETE and _joins_completion(content, lines[last.line]):
            continue
        margin.last = Cut(number, last.owner, last.section, True, False, last.has_header)
        entry_depth, key_depth = depth, -1
        yield margin.last


def _is_item(content: str) -> bool:
    return content[0] == "-" and content[1:2] in " \t"


def _stays_in_entry(content: str, depth: int, head: str, section: Key) -> bool:
    """Level with an entry's first line may stand its list, its closing bracket, or the keys of an indented step."""
    if _is_item(content):
        return ":" in head and not _is_item(head.lstrip(INDENT_CHARACTERS))
    if section is _FLOW and depth > 2 and _is_step_key(content):
        return True
    return content[0] in "]})" or _continues_a_dashless_item(content, head, section)


def _continues_a_dashless_item(content: str, head: str, section: Key) -> bool:
    """The keys of a route that lacks its dash stay together, so that they are one mistake."""
    item = section.item
    if item is None or not item.keys or section.named:
        return False
    first, key = (text.lstrip(INDENT_CHARACTERS).partition(":")[0] for text in (head, content))
    return item.find(first) is item.keys[0] and item.spells(key) and item.find(key) is not item.keys[0]


def _joins_completion(content: str, head: str) -> bool:
    """The platform reads a key of a completion into the item above, however little it is indented."""
    key = content.partition(":")[0]
    is_known = COMPLETE.item is not None and COMPLETE.item.spells(key)
    return is_known and key != "WHEN" and _is_item(head.lstrip(INDENT_CHARACTERS))


def _is_step_key(content: str) -> bool:
    key = content.partition(":")[0]
    return key.isupper() and STEP.spells(key)


def _next_content(lines: list[str], number: int) -> str:
    for below in range(number + 1, len(lines)):
        content = lines[below].lstrip(INDENT_CHARACTERS)
        if content and content[0] != "#":
            return lines[below]
    return ""


def _is_misplaced_step(lines: list[str], number: int) -> bool:
    """A step's header among the keys of the step above. It stays a step here, and a rule says what happens to it."""
    key, colon, rest = lines[number].lstrip(INDENT_CHARACTERS).partition(":")
    if not colon or key.isupper() or not key.isidentifier() or rest.lstrip()[:1] not in "#" or STEP.find(key):
        return False
    return _is_step_key(_next_content(lines, number).lstrip(INDENT_CHARACTERS))


def _may_hold_headers(lines: list[str], entry: int, is_first_key: bool) -> bool:
    """The first line below a bare header is its own, and `steps:` may hold whole steps instead of names."""
    head = lines[entry].strip()
    nests_steps = head == "steps:" and not _next_content(lines, entry).lstrip().startswith("-")
    return nests_steps or (is_first_key and head.endswith(":"))


def _owner_by_name(path: str) -> Owner:
    if is_test_name(path):
        return Owner.TEST
    if path.lower().endswith(".tools.abl"):
        return Owner.TOOLS
    return Owner.PROFILE if path.lower().endswith(".behavior_profile.abl") else Owner.AGENT


class _Margin:
    """Reads the lines at column 0, and makes the cuts that open sections."""

    def __init__(self, lines: list[str], path: str, last: Cut | None) -> None:
        self.lines = lines
        self.is_yaml = path.lower().endswith(".yaml")
        self.names_agent = ".agent." in path[-11:]
        self.last = last or Cut(0, _owner_by_name(path), None, False, True)
        self.is_first = last is None
        self.profile_keys: set[str] | None = set() if self.last.section is INLINE_PROFILE else None

    def read(self, number: int) -> Literal["section", "step", "more"]:
        """Says whether the line opens a "section" or a "step", or is "more" of the current entry."""
        text = self.lines[number]
        line = read_line(text)
        has_colon = line.key_end > line.start
        word = text[line.start : line.key_end if has_colon else line.value_end]
        name = word.upper() if self.is_yaml else word
        last = self.last
        if self.profile_keys is not None and INLINE_PROFILE.spells(name) and name not in self.profile_keys:
            self.profile_keys.add(name)
            return "more"
        has_body = _next_content(self.lines, number)[:1] in (" ", "\t", "\u00a0", "-")
        if last.section is _FLOW and not DOCUMENTS[last.owner].spells(name) and self._is_step(word, number, has_body):
            return "step"
        if not has_colon and not (word.isupper() and self._opens_section(name, number)):
            return "more"
        owner, is_header = self._owner(name.upper())
        starts_unit = is_header and (
            last.has_header or owner is Owner.TEST or (not self.is_first and owner is not last.owner)
        )
        section = self._section(DOCUMENTS[owner], name, has_body)
        self.profile_keys = set() if section is INLINE_PROFILE else None
        self.last = Cut(number, owner, section, False, starts_unit, is_header or last.has_header)
        self.is_first = False
        return "section"

    def _opens_section(self, word: str, number: int) -> bool:
        """A word with no colon is a half-typed header, unless it interrupts lines that go deeper than a header's."""
        document = DOCUMENTS[self.last.owner]
        if number == 0 or not self.lines[number - 1].strip() or document.spells(word):
            return True
        starts_body = _next_content(self.lines, number)[:3].count(" ") <= 2
        return starts_body and any(key.name.startswith(word) for key in document.keys)

    def _is_step(self, word: str, number: int, has_body: bool) -> bool:
        below = _next_content(self.lines, number).lstrip(INDENT_CHARACTERS)
        if has_body and _is_step_key(below) and word.isidentifier():
            return not word.isupper() or below.startswith("REASONING")
        text = self.lines[number]
        is_section = AGENT_DOCUMENT.find(word) is not None and (has_body or not text.rstrip().endswith(":"))
        return not word.isupper() and not is_section and not self.is_yaml and (":" in text or "->" in text)

    def _owner(self, name: str) -> tuple[Owner, bool]:
        """Whose section this is, and whether it is a header."""
        owner, is_first = self.last.owner, self.is_first
        if owner is Owner.TEST:
            # A misspelt header starts a test too, or each of its keys would be a repeat.
            return owner, name == TEST.name or slip(name, TEST.name) is not None
        if name in AGENT_HEADERS:
            return Owner.AGENT, True
        if name == PROFILE_HEADER and (is_first or owner is not Owner.AGENT):
            return Owner.PROFILE, True
        if is_first and name == "TOOLS" and not any(text.startswith(AGENT_HEADERS) for text in self.lines):
            return (owner if self.names_agent or owner is Owner.PROFILE else Owner.TOOLS), False
        return owner, False

    @staticmethod
    def _section(document: Key, name: str, has_body: bool) -> Key | None:
        """A misspelt section is read as the one that was meant, or all that it declares would go missing."""
        section = document.find(name)
        if section is None and has_body and len(name) < 40:
            names = [key.name for key in document.keys if key.is_block and not key.hidden]
            meant = [known for known in names if len(name) > 2 and known.startswith(name)]
            meant = meant or get_close_matches(name.upper(), names, 1, 0.8)
            section = document.find(meant[0]) if meant else None
        return section
