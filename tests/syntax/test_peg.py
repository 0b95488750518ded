"""Our shortcuts read a text as parsimonious alone does."""

import random
from importlib.resources import files

import pytest
from parsimonious.exceptions import ParseError
from parsimonious.grammar import Grammar

from abl_lsp.syntax import peg

PIECES = [*"()[]{}|,.:?\"'#/ !=", " ", "a", "b.c", "1", "else", "if", " AND ", "==", "->", "F(", "HANDOFF ", " AS "]


def texts(count):
    chance = random.Random(1)
    return ["".join(chance.choices(PIECES, k=chance.randint(0, 6))) for _ in range(count)]


def shape(node):
    return node.expr_name, node.start, node.end, [shape(child) for child in node.children]


def outcome(rule, text):
    try:
        return shape(rule.parse(text))
    except ParseError as error:
        return error.pos


@pytest.mark.parametrize(
    ("name", "rule"),
    [("expressions", "whole"), ("expressions", "mixed"), ("phrases", "action"), ("phrases", "call"), ("lines", "line")],
)
def test_tokens_give_the_same_tree_and_stop_at_the_same_place(name, rule):
    plain = Grammar((files("abl_lsp.grammar") / f"{name}.peg").read_text(encoding="utf-8"))
    for text in texts(500):
        assert outcome(peg.grammar(name)[rule], text) == outcome(plain[rule], text), text


def test_a_plain_tag_is_a_tag_with_a_body_and_nothing_else():
    tags = [tag for text in texts(2000) if peg.is_token("templates", "plain_tag", tag := f"{{{{{text}}}}}")]
    assert len(tags) > 100
    for tag in tags:
        found = peg.captures("templates", "tag", tag, {"closer", "otherwise", "opener", "else_if", "body", "filter"})
        assert found == [("body", 2, len(tag) - 2)], tag
