"""Hover and completion that rest on types."""

import pytest

from abl_lsp.features.completion import complete
from abl_lsp.features.hover import hover
from support.projects import at_cursor
from support.rules import text

DESK = text("""
    TOOLS:
      find(kind: enum(routine, urgent)) -> {doctor: {name: string}, slots: {id: string, state: enum(free, held)}[]}
        on_result:
          set:
            who: result.doctor
    MEMORY:
      session:
        - tries
          TYPE: number
    GATHER:
      kind:
        options: [routine, urgent]
    FLOW:
      search:
        CALL: find
          AS: slot
      next:
""")


def offered(line, trigger=""):
    member, row, column, _ = at_cursor(f"{DESK}    {line}\n")
    return complete(member, row, column, trigger).items


@pytest.mark.parametrize(
    ("line", "trigger", "expected"),
    [
        ("CHECK: kind == $0", " ", ['"routine"', '"urgent"']),
        ('CHECK: tries > 1 AND kind != "$0', '"', ["routine", "urgent"]),
        ('CHECK: kind == "ur$0"', "", ["routine", "urgent"]),
        ('CHECK: kind IN ["urgent", $0]', " ", ['"routine"']),
        ("CHECK: kind NOT IN [$0", "[", ['"routine"', '"urgent"']),
        ('CHECK: "kind == $0"', " ", ["'routine'", "'urgent'"]),
        ("CHECK: slot.slots[0].state == $0", " ", ['"free"', '"held"']),
        ("CHECK: slot.slots.exists(s, s.state == $0", " ", ['"free"', '"held"']),
        ("SET: kind = $0", " ", ['"routine"', '"urgent"']),
        ("CALL: find\n      WITH:\n        kind: $0", " ", ['"routine"', '"urgent"']),
        ("CHECK: tries == $0", " ", []),
    ],
)
def test_offers_an_enums_values(line, trigger, expected):
    assert [item.snippet or item.label for item in offered(line, trigger)] == expected


@pytest.mark.parametrize(
    ("line", "holder", "expected"),
    [
        ("CHECK: slot.$0", "slot.", ["doctor", "slots", "success", "error"]),
        ("CHECK: slot.doctor.n$0", "slot.doctor.", ["name"]),
        ('RESPOND: "{{who.$0}}"', "who.", ["name"]),
        ("CHECK: slot.slots.$0", "slot.slots.", ["length"]),
        ("CHECK: slot.slots[0].$0", ".", ["id", "state"]),
        ('RESPOND: "{{#each slot.slots}}{{this.$0}}{{/each}}"', "this.", ["id", "state"]),
        ("TRANSFORM: slot.slots AS s INTO kept\n      FILTER: s.$0", "s.", ["id", "state"]),
    ],
)
def test_offers_members(line, holder, expected):
    labels = [item.label for item in offered(line, ".")]
    assert [label.removeprefix(holder) for label in labels if label.startswith(holder)] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("CHECK: slot.doc$0tor.name", "`slot.doctor: {name: string}`"),
        ('RESPOND: "{{slot.doctor.na$0me}}"', "`slot.doctor.name: string`"),
        ("CHECK: wh$0o IS SET", "`who: {name: string}`"),
        ("CHECK: ki$0nd IS SET", "`kind: enum(routine, urgent)`"),
        ("CHECK: slot.slots.all(s, s.st$0ate)", "`s.state: enum(free, held)`"),
        ("CHECK: slot.slots[0].i$0d", "`slot.slots[0].id: string`"),
        ("SET: n$0 = ADD(tries, 1)", "`n: number`"),
        ("CHECK: last_find_result.doc$0tor", "`last_find_result.doctor: {name: string}`"),
    ],
)
def test_hover_shows_the_type(line, expected):
    member, row, column, _ = at_cursor(f"{DESK}    {line}\n")
    assert expected in hover(member, row, column).markdown.split("\n\n")


def test_hover_names_a_declared_type_once():
    member, row, column, _ = at_cursor(f"{DESK}    CHECK: tri$0es > 1\n")
    assert hover(member, row, column).markdown.count("number") == 1
