"""Templates as trees, and the nodes that keep them."""

import random

import pytest

from abl_lsp.document.entry import nodes_of
from abl_lsp.syntax.peg import MAX_NESTING, LimitError
from abl_lsp.syntax.source import Chunk, Source
from abl_lsp.syntax.templates import Block, Fault, Verbatim, parse_template
from support.projects import MAIN, build


def template(text):
    return parse_template(Source(Chunk(None, tuple(text.split("\n")), 2), 0, 0, text))


def shape(parts):
    return " ".join(map(part_shape, parts))


def part_shape(part):
    if isinstance(part, Verbatim):
        return repr(part.source.text)
    if isinstance(part, Fault):
        return f"!{part.kind}"
    if isinstance(part, Block):
        branches = [f"{part_shape(branch.head)} {shape(branch.body)}" for branch in (part, *part.alternatives)]
        return f"{part.name}[{' / '.join(branches)}]"
    words = [f"{part.helper.text}:"] if part.helper else []
    words += [parsed.source.text for parsed in part.expressions()]
    words += [f"|{each.name.text}({each.arguments.text})" for each in part.filters]
    return f"<{' '.join(words)}>"


def sources(parts):
    for part in parts:
        if isinstance(part, Block):
            for branch in (part, *part.alternatives):
                yield from sources([branch.head, *branch.body])
            yield from sources([part.closer] if part.closer else [])
        else:
            yield part.source


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi {{ user.name }}!", "'Hi ' <user.name> '!'"),
        ("{{a || b | upper | cut: '|'}}", "<a || b |upper() |cut(: '|')>"),
        ("{{add @index 1}}", "<add: @index 1>"),
        ("{{#if a}}x{{else if b}}y{{else}}z{{/if}}", "if[<a> 'x' / <b> 'y' / <> 'z']"),
        ("{{#each rows}}{{#if ok}}{{id}}{{/if}},{{/each}}", "each[<rows> if[<ok> <id>] ',']"),
        ('{"a": {"b": {{n}}}}', """'{"a": {"b": ' <n> '}}'"""),
        ("{{{raw}}}", "'{' <raw> '}'"),
        ("{{elsewhere}}", "<elsewhere>"),
    ],
)
def test_reads_the_parts(text, expected):
    assert shape(template(text).parts) == expected
    assert template(text).faults == ()


@pytest.mark.parametrize(
    ("text", "expected", "faults"),
    [
        ("{{a} and {{b}}", "!unclosed-tag 'a} and ' <b>", [("unclosed-tag", 0)]),
        ("{{a}} {{b", "<a> ' ' !unclosed-tag 'b'", [("unclosed-tag", 6)]),
        ("{{a} b}}", "!malformed-tag", [("malformed-tag", 0)]),
        ("{{#if a}}x", "if[<a> 'x']", [("unclosed-block", 0)]),
        ("{{#if a}}x{{/each}}y", "if[<a> 'x'] 'y'", [("mismatched-closer", 10)]),
        ("{{#each a}}{{#if b}}x{{/each}}y", "each[<a> if[<b> 'x']] 'y'", [("unclosed-block", 11)]),
        ("{{else}}{{/if}}", "!stray-tag !stray-tag", [("stray-tag", 0), ("stray-tag", 8)]),
        ("{{#if a}}x{{else}}{{else}}{{/if}}", "if[<a> 'x' / <> !stray-tag]", [("stray-tag", 18)]),
    ],
)
def test_keeps_what_is_broken(text, expected, faults):
    assert shape(template(text).parts) == expected
    assert [(fault.kind, fault.source.column) for fault in template(text).faults] == faults


def test_the_parts_hold_each_character_once_and_in_its_place():
    pieces = ["{{", "}}", "{", "a", " ", "\n", "|", '"', "{{a}}", "{{#if a}}", "{{#each a}}", "{{else}}", "{{/if}}"]
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=12))
        before = ""
        for source in sources(template(text).parts):
            assert (source.row, source.column) == (before.count("\n"), len(before.rpartition("\n")[2]))
            before += source.text
        assert before == text


def test_refuses_blocks_that_nest_too_deep():
    assert len(template("{{#if a}}" * MAX_NESTING).faults) == MAX_NESTING
    with pytest.raises(LimitError):
        template("{{#if a}}" * (MAX_NESTING + 1))


def test_a_node_keeps_the_templates_of_its_value_and_of_its_strings():
    members = build("""
        AGENT: Desk
        FLOW:
          greet:
            SET: line = UPPER("{{a}}") + "plain" + '{{b}}'
            RESPOND: "Hello {{c}}"
            THEN: ESCALATE with REASON: "{{d}}"
    """)
    nodes = [node for entry in members[MAIN].document.entries for node in nodes_of(entry) if node.templates]
    read = [[parsed.source.text for each in node.templates for parsed in each.expressions()] for node in nodes]
    assert read == [["a", "b"], ["c"], ["d"]]
