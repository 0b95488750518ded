"""The expression and template parsers, through the documents that hold them."""

import pytest

from abl_lsp.schema.values import Kind
from abl_lsp.syntax.expressions import landmarks, parse_condition, parse_expression
from abl_lsp.syntax.peg import LimitError
from abl_lsp.syntax.source import Chunk, Source
from support.projects import MAIN, build


def source(text):
    return Source(Chunk(None, tuple(text.split("\n")), 2), 0, 0, text)


def shape(expr):
    if not expr.operands:
        return f"'{expr.text}'" if expr.kind == "string" else expr.text or expr.kind
    return f"({' '.join([expr.text or expr.kind, *map(shape, expr.operands)])})"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a OR b AND c", "(OR a (AND b c))"),
        ("(a OR b) AND c", "(AND (OR a b) c)"),
        ("a || b && !c", "(OR a (AND b (NOT c)))"),
        ("a and b or c", "(OR (AND a b) c)"),
        ("a IMPLIES b OR c", "(IMPLIES a (OR b c))"),
        ("a + b * 2 > c - 1", "(> (+ a (* b 2)) (- c 1))"),
        ("a - b - c", "(- (- a b) c)"),
        ("a -1", "(- a 1)"),
        ("NOT a == b", "(== (NOT a) b)"),
        ("NOT a IS SET", "(NOT (IS SET a))"),
        ("a IS NOT SET AND b is_number", "(AND (IS NOT SET a) (IS_NUMBER b))"),
        ("a NOT IN [1, 'x',]", "(NOT IN a (list 1 'x'))"),
        ("a not_in []", "(NOT IN a list)"),
        ("a ? b : c ? d : e", "(? a b (? c d e))"),
        ("a.b[0].c", "(c (index a.b 0))"),
        ("a.?b", "(b a)"),
        ('a.b.contains("x")', "(contains a.b 'x')"),
        ("abl.lower(a) startsWith r'\\d'", "(STARTSWITH (abl.lower a) '\\d')"),
        ('a == """say "hi" now"""', "(== a 'say \"hi\" now')"),
        ("{a: 1, 'b': x}", "(object 1 x)"),
        ("ORDER == NOTE AND index in inbox", "(AND (== ORDER NOTE) (IN index inbox))"),
        ("a == {{limit}} // why", "(== a {{limit}})"),
        ("a // first\n  AND b", "(AND a b)"),
    ],
)
def test_groups_by_precedence(text, expected):
    assert shape(parse_expression(source(text)).tree) == expected


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("(a OR b) AND c ", ["(a OR b) AND c", "a OR b", "a", "b", "c"]),
        ("a == (b) // why", ["a == (b)", "a", "b"]),
        ("NOT (a)", ["NOT (a)", "a"]),
        ("(a) ? b : (c)", ["(a) ? b : (c)", "a", "b", "c"]),
        ("a.size() // why", ["a.size()", "a"]),
        ("a[0] IS SET  ", ["a[0] IS SET", "a[0]", "a", "0"]),
        ("F(n: (a))", ["F(n: (a))", "n: (a)", "a"]),
    ],
)
def test_a_span_takes_in_its_brackets_and_no_comment(text, spans):
    parsed = parse_expression(source(text))
    assert [parsed.text(expr) for expr in parsed.walk()] == spans


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("is_vip", "expression"),
        ("\"tier == 'gold'\"", "expression"),
        ('"!done"', "expression"),
        ("the caller is upset", "prose"),
        ("the caller's card OR the caller's bill", "prose"),
        ("the caller is upset.", "prose"),
        ('"billing or refunds"', "prose"),
        ('"wants help (any kind)"', "prose"),
        ('"spends > 100 a month"', "prose"),
        ('tier == "gold" AND "sounds upset"', "both"),
        ('tier == "gold" AND the caller is upset', "both"),
        ('tier === "gold"', "broken"),
        ("tier ==", "broken"),
        ("a AND b AND", "broken"),
        ("(a AND b", "broken"),
        ("a == 1 AND b)", "broken"),
        ('a IN ["x", "y"', "broken"),
        ('a contains "x', "broken"),
        ("user.", "broken"),
    ],
)
def test_tells_expressions_from_plain_language(text, reading):
    parsed = parse_condition(source(text), allow_prose=True)
    readings = {"broken": parsed.error is not None, "prose": parsed.is_prose, "both": parsed.has_prose}
    assert next((name for name, holds in readings.items() if holds), "expression") == reading


def test_a_long_chain_is_walked_whole():
    assert sum(1 for _ in parse_expression(source(" OR ".join(["a"] * 400))).walk()) == 799


def test_landmarks_see_through_strings_and_apostrophes():
    found = landmarks("""it's "a // (" === (b) // c = '""")
    assert [mark.text for mark in found] == ['"a // ("', "===", "(", ")", "// c = '"]


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        ("- WHEN: \"tier == 'gold' && user.age > 1\"", ["tier", "user.age"]),
        ('- WHEN: "tier == \\"gold\\" && vip"', ["tier", "vip"]),
        ("- WHEN: |\n    first IS SET\n\n      AND second > 1", ["first", "second"]),
        ('- WHEN: "😀" == mood', ["mood"]),
        ("- WHEN: rows.exists(row, row.n > limit)", ["rows", "limit"]),
        (
            "- RESPOND: \"Hi {{ name }}, {{FORMAT_DATE(day, 'DD')}} {{locale.BYE | upper}}\"",
            ["name", "day", "locale.BYE"],
        ),
        ("- RESPOND: |\n    # {{title}}\n    {{#if vip}}{{add count 1}}{{else}}no{{/if}}", ["title", "vip", "count"]),
        ('- RESPOND: "{{ open and {{closed}}"', ["closed"]),
    ],
)
def test_each_variable_stands_where_it_is_written(lines, names):
    document = build("COMPLETE:\n  " + lines.replace("\n", "\n  "))[MAIN].document
    spans = [use.place.span for use in document.units[0].occurrences(Kind.VARIABLE)]
    assert [document.text.lines[line][start:end] for line, start, _, end in spans] == names


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("rows.exists(row, row.n > limit)", ["rows", "limit"]),
        ("rows.all(row, row.ok) AND row == 1", ["rows", "row"]),
        ("row.parts.exists(row, row.ok)", ["row.parts"]),
        ("rows.map(a, a.cells.filter(b, b > a.least + c))", ["rows", "c"]),
        ("name.replace(old, new)", ["name", "old", "new"]),
        ("{key: held}", ["held"]),
    ],
)
def test_a_macro_binds_its_element_only_inside_itself(text, free):
    assert [path.text for path in parse_expression(source(text)).free_paths()] == free


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r'"a\"b\n"', 'a"b\n'),
        (r"'it\'s \u00e9'", "it's é"),
        (r'"\\d \d \\n"', r"\d \d \n"),
        (r'r"\\n"', r"\\n"),
        ('"""a"b"""', 'a"b'),
    ],
)
def test_a_string_has_its_value(text, value):
    assert parse_expression(source(text)).tree.value == value


def test_an_object_has_its_keys():
    parsed = parse_expression(source("{a: 1, 'b c': {true: x}, 3: y,}"))
    assert [(key.kind, key.text, parsed.text(key)) for key in parsed.tree.keys] == [
        ("key", "a", "a"),
        ("string", "b c", "'b c'"),
        ("number", "3", "3"),
    ]
    assert [key.text for key in parsed.tree.operands[1].keys] == ["true"]


def test_names_and_operators_have_places_of_their_own():
    parsed = parse_expression(source("! a.size() && // why\n F(n = r'x')?.b is not set"))
    written = [parsed.text_source(expr).text for expr in parsed.walk()]
    assert written == ["&&", "!", "size", "a", "is not set", "b", "F", "n", "x"]


def test_optional_access_is_kept():
    parsed = parse_expression(source("a?.b[?0].c[1].?d()"))
    assert [expr.is_optional for expr in parsed.walk() if expr.operands] == [True, False, False, True, True]


@pytest.mark.parametrize(
    ("write", "most"),
    [
        (lambda count: "a" + " + a" * count, 400),
        (lambda count: "!" * count + "a", 400),
        (lambda count: "a" + "[0]" * count, 400),
        (lambda count: "(a" + " + a" * 200 + ")" + " OR a" * (count - 200), 400),
        (lambda count: "a > 1" + " AND the caller is upset" * (count - 1), 400),
        (lambda count: "a ? b : " * count + "c", 64),
        (lambda count: "a ? (" * 30 + "a ? b : " * (count - 30) + "c" + ") : d" * 30, 64),
    ],
)
def test_a_chain_is_read_up_to_its_limit_and_refused_past_it(write, most):
    assert parse_condition(source(write(most)), allow_prose=True).tree is not None
    with pytest.raises(LimitError):
        parse_condition(source(write(most + 1)), allow_prose=True)


@pytest.mark.parametrize("item", ["a + 1", "a ? b : c", "a?.b[?0]", '"why?"'])
def test_the_items_of_a_list_are_no_chain(item):
    assert len(parse_expression(source(f"[{', '.join([item] * 500)}]")).tree.operands) == 500
