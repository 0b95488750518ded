"""Our shortcuts read a text as parsimonious alone does."""

import random
import re
from importlib.resources import files

import pytest
from parsimonious.exceptions import ParseError
from parsimonious.grammar import Grammar

from abl_lsp.syntax import expressions, lines, peg

PIECES = [*"()[]{}|,.:?\"'#/ !=", " ", "a", "b.c", "1", "else", "if", " AND ", "==", "->", "F(", "HANDOFF ", " AS "]


def texts(count, pieces=PIECES):
    chance = random.Random(1)
    return ["".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in range(count)]


def shape(node):
    return node.expr_name, node.start, node.end, [shape(child) for child in node.children]


def outcome(rule, text):
    """Only of an expression do we report where reading stopped."""
    try:
        return shape(rule.parse(text))
    except ParseError as error:
        return error.pos if rule.name in ("whole", "mixed") else None


def source_of(name):
    return (files("abl_lsp.grammar") / f"{name}.peg").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [file.name[:-4] for file in files("abl_lsp.grammar").iterdir() if ".peg" in file.name])
def test_rules_that_are_read_one_by_one_are_those_of_the_file(name):
    for rule, plain in Grammar(source_of(name)).items():
        assert peg.grammar(name)[rule].as_rule() == plain.as_rule()


@pytest.mark.parametrize(
    ("name", "rule"),
    [("expressions", "whole"), ("expressions", "mixed"), ("phrases", "action"), ("phrases", "call"), ("lines", "line")],
)
def test_tokens_give_the_same_tree_and_stop_at_the_same_place(name, rule):
    plain = Grammar(source_of(name))
    for text in texts(500):
        assert outcome(peg.grammar(name)[rule], text) == outcome(plain[rule], text), text


def test_a_plain_tag_is_a_tag_with_a_body_and_nothing_else():
    tags = [tag for text in texts(2000) if peg.is_token("templates", "plain_tag", tag := f"{{{{{text}}}}}")]
    assert len(tags) > 100
    for tag in tags:
        found = peg.captures("templates", "tag", tag, {"closer", "otherwise", "opener", "else_if", "body", "filter"})
        assert found == [("body", 2, len(tag) - 2)], tag


def test_a_plain_line_has_the_parts_that_the_full_rule_finds():
    starts = ["a:", "a: ", "  - a_1: ", "- \u00e9:", " -  a: ", "\ta: ", "a : "]
    rests = texts(500, [*PIECES, "\t", "\\", "\u00a0", "\u2028", "//"])
    tried = [start + rest for start in starts for rest in rests]
    assert sum(peg.is_token("lines", "plain_line", text) for text in tried) > 500
    for text in tried:
        assert lines.read_line(text) == lines.read_by_the_full_rule(text), text


@pytest.mark.parametrize("rule", ["whole", "mixed"])
def test_a_plain_operand_changes_neither_the_tree_nor_where_reading_stops(rule, monkeypatch):
    words = ["a", "b.c", "1", "2.5", "1e3", "true", "NOT", "r", '"x"', "'y'", '""', " AND ", " contains ", " IS SET"]
    tried = texts(3000, [*words, *"()[],.?-+!<| ", "==", "//", "F("])
    with_it = [expressions._read(text, rule) for text in tried]
    never = Grammar(re.sub(r"(?m)^plain_operand.*", 'plain_operand = ~r"(?!)"', source_of("expressions")))
    monkeypatch.setattr(peg, "grammar", lambda name: never)
    assert sum(isinstance(result, expressions.Expr) for result in with_it) > 300
    assert [expressions._read(text, rule) for text in tried] == with_it
