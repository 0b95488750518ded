"""Facts are plain values, and a rule cannot get past them."""

import json
import re
from enum import Enum
from pathlib import Path

import pytest
from mypy import api

from abl_lsp.index.facts import Table
from abl_lsp.index.view import View
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.engine import check
from abl_lsp.rules.examples import example_side
from abl_lsp.semantics import links, memory
from abl_lsp.semantics.tables import TABLES
from abl_lsp.text import Text
from support.projects import MAIN, build


def as_json(value):
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, frozenset):
        return sorted(value, key=repr)
    raise TypeError(value)


def facts_of(source):
    members = next(iter(build(source).values())).project.members
    return {identity: member.facts for identity, member in members.items()}


def test_every_table_holds_values_that_can_be_stored():
    filled = set()
    sources = [example_side(code, wrong=wrong) for code in CODES.values() for wrong in (True, False) if code.example]
    broken_library = "# file: tools/a.tools.abl\nTOOLS:\n  find(\n"
    leads_to_a_step = "# file: brief.abl\nBEHAVIOR_PROFILE: brief\nFLOW:\n  SKIP: [greet]\n"
    for source in [*sources, broken_library, leads_to_a_step]:
        facts = facts_of(source + "\n")
        json.dumps(facts, default=as_json)
        filled |= {table for tables in facts.values() for table, listed in tables.items() if listed}
    assert {table.name for table in TABLES} - filled == set()


def test_text_that_only_moves_makes_no_other_file_stale():
    members = build("MEMORY:\n  session:\n    - plan\nHANDOFF:\n  - TO: Billing\n    PASS: [plan]\n")
    desk, project = members[MAIN], members[MAIN].project
    for member in project.members.values():
        check(member)
    project.stale.clear()
    desk.document.update(Text("# moved\n\n" + str(desk.document.text)))
    project.changed(desk)
    assert project.stale == {desk}


@pytest.mark.parametrize(("key", "is_there"), [("Billing", False), ("Refunds", True), ("Payroll", False)])
def test_the_first_lookup_after_a_keystroke_sees_the_keys_that_came_and_went(key, is_there):
    desk = build("HANDOFF:\n  - TO: Billing\n")[MAIN]
    desk.document.update(Text(str(desk.document.text).replace("Billing", "Refunds")))
    desk.project.typed_in(desk)
    assert View(desk).has(links.links_to, key) == is_there


def test_a_table_that_is_not_listed_is_an_error_and_not_empty():
    @Table
    def forgotten(unit, anchors):
        yield "", unit.name

    with pytest.raises(KeyError):
        View(build("")[MAIN]).lookup(forgotten)


def test_a_crash_in_a_table_is_returned_by_check(monkeypatch):
    monkeypatch.setattr(memory, "MemoryFact", None)
    _, crashes = check(build("MEMORY:\n  session:\n    - plan\n")[MAIN])
    assert [crash.name for crash in crashes] == ["memory.declared_paths"]


SLIPS = """
from collections.abc import Iterator

from abl_lsp.document.unit import Unit
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics import links, memory
from abl_lsp.syntax.tree import Node


def rule(unit: Unit, view: View, node: Node) -> None:
    fact = view.lookup(memory.declared_paths, "plan")[0]
    print(fact.is_sensitive, unit.nodes(Tag.HANDOFF), node.tag is Tag.STEP)
    print(fact.is_sensitiv)  # refused
    print(fact.anchor.source)  # refused
    print(fact.anchor.place)  # refused
    view.lookup("memory", "plan")  # refused
    view.lookup(memory.declared_pahts, "plan")  # refused
    unit.nodes("handoff")  # refused
    unit.nodes(Tag.HANDOF)  # refused
    print(node.tag == "step")  # refused


@Table  # refused
def live_nodes(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, tuple[str, Node]]]:
    yield from (("", (unit.name, node)) for node in unit.nodes(Tag.STEP))
"""


def test_the_type_checker_refuses_each_way_past_the_facts(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    monkeypatch.setenv("MYPYPATH", "server")
    report, _, _ = api.run(["--config-file", "", "--strict", "--cache-dir", ".mypy_cache", "--command", SLIPS])
    refused = {int(line) for line in re.findall(r"^<string>:(\d+): error", report, re.MULTILINE)}
    assert refused == {number for number, line in enumerate(SLIPS.split("\n"), 1) if line.endswith("# refused")}
