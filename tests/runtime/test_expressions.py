import pytest
from hypothesis import given
from hypothesis import strategies as st

from abl_lsp.runtime.literals import LiteralError, typed_value
from abl_lsp.runtime.values import Unknown, as_json, show
from abl_lsp.schema.builtins import FUNCTIONS
from support.transfers import UNKNOWN, passage, reads

VALUES = {
    "n": "3",
    "price": "4.5",
    "name": '"Ada"',
    "digits": '"12"',
    "blank": '""',
    "rows": '[{id: 1, kind: "oar"}, {id: 2, kind: "sail"}]',
    "boat": '{name: "Tern", hull: {feet: 20}}',
}


def value(expression, closed=True):
    source = f"HANDOFF:\n  - TO: Billing\n    CONTEXT:\n      set:\n        out: {expression}\n"
    return reads(passage(source, VALUES, closed=closed).target, "out")


def holds(condition, closed=True):
    return passage(f"HANDOFF:\n  - TO: Billing\n    WHEN: {condition}\n", VALUES, closed=closed).allowed


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('name == "Ada"', True),
        ('name == "ada"', False),
        ("digits == 12", True),
        ('gone == "x"', False),
        ('gone != "x"', True),
        ("gone == null", True),
        ("name != null", True),
        ("gone != null", UNKNOWN("samples")),
        ("n == true", False),
        ("1 == true", UNKNOWN("no page")),
        ("[1] == [true]", UNKNOWN("no page")),
        ("boat.hull == {feet: 20}", True),
        ("gone < 1", True),
        ("digits > 9", True),
        ("rows >= 2", True),
        ("true > 0", True),
        ("name > 1", UNKNOWN("no number")),
        ("blank IS SET", True),
        ("gone IS NOT SET", True),
        ("boat.mast.height IS SET", False),
        ("blank", False),
        ("NOT []", True),
        ("n is_number", True),
        ('name IN ["Bo", "Ada"]', True),
        ("n NOT IN [1, 2]", True),
        ('name contains "d"', True),
        ("[1, 3] contains n", True),
        ('gone contains "x"', False),
        ('name.startsWith("A") && name endsWith "a"', True),
        ('name matches "^A"', UNKNOWN("regular expressions")),
        ('rows.exists(row, row.kind == "sail")', True),
        ("rows.all(row, row.id > 1)", False),
        ("has(boat.name) AND size(rows) == 2", True),
        ("n > 5 IMPLIES gone", True),
        ("n / 0 > 1", False),
        ("NOT (n % 0 > 1)", False),
        ('"n > 2"', True),
        ('"the caller sounds upset"', UNKNOWN("a model")),
        ('n == 3 AND "sounds upset"', UNKNOWN("a model")),
        ('n == 4 AND "sounds upset"', False),
        ("n == 3 OR the caller is upset", True),
        ("n ==", UNKNOWN("cannot be read")),
        (" AND ".join(["n == 3"] * 200), True),
    ],
)
def test_conditions(condition, expected):
    assert holds(condition) == expected


def test_an_unknown_operand_matters_only_where_it_could_decide():
    assert holds("gone == 1 AND n == 4", closed=False) is False
    assert holds("gone == 1 OR n == 3", closed=False) is True
    assert holds("gone == 1 AND n == 3", closed=False) == UNKNOWN("gone")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("n * 2 + price", 10.5),
        ("-n % 2", -1),
        ('name + "!"', "Ada!"),
        ("gone + 1", UNKNOWN("an unset value + a number")),
        ("n / 0", None),
        ('n > 2 ? "many" : n / 0', "many"),
        ("rows[1].kind", "sail"),
        ("rows[5].kind", None),
        ('boat["hull"].feet', 20),
        ("rows.map(row, row.id)", [1, 2]),
        ("{count: n, all: [name]}", {"count": 3, "all": ["Ada"]}),
        ("ADD(digits, 1)", 13),
        ("DIV(n, 0)", None),
        ("ROUND(price)", 5),
        ("ROUND(1.256, 2)", 1.26),
        ("MAX(n, price)", 4.5),
        ("abl.upper(name)", "ADA"),
        ("UPPER(gone)", ""),
        ("SUBSTRING(name, 1)", "da"),
        ('JOIN(SPLIT("a b", " "), "-")', "a-b"),
        ('REPLACE(name, "a", "am")', "Adam"),
        ('PAD_START(n, 4, "0")', "0003"),
        ("PAD_END(name, 4)", "Ada "),
        ('MASK("12345678", "last4")', "****5678"),
        ('MASK("12345678", "1*2", "#")', "1#####78"),
        ('MASK("12", "last4")', UNKNOWN("mask")),
        ('FORMAT_CURRENCY(2500.5, "USD")', "$2,500.50"),
        ('FORMAT_CURRENCY(n, "EUR")', UNKNOWN("locale")),
        ('FORMAT_DATE("2031-07-09T23:05:00-02:00", "DD/MM/YYYY HH:mm")', "10/07/2031 01:05"),
        ("[ORDINAL(1), ORDINAL(12), ORDINAL(23)]", ["1st", "12th", "23rd"]),
        ("TO_NUMBER(name)", None),
        ("LENGTH(boat)", 0),
        ('ARRAY_FIND(rows, "id", "2").kind', "sail"),
        ('ARRAY_FIND_INDEX(rows, "id", 7)', -1),
        ("OBJECT_KEYS(OBJECT_MERGE(boat, n, {flag: 1}))", ["name", "hull", "flag"]),
        ("COALESCE(gone, 0, 1)", 0),
        ("FIRST_NON_EMPTY(blank, name)", "Ada"),
        ("IF(blank, 1, 2)", 2),
        ("NOW()", UNKNOWN("clock")),
        ("UNIQUE_ID(4)", UNKNOWN("random")),
        ('REGEX_EXTRACT(name, "(a+)+$")', UNKNOWN("regular expressions")),
        ("MATCHES(name, name)", UNKNOWN("judgement")),
        ("UPPER(name, name)", UNKNOWN("2 arguments")),
        ("SHOUT(name)", UNKNOWN("SHOUT")),
        ('"{{name}} has {{n}}{{gone}}"', "Ada has 3"),
        (r'"say \"{{name | upper}}\""', 'say "ADA"'),
        ("{{n}} + 2", "3 + 2"),
        ("plain words", "plain words"),
        ('"{{#if blank}}a{{else if n}}b{{else}}c{{/if}}"', "b"),
        ('"{{#each rows}}{{@index}}:{{kind}}/{{this.id}} {{/each}}"', "0:oar/1 1:sail/2 "),
        ('"{{#unless gone}}none{{/unless}}{{#with boat}} {{name}}{{/with}}"', "none Tern"),
        ('"{{price}}"', UNKNOWN("decimal")),
        ('"{{rows}}"', UNKNOWN("printed")),
        ('"{{#if n}}open"', UNKNOWN("broken")),
        ('"{{locale.HELLO}}"', UNKNOWN("locale.HELLO")),
    ],
)
def test_values(expression, expected):
    assert value(expression) == expected


def test_a_text_with_an_unknown_part_shows_the_rest():
    assert show(value('"{{name}} owes {{bill.total}}."', closed=False)) == '"Ada owes <bill.total>."'


@pytest.mark.parametrize(
    ("expression", "limit"),
    [
        ("REPEAT(name, 1e12)", "100,000 characters"),
        ("PAD_END(name, 1e12)", "100,000 characters"),
        ('REPLACE(REPEAT("a", 9999), "a", REPEAT("b", 9999))', "100,000 characters"),
        (" + ".join(["n"] * 300), "100 deep"),
        ('SPLIT(REPEAT("a", 999), "").map(a, SPLIT(REPEAT("a", 999), "").map(b, b))', "steps"),
    ],
)
def test_what_passes_a_limit_is_unknown_and_names_it(expression, limit):
    assert value(expression) == UNKNOWN(limit)


ARGUMENTS = [*VALUES, "gone", "0", "-1", "1e308", "0.5", "true", "null", '"last4"', '"YYYY"', "[[]]", "NOW()"]
OPERATORS = "== != < >= + - * / % IN contains startsWith AND OR IMPLIES".split()


@given(st.sampled_from(list(FUNCTIONS)), st.lists(st.sampled_from(ARGUMENTS), max_size=3), st.sampled_from(OPERATORS))
def test_any_call_gives_a_value_that_can_be_shown(name, arguments, operator):
    found = value(f"[{name}({', '.join(arguments)}), {f' {operator} '.join(arguments) or 1}]")
    assert isinstance(found, list | Unknown)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('"a b"', "a b"),
        ("statements", "statements"),
        ("cust-1042", "cust-1042"),
        ("2031-07-09", "2031-07-09"),
        ("0042", "0042"),
        ("", ""),
        (" -2.5 ", -2.5),
        ("4000000000000002", 4000000000000002),
        ("false", False),
        ("null", None),
        ('{"a b": [1, "{{x}}"]}', {"a b": [1, "{{x}}"]}),
    ],
)
def test_typed_values_are_read_and_shown_again(typed, expected):
    assert as_json(typed_value(typed)) == expected
    assert typed_value(show(typed_value(typed))) == typed_value(typed)


@pytest.mark.parametrize("typed", ['"open', "[1,", "{a: b}", "NOW()", "True", "1e999", "[" * 200 + "]" * 200])
def test_what_is_no_literal_is_refused(typed):
    with pytest.raises(LiteralError, match="value"):
        typed_value(typed)
