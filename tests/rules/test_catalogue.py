"""The lists of rules and codes are whole, and agree with the schema."""

import ast
from pathlib import Path

import abl_lsp
from abl_lsp.rules.catalogue import CODES, MODULES, NODE_RULES, is_code
from abl_lsp.rules.left_out import LEFT_OUT, RETIRED
from abl_lsp.schema.rows import all_rows
from abl_lsp.schema.tags import Tag
from support.released import RELEASED

PACKAGE = Path(abl_lsp.__file__).parent
# The calls whose strings are names of keys, and how many other arguments come first.
LOOKUPS = {
    **dict.fromkeys(("child", "all", "section", "sections"), 0),
    **dict.fromkeys(("is_on", "is_off", "finished", "is_read_whole"), 1),
    "may_name": 2,
}


def test_every_module_of_a_family_that_has_rules_or_codes_is_listed():
    sources = {path: path.read_text() for path in PACKAGE.glob("rules/*/*.py")}
    having = {path for path, text in sources.items() if "= Code(" in text or "_rule" in text.partition("\n@")[2]}
    assert having - {Path(module.__file__) for module in MODULES} == set()


def test_every_released_code_is_still_a_valid_name():
    assert [name for name in RELEASED if not is_code(name)] == []


def test_a_code_is_reported_or_retired_or_left_out():
    names = [*CODES, *RETIRED, *(name for listed, _ in LEFT_OUT for name in listed.split())]
    assert sorted(name for name in set(names) if names.count(name) > 1) == []


def test_every_code_that_the_schema_names_is_documented():
    named = {code for row in all_rows() for code in (row.required, row.unknown, row.miscased, row.stray, row.valued)}
    named |= {part.code for row in all_rows() for part in (row.flag, row.value, row.names) if part}
    assert sorted(filter(None, named - CODES.keys())) == []


def test_every_tag_that_a_rule_waits_for_is_in_the_schema():
    assert NODE_RULES.keys() - {row.tag for row in all_rows()} == {Tag.EXPRESSION, Tag.TEMPLATED}


def keys_looked_up(path):
    for call in ast.walk(ast.parse(path.read_text())):
        if isinstance(call, ast.Call):
            function = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
            # A dictionary has `get` too, but its keys are not in capitals.
            is_key = function == "get" and isinstance(call.func, ast.Attribute)
            for argument in call.args[LOOKUPS.get(function, 0) :]:
                text = argument.value if isinstance(argument, ast.Constant) else None
                if isinstance(text, str) and text and (function in LOOKUPS or (is_key and text[0].isupper())):
                    yield text


def test_every_key_that_is_looked_up_by_name_is_in_the_schema():
    names = {row.name for row in all_rows()}
    sources = [path for layer in ("semantics", "rules", "features") for path in (PACKAGE / layer).rglob("*.py")]
    looked_up = [(path.name, key) for path in sources for key in keys_looked_up(path)]
    assert len(looked_up) > 200
    assert [pair for pair in looked_up if pair[1] not in names] == []
