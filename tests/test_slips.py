import ast
import shutil
import sys
from pathlib import Path

import pytest
import slips
from slips.__main__ import main
from slips.checkers import CheckFailedError, Command, Found, InProcess
from slips.kinds import TOPICS, slips_in
from slips.kinds.logic import Logic
from slips.kinds.names import Name
from slips.outline import Stretch
from slips.sample import VALID_EXAMPLES, Sample
from slips.slip import Typist, added, removed, replaced
from slips.trials import is_reported

TEXT = "one\ntwo\nthree\nfour\n"
FILES = {"a.abl": TEXT, "b.abl": TEXT}
DESK = 'AGENT: Desk\nGOAL: "Help"\nGATHER:\n  city:\n    prompt: "Where?"\nCOMPLETE:\n  - WHEN: city IS SET\n'


@pytest.fixture(scope="module")
def made():
    return [(sample, slip) for sample in map(Sample, VALID_EXAMPLES) for slip in slips_in(sample, seed=0)]


def line(word, path="a.abl"):
    return Stretch(path, TEXT.index(word), f"{word}\n")


def warning(word_line, path="a.abl", severity="warning"):
    return Found(path, word_line, "some-code", severity)


def test_every_kind_has_a_place_in_the_examples(made):
    assert {slip.kind for _, slip in made} == {kind for topic in TOPICS for kind in topic.kinds}


def test_each_slip_changes_the_text_that_it_names(made):
    for sample, slip in made:
        text = sample.files[slip.path]
        assert slip.applied_to(text) != text
        for stretch in (*slip.about, *(change.old for change in slip.changes)):
            assert sample.files[stretch.path][stretch.start : stretch.end] == stretch.text


def test_the_seed_decides_the_slips():
    sample = Sample(VALID_EXAMPLES[0])
    assert slips_in(sample, seed=1) == slips_in(sample, seed=1) != slips_in(sample, seed=2)


def test_misspellings_take_every_form_and_never_hit_a_real_name(tmp_path):
    (tmp_path / "desk.abl").write_text("# to_d and too_do are taken, as is to_do\n")
    sample, name = Sample(tmp_path), Stretch("desk.abl", 0, "user.to_do")
    forms = {slip.changes[0].new for seed in range(300) for slip in Typist(sample, seed).misspell(Name.SET, name)}
    assert {"t_do", "to_ddo", "ot_do", "To_do", "toDo"} <= forms
    assert forms.isdisjoint({"to_d", "too_do", "to_do"})


def test_only_the_checkers_know_more_of_the_product_than_its_syntax():
    for path in Path(slips.__file__).parent.rglob("*.py"):
        modules = {node.module for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)}
        layers = {module.split(".")[1] for module in modules if module.startswith("abl_lsp.")}
        assert path.name == "checkers.py" or layers <= {"syntax", "text"}, path


@pytest.mark.parametrize(
    ("after", "counts"),
    [
        (warning(1), True),
        (warning(2), False),
        (warning(1, "b.abl"), False),
        (warning(3, "b.abl"), True),
        (warning(1, severity="hint"), False),
    ],
)
def test_a_finding_counts_on_the_changed_line_or_at_the_other_end(after, counts):
    slip = replaced(Name.SET, line("two"), "tow\n", about=[line("four", "b.abl")])
    assert is_reported(slip, FILES, [], [after]) == counts


def test_a_finding_that_only_moved_is_not_new():
    slip = added(Name.SET, line("one"), "more\n", about=[line("three")])
    assert is_reported(slip, FILES, [], [warning(3)])
    assert not is_reported(slip, FILES, [warning(2)], [warning(3)])


def test_the_line_that_takes_a_deleted_ones_place_does_not_count():
    slip = removed(Logic.UNROUTED_INTENT, [line("two")], about=[line("four")])
    assert not is_reported(slip, FILES, [], [warning(1)])
    assert is_reported(slip, FILES, [], [warning(2, severity="hint")])


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("agents/tariffs.agent.abl", "AGENT: Tariffs", "AGENT: Tarifs"), ("project.json", "/berths.", "/bertsh.")],
)
def test_the_command_finds_what_is_found_in_process(tmp_path, path, old, new):
    files = Sample(VALID_EXAMPLES[1]).files
    results = []
    for checker in (
        InProcess(files),
        Command(files, shutil.which("abl-lsp", path=Path(sys.executable).parent), tmp_path),
    ):
        assert checker.findings() == []
        checker.write(path, files[path].replace(old, new))
        results.append(sorted(checker.findings()))
    assert results[0] == results[1] != []


def test_a_command_that_fails_is_no_miss(tmp_path):
    with pytest.raises(CheckFailedError, match="gave no findings"):
        Command({"desk.abl": DESK}, sys.executable, tmp_path).findings()


def test_another_project_is_measured(tmp_path, capsys):
    (tmp_path / "project.json").write_text("{}")
    (tmp_path / "desk.agent.abl").write_text(DESK)
    assert main([str(tmp_path), "--misses"]) == 0
    table = capsys.readouterr().out.splitlines()
    assert "| Field | 1 | 1 | 100% |" in table
    assert "| Guardrail | 0 | 0 | - |" in table


def test_a_folder_with_no_abl_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "no .abl file found" in capsys.readouterr().err
