"""Writing route tests: from values to text, and from text to an edit."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.index.project import Member
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.runtime.results import Result, Status
from abl_lsp.runtime.route_tests import run_tests
from abl_lsp.runtime.start import started
from abl_lsp.runtime.state import World
from abl_lsp.runtime.transfer import Passage
from abl_lsp.runtime.values import Data, Held, State, show
from abl_lsp.schema.route_tests import TEST_SUFFIX
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.payload import Way
from abl_lsp.semantics.route_tests import Pair, links_between, route_test, tests_in
from abl_lsp.syntax import peg
from abl_lsp.syntax.lines import read_line
from abl_lsp.text import Edit, File, Span, Text


@dataclass(frozen=True)
class Draft:
    """A test of one route, before it is text."""

    name: str
    link: Link
    given: dict[str, Data] = field(default_factory=dict)
    stored: dict[str, Data] = field(default_factory=dict)
    allowed: bool | None = None
    expect: Sequence[str] = ()
    answers: dict[str, Data] = field(default_factory=dict)
    tools: dict[str, Data] = field(default_factory=dict)
    run: str = ""
    after: Sequence[str] = ()
    # For a comment: what the author has yet to do.
    fill_in: str = ""

    @property
    def pair(self) -> Pair:
        return Pair(self.link.caller, self.link.target)


def worded(draft: Draft) -> str:
    comment = f"# Fill in: {' '.join(draft.fill_in.split())}\n" if draft.fill_in else ""
    return f"{comment}TEST: {_written_name(draft.name)}\n{body_of(draft)}"


def body_of(draft: Draft) -> str:
    """The lines below TEST."""
    lines = [
        f"ROUTE: {draft.pair}",
        *_settings("GIVEN", draft.given),
        *_settings("STORED", draft.stored),
        *_block("ALLOWED", [] if draft.allowed is None else [show(draft.allowed)]),
        *_block("EXPECT", draft.expect, "- "),
        *_settings("ANSWERS", draft.answers),
        *_settings("TOOLS", draft.tools),
        *_block("RUN", [draft.run] if draft.run else []),
        *_block("AFTER", draft.after, "- "),
    ]
    return "".join(f"{line}\n" for line in lines)


def _written_name(name: str) -> str:
    """In quotes if a part of it would be read as a comment, a block or a bracket."""
    words = " ".join(name.split())
    is_plain = words[:1].isalnum() and read_line(f"TEST: {words}").comment < 0 and not peg.brackets(words)[0]
    return words if is_plain else show(words)


def _settings(key: str, values: Mapping[str, Data]) -> list[str]:
    return _block(key, [f"{name} = {show(value)}" for name, value in values.items()])


def _block(key: str, lines: Sequence[str], dash: str = "") -> list[str]:
    if len(lines) > 1:
        return [f"{key}:", *(f"  {dash}{line}" for line in lines)]
    return [f"{key}: {line}" for line in lines]


def passage_of(member: Member, view: View, draft: Draft, *, is_closed: bool = True) -> Passage:
    """The draft's route, taken with its values."""
    trees = Trees(member.project)
    given, stored, answers, tools = (
        {name: Held(data) for name, data in values.items()}
        for values in (draft.given, draft.stored, draft.answers, draft.tools)
    )
    world = World(view, trees, is_closed=is_closed, given=given, stored=stored, answers=answers, tools=tools)
    return Passage(started(world, trees.unit(draft.link.anchor)), draft.link)


def conditions_for(values: Mapping[str, Held]) -> list[str]:
    """For each value that is known, a condition that holds of it."""
    return [
        f"{name} IS NOT SET" if held.data is None else f"{name} == {show(held.data)}"
        for name, held in values.items()
        if held.state is not State.UNKNOWN and peg.is_token("expressions", "path", name)
    ]


def tried(member: Member, draft: Draft) -> Result:
    document = Document(f"draft{TEST_SUFFIX}", Text(worded(draft)))
    tests = tests_in(document.units)
    if document.refusal:
        raise UnrecordableError(document.refusal.message)
    return run_tests(member, document, tests)[0]


class UnrecordableError(Exception):
    """No passing test can be worded. Its argument says why."""


def recorded(member: Member, link: Link, given: Mapping[str, Data], stored: Mapping[str, Data], name: str) -> Draft:
    """A test that passes today, and expects all that is known to cross the route with these values."""
    view, draft = View(member), Draft(name, link, dict(given), dict(stored))
    passage = passage_of(member, view, draft)
    allowed = passage.allowed
    others = (replace(draft, link=other) for other in links_between(view, draft.pair) if other != link)
    if allowed is False and any(passage_of(member, view, other).allowed is not False for other in others):
        raise UnrecordableError(
            f"With these values, the WHENs choose another route from {link.caller} to {link.target}."
        )
    # A WHEN that is false only because the world is closed is not what the author was looking at.
    if allowed is False and passage_of(member, view, draft, is_closed=False).allowed is False:
        draft = replace(draft, allowed=False)
    else:
        expect = conditions_for({name: passage.target.read(name) for name in _named_by(passage)})
        draft = replace(draft, allowed=True if allowed is True else None, expect=expect)
    if draft.allowed is None and not draft.expect:
        raise UnrecordableError("Nothing is known of this route that a test could expect.")
    result = tried(member, draft)
    if result.status is not Status.PASS:
        raise UnrecordableError(f"Such a test would not pass. {result.message}")
    return draft


def _named_by(passage: Passage) -> Iterator[str]:
    ways = (Way.GRANT, Way.PASS, Way.SET, Way.INPUT, Way.SUMMARY)
    return (carried.name for carried in passage.crossing.outward if carried.way in ways)


class Addition(NamedTuple):
    edit: Edit
    # The edit's file is not in the project yet, and has to be made.
    is_new: bool


def home_of_tests(member: Member, link: Link) -> File:
    """The first file that tests the caller, or else one in `tests/` that is named after the caller's file."""
    project = member.project
    for unit in Trees(project).tests():
        if (pair := route_test(unit).pair) and pair.caller == link.caller:
            return unit.file
    folder, name = os.path.split(link.anchor.address.path)
    path = os.path.join(project.root or folder, "tests", name.partition(".")[0] + TEST_SUFFIX)
    return project.by_path[path].document if path in project.by_path else File(path, Text())


def addition(file: File, drafts: Sequence[Draft]) -> Addition:
    """The edit that appends these tests, each under a name that is free."""
    taken = {test.name for test in tests_in(file.units)} if isinstance(file, Document) else set()
    texts = []
    for draft in drafts:
        names = (f"{draft.name} ({number})" if number > 1 else draft.name for number in count(1))
        name = next(name for name in names if name not in taken)
        taken.add(name)
        texts.append(worded(replace(draft, name=name)))
    lines = file.text.lines
    gap = "\n\n" if lines[-1].strip() else "\n" if lines[-1] or (len(lines) > 1 and lines[-2].strip()) else ""
    end = Span(len(lines) - 1, len(lines[-1]), len(lines) - 1, len(lines[-1]))
    return Addition(Edit(file, end, gap + "\n".join(texts)), not isinstance(file, Document))
