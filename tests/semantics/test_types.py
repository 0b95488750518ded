"""Types as values: how they are read, joined and compared."""

import pytest

from abl_lsp.semantics.tools import tools
from abl_lsp.semantics.types import UNKNOWN, conflict, member, type_named, union
from support.projects import MAIN, build


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("integer", "number"),
        ("String", "string"),
        ("array<string>", "string[]"),
        ("object<{a: date}>", "{a: date}"),
        ("enum<[low, 'high']>", "enum(low, high)"),
        ("'low' | 'high'", "enum(low, high)"),
        ("union<[string, number]>", "number | string"),
        ("nullable<number>", "number | null"),
        ("{a?: string, b}[]", "{a: string | null, b: unknown}[]"),
        ("Hotel[]", "array"),
        ("{}", "object"),
        ("Hotel", "unknown"),
        ("array<", "unknown"),
        ("", "unknown"),
    ],
)
def test_reads_each_spelling(written, expected):
    assert str(type_named(written)) == expected


@pytest.mark.parametrize(
    ("types", "expected"),
    [
        (["enum(a)", "enum(b, a)"], "enum(a, b)"),
        (["enum(a)", "string"], "string"),
        (["{a: number}", "{b: date}", "null"], "{a: number, b: date} | null"),
        (["{a: number}", "object"], "object"),
        (["number", "Hotel"], "unknown"),
    ],
)
def test_union(types, expected):
    assert str(union(map(type_named, types))) == expected


def test_a_member_is_absent_only_if_every_alternative_lacks_it():
    assert member(type_named("{a: number} | string"), "a") == type_named("number")
    assert member(type_named("{a: number} | string"), "b") is None
    assert member(type_named("object | string"), "b") == UNKNOWN


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("string", "number", True),
        ("string[]", "array<number>", True),
        ("{a: string}", "{a: boolean}", True),
        ("integer", "number", False),
        ("array", "string[]", False),
        ("string", "enum(a)", False),
        ("string", "", False),
    ],
)
def test_conflict(one, other, expected):
    assert conflict(type_named(one), type_named(other)) is expected


def test_a_result_may_be_a_union_that_starts_with_a_record():
    [unit] = build("TOOLS:\n  find() -> {a: string} | {b: number} | null\n")[MAIN].document.units
    assert tools(unit)["find"].signature.results == ("a", "b")
