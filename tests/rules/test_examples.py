"""Every code's documented example is run, and so is every fix that the example offers."""

import pytest

from abl_lsp.rules.catalogue import CODES, NODE_RULES
from abl_lsp.rules.examples import example_side
from abl_lsp.schema.tags import Tag
from abl_lsp.syntax.layout import DOCUMENTS
from support.projects import files_of
from support.rules import apply_checked, findings, fixes

# Bytes that are not text cannot be shown as text; tests/cli covers that code.
DOCUMENTED = sorted(CODES.keys() - {"unreadable-file"})


def side(name, wrong):
    return example_side(CODES[name], wrong=wrong) + "\n"


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_wrong_example_has_the_finding(name):
    assert CODES[name].severity in [finding.severity for finding in findings(side(name, True), name)]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_right_example_is_clean(name):
    left = [f for f in findings(side(name, False)) if f.code.name == name or f.severity in ("error", "warning")]
    assert [(finding.code.name, finding.message) for finding in left] == []


@pytest.mark.parametrize("name", [name for name in DOCUMENTED if CODES[name].example])
def test_the_examples_fixes_keep_their_promises(name):
    source = side(name, True)
    for index in range(len(fixes(source, name))):
        assert apply_checked(files_of(source), name, index) != files_of(source)


def schema_rows():
    pending, seen = list(DOCUMENTS.values()), set()
    while pending:
        key = pending.pop()
        if key is not None and key not in seen:
            seen.add(key)
            pending += [*key.keys, key.item, key.named, key.line]
    return seen


def test_every_code_that_the_schema_names_is_documented():
    named = {
        code
        for key in schema_rows()
        for code in (
            key.required,
            key.unknown,
            key.miscased,
            *(part.code for part in (key.flag, key.value, key.names) if part),
        )
        if code
    }
    assert sorted(named - CODES.keys()) == []


def test_every_tag_that_a_rule_waits_for_is_in_the_schema():
    assert sorted(NODE_RULES.keys() - {key.tag for key in schema_rows()} - {Tag.EXPRESSION}) == []
