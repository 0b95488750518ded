"""That a tool which is used exists, and is given the arguments that it takes."""

from textwrap import indent

import pytest

from support.rules import fixed, marks, underlined

TOOLS = "TOOLS:\n  find(city: string, day: date, limit: number = 5, note?: string) -> {hits: string[]}\n"
LIBRARY = "# file: tools/shared.tools.abl\nTOOLS:\n  book(room: string) -> {id: string}\n"


def step(lines):
    return "FLOW:\n  ask:\n    REASONING: true\n" + indent(lines, "    ") + "\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (TOOLS + step("CALL: fnd"), ["fnd"]),
        (TOOLS + step("AVAILABLE_TOOLS: [find, book]"), ["book"]),
        (TOOLS + "CONSTRAINTS:\n  - REQUIRE user_id IS SET BEFORE calling book\n", ["book"]),
        (step("CALL: check_workflow_status"), []),
        (step("CALL: call_transfer"), ["call_transfer"]),
        (step("SECURE_INPUT:\n  CALL pay WITH: {a: 1}"), []),
        (step("CALL: book") + LIBRARY, []),
        (step("CALL: book") + "# file: p.behavior_profile.abl\nTOOLS:\n  ADD:\n    book() -> object\n", []),
        ('TOOLS:\n  file: "../tools/shared.tools.abl"\n' + step("AVAILABLE_TOOLS: [book, pay]") + LIBRARY, ["pay"]),
        ('TOOLS:\n  file: "./absent.tools.abl"\n' + step("CALL: book"), []),
        ('TOOLS:\n  file: "./absent.tools.abl" [book]\n' + step("AVAILABLE_TOOLS: [book, pay]"), ["pay"]),
        ("TOOLS:\n  bo\n" + step("CALL: book"), []),
        ("TOOLS:\n  book(room: \n" + step("CALL: book"), []),
    ],
)
def test_unknown_tools(source, expected):
    assert underlined(source, "unknown-tool") == expected


def test_a_tool_may_be_listed_as_external():
    assert underlined(step("CALL: book"), "unknown-tool", config='[external]\ntools = ["book"]') == []


def arguments(source):
    return [mark.removeprefix("warning ") for mark in marks(source) if "-argument " in mark]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("find\n  WITH:\n    city: a\n    day: b", []),
        ("find\n  WITH:\n    city: a", ["missing-argument find"]),
        ("find\nWITH: {city: a}", ["missing-argument find"]),
        ("find\n  WITH:\n    city: a\n    when: b", ["unknown-argument when"]),
        ("find\n  WITH:\n    city: a\n    da", []),
        ("find\n  WITH: {city: a, d", []),
        ("find(city: a, day = b, limits: 1)", ["unknown-argument limits"]),
        ("find(city: a)", ["missing-argument find"]),
        ("find(city: a)\n  WITH:\n    day: b", []),
        ("find(a, b)", []),
        ("find", []),
        ("book(rooms: a)", ["unknown-argument rooms"]),
        ("call_transfer(anything: a)", []),
    ],
)
def test_arguments(call, expected):
    assert arguments(TOOLS + step(f"CALL: {call}") + LIBRARY) == expected


@pytest.mark.parametrize(
    "supplier",
    [
        "    params:\n      day:\n        source: system\n",
        '    process:\n      before:\n        params:\n          day: "NOW()"\n',
        "# file: tools/find.tools.abl\nTOOLS:\n  find(city: string, day?: date) -> object\n",
    ],
)
def test_an_argument_that_the_tool_supplies_is_not_missing(supplier):
    assert arguments(step("CALL: find(city: a)") + TOOLS + supplier) == []


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("missing-argument", "\n    city: a", "\n    city: a\n    day: day"),
        ("missing-argument", " {note: a}", " {note: a, city: city, day: day}"),
        ("unknown-argument", " {city: a, when: b}", " {city: a, day: b}"),
    ],
)
def test_argument_fixes(code, before, after):
    assert fixed(TOOLS + step(f"CALL: find\n  WITH:{before}"), code) == TOOLS + step(f"CALL: find\n  WITH:{after}")
