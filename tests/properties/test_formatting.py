"""What formatting promises of any text: one result for all layouts, and no change to what is found."""

import random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from abl_lsp.document.document import Document
from abl_lsp.document.entry import nodes_of
from abl_lsp.features.formatting import UnformattableError, format_file
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.examples import example_side
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.meaning import meaning_of
from abl_lsp.syntax.lines import read_line
from abl_lsp.text import File, Text
from support.mutations import mutated
from support.projects import EXAMPLES, MAIN, build, files_of
from support.rules import findings_in

FILES = sorted(path for path in EXAMPLES.rglob("*") if path.suffix in (".abl", ".abltest"))


def formatted(content, name=MAIN):
    return str(format_file(File(name, Text(content))).text)


def disordered(content, name, dice):
    """With other steps of indentation and more blanks, but for those that the platform gives a meaning."""
    nodes = [node for entry in Document(name, Text(content)).entries for node in nodes_of(entry)]
    texts = {line for node in nodes for line in range(node.line + 1, node.source.place.span.end_line + 1)}
    above_text = {node.line for node in nodes if node.line + 1 in texts and not node.block}
    headers = {node.line for node in nodes if node.tag is Tag.STEP}
    keyed = {
        node.line for node in nodes if node.name and node.has_colon and not node.inline and node.tag is not Tag.HEADER
    }
    flow = range(min(headers, default=0), max(headers, default=0))
    result, levels, shift, in_flow = [], [(0, 0)], 0, False
    for number, text in enumerate(content.split("\n")):
        line = read_line(text)
        if number in texts:
            result.append(" " * (line.indent + shift) + text.lstrip(" ") if text else "")
            continue
        if line.is_empty:
            result += [text + dice.choice(("", " ", "\t"))] * (1 if text else dice.randint(1, 3))
            continue
        in_flow = text == "FLOW:" or number in flow or (in_flow and line.indent > 0)
        while levels[-1][0] > line.indent:
            levels.pop()
        if levels[-1][0] < line.indent:
            levels.append((line.indent, 2 if in_flow and line.indent == 2 else levels[-1][1] + dice.randint(2, 5)))
        lead = " " * levels[-1][1] + ("-" + " " * dice.randint(1, 3) if line.has_dash else "")
        if line.has_dash:
            levels.append((line.start, len(lead)))
        shift, rest = len(lead) - line.start + dice.randint(0, 3), text[line.start :]
        if number in keyed and line.value_end > line.value_start:
            rest = text[line.start : line.key_end] + ":" + dice.choice((" ", "   ", "\t")) + text[line.value_start :]
        result.append(lead + rest + ("" if number in headers | above_text else dice.choice(("", "  ", " \t"))))
    return "\n".join(result)


def found(files):
    members = build(files)
    findings = [(each.code.name, each.severity, "".join(each.message.split())) for each in findings_in(members)]
    return sorted(findings), [meaning_of(member.document).essentials for member in members.values()]


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.parent.name}/{path.name}")
@pytest.mark.parametrize("seed", range(2))
def test_reindented_and_padded_copies_format_to_the_same_text(path, seed):
    content = path.read_text("utf-8")
    copy = disordered(content, path.name, random.Random(seed))
    assert copy != content
    assert formatted(copy, path.name) == content


@pytest.mark.parametrize("name", sorted(name for name, code in CODES.items() if code.example))
def test_no_code_comes_or_goes(name):
    """A rule that looks at blanks and is no `@layout_rule` fails here."""
    files = files_of(example_side(CODES[name], wrong=True) + "\n")
    sources = [name for name in files if name.endswith((".abl", ".abltest"))]
    for copy in (files, files | {name: disordered(files[name], name, random.Random(0)) for name in sources}):
        try:
            after = copy | {name: formatted(copy[name], name) for name in sources}
        except UnformattableError:
            continue
        assert after == copy or found(after) == found(copy)


@given(mutated(), st.booleans(), st.randoms(use_true_random=False))
def test_any_text_keeps_its_findings_and_is_formatted_once(content, is_disordered, dice):
    if is_disordered and "\r" not in content:
        content = disordered(content, MAIN, dice)
    assume(Document(MAIN, Text(content)).refusal is None)
    result = format_file(File(MAIN, Text(content)))
    text = str(result.text)
    assert "".join(text.split()) == "".join(content.split())
    assert str(Text(content).apply(edit.change for edit in result.edits())) == text
    assert found({MAIN: text}) == found({MAIN: content})
    assert formatted(text) == text
