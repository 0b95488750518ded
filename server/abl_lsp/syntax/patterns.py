"""The shape of a regular expression, read by grammar/patterns.peg."""

from __future__ import annotations

from typing import NamedTuple

from parsimonious.nodes import Node as PegNode

from abl_lsp.syntax import peg

# The platform's limit.
MAX_PATTERN_LENGTH = 500


class Flaw(NamedTuple):
    start: int
    end: int
    # Completes the sentence "This pattern ...".
    problem: str


class Pattern(NamedTuple):
    # The first thing that the platform's engine refuses.
    flaw: Flaw | None = None
    # The first group that holds `+` or `*` and is itself quantified, with its quantifier.
    nested_repeat: tuple[int, int] | None = None
    groups: int = 0


def read_pattern(text: str) -> Pattern:
    open_groups: list[int] = []
    previous, groups, nested = "bar", 0, None
    last_repeat = last_group = -1
    for match in peg.grammar("patterns")["tokens"].parse(text).children:
        token = match.children[0]
        rule = token.expr_name
        if flaw := _flaw_of(token, previous, bool(open_groups)):
            return Pattern(flaw)
        if rule == "opener":
            open_groups.append(token.start)
            groups += not token.text.endswith(":")
        elif rule == "closer":
            last_group = open_groups.pop()
        elif rule == "quantifier":
            if previous == "closer" and last_repeat > last_group:
                nested = nested or (last_group, token.end)
            if token.text[0] in "+*":
                last_repeat = token.start
        previous = rule
    if open_groups:
        return Pattern(Flaw(open_groups[-1], open_groups[-1] + 1, "has a '(' that is not closed"))
    return Pattern(None, nested, groups)


def _flaw_of(token: PegNode, previous: str, is_in_group: bool) -> Flaw | None:
    rule, text, problem = token.expr_name, token.text, ""
    if rule == "back_reference":
        problem = "has a back-reference, which the platform's engine lacks"
    elif rule == "lookaround":
        problem = f"has a look{'behind' if '<' in text else 'ahead'}, which the platform's engine lacks"
    elif rule == "stray":
        problem = "has a '[' that is not closed" if text == "[" else "ends in a lone backslash"
    elif rule == "closer" and not is_in_group:
        problem = "has a ')' that closes nothing"
    elif rule == "quantifier" and previous in ("bar", "opener", "quantifier"):
        problem = f"has a '{text}' with nothing to repeat"
    elif rule == "quantifier" and "," in text:
        least, _, most = text.strip("{}?").partition(",")
        problem = f"has the count {text} the wrong way round" if most and int(least) > int(most) else ""
    elif rule == "class":
        for span in peg.find(token, {"range"}):
            if span.text[0] > span.text[2]:
                return Flaw(span.start, span.end, f"has the range {span.text} the wrong way round")
    return Flaw(token.start, token.end, problem) if problem else None
