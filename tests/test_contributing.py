"""The examples of docs/contributing.md work when they are followed."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from abl_lsp.rules import engine
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.examples import example_side
from abl_lsp.schema.execution import EXECUTION
from abl_lsp.schema.keys import Key
from abl_lsp.schema.values import choice
from support import projects
from support.live import LiveProject
from support.rules import marks

PAGE = (Path(__file__).parents[1] / "docs" / "contributing.md").read_text()
ROW, ENTRY_RULE, ITS_TEST, FACT, PROJECT_RULE = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def module_of(monkeypatch):
    def load(name, source):
        module = ModuleType(name)
        monkeypatch.setitem(sys.modules, name, module)
        exec(source, vars(module))
        return module

    return load


def sides(code, monkeypatch):
    monkeypatch.setitem(CODES, code.name, code)
    return [example_side(code, wrong=wrong) + "\n" for wrong in (True, False)]


def test_the_key_is_new():
    row = eval(ROW, {"Key": Key, "choice": choice})
    assert EXECUTION.but(keys=[*EXECUTION.keys, row]).find(row.name) is row


def test_the_entry_rule(module_of, monkeypatch):
    module = module_of("stop_lists", ENTRY_RULE)
    (tag,) = module.stop_list_has_items.tags
    monkeypatch.setitem(engine.NODE_RULES, tag, [*engine.NODE_RULES.get(tag, ()), module.stop_list_has_items])
    assert list(map(marks, sides(module.EMPTY_STOP_LIST, monkeypatch))) == [["hint empty-stop-list stop_sequences"], []]
    module_of("its_test", ITS_TEST).test_a_list_with_items_is_fine()


def test_the_rule_that_reads_another_file(module_of, monkeypatch):
    table = module_of("abl_lsp.semantics.unmarked", FACT).unmarked_fields
    module = module_of("lost_marks", PROJECT_RULE)
    monkeypatch.setattr(projects, "TABLES", (*projects.TABLES, table))
    monkeypatch.setattr(engine, "PROJECT_RULES", [*engine.PROJECT_RULES, module.marks_travel_with_their_values])
    wrong, right = sides(module.MARK_LOST, monkeypatch)
    assert (marks(wrong), marks(right)) == (["warning mark-lost card"], [])
    assert LiveProject(right).change_to(wrong) == LiveProject(wrong).shown
