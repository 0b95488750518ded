import pytest

from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import Presence, is_half_typed, is_left_empty, omits, presence, section_presence
from support.projects import build


def unit_of(source):
    return next(iter(build(source).values())).document.units[0]


def first(tag, source):
    return unit_of(source).nodes(tag)[0]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("options: [a, b]", Presence.PRESENT),
        ("values: [a, b]", Presence.PRESENT),
        ("options: [a,", Presence.UNKNOWN),
        ("opt", Presence.UNKNOWN),
        ("valeus: [a, b]", Presence.UNKNOWN),
        ("colour: red", Presence.ABSENT),
    ],
)
def test_a_key_may_be_on_its_way_under_any_of_its_spellings(line, expected):
    assert presence(first(Tag.FIELD, f"GATHER:\n  size:\n    type: enum\n    {line}\n"), "options") is expected


@pytest.mark.parametrize(
    ("line", "expected"), [("FLOW:", Presence.PRESENT), ("FL", Presence.UNKNOWN), ("PERSONA: calm", Presence.ABSENT)]
)
def test_a_section_may_be_on_its_way(line, expected):
    assert section_presence(unit_of(f"{line}\n"), "FLOW") is expected


def test_an_item_needs_its_colon_only_if_it_is_nothing_without_keys():
    assert not is_half_typed(first(Tag.FIELD, "FLOW:\n  ask:\n    GATHER:\n      - city\n"))
    secret = "FLOW:\n  ask:\n    SECURE_INPUT:\n      FIELDS:\n        - pin"
    typing, typed = first(Tag.SECURE_FIELD, secret + "\n"), first(Tag.SECURE_FIELD, secret + ":\n")
    assert (is_half_typed(typing), omits(typing, "PROMPT"), is_left_empty(typing)) == (True, False, False)
    assert (is_half_typed(typed), omits(typed, "PROMPT"), is_left_empty(typed)) == (False, True, True)
