"""Whatever happens to the files, a command says the same with the cache as without."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abl_lsp.cli.terminal import Progress
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.examples import example_side
from lsp.samples import under
from properties import test_workspace as workspace
from support.projects import files_of

PROJECT = {
    **workspace.PROJECT,
    "agents/cards.abl": """\
AGENT: Cards
GOAL: "Take cards"
GATHER:
  card:
    required: false
    sensitive: true
HANDOFF:
  - TO: Receipts
    WHEN: card IS SET
    PASS: [card]
  - TO: Biling
    WHEN: input == "bill"
""",
    "agents/receipts.abl": """\
AGENT: Receipts
GOAL: "Print receipts"
ON_START:
  RESPOND: "Paid with {{card}}"
COMPLETE:
  - WHEN: input == "bye"
""",
    "tests/cards.abltest": 'TEST: a card is passed\nROUTE: Cards -> Receipts\nGIVEN: card = "1"\nEXPECT: card == "1"\n',
}
SWAPS = [
    *workspace.SWAPS,
    ("sensitive: true", "sensitive: false"),
    ("PASS: [card]", "PASS: []"),
    ("    WHEN:", "     WHEN:"),
    ('"bye"', "\u201cbye\u201d"),
    ("Receipts", "Reciepts"),
    ("access: readwrite", "acess: readwrite"),
]
RULES = {
    **workspace.RULES,
    "abl-lsp.toml": [*workspace.SETTINGS, '[external]\nagents = ["Biling"]', '[known]\nkeys = ["acess"]'],
    "project.json": [*workspace.MANIFESTS, '{"entry_agent": "Billing"}', '{"entry_agent": "Cards"}', "{"],
}
COMMANDS = [
    "check",
    "check --format json",
    "check --format sarif",
    "check --format github shop/agents/billing.abl shop/build",
    "check --statistics --extend-select " + ",".join(name for name, code in CODES.items() if code.is_off_by_default),
    "check --baseline known.json",
    "check --diff",
    "check --fix --stdin-filename shop/agents/cards.abl",
    "access --format json",
    "access --sensitive",
    "access --against earlier shop",
    "graph",
    "test --coverage",
    "preview Desk Billing shop",
]

swaps, folders, picks = st.sampled_from([*SWAPS, *(swap[::-1] for swap in SWAPS)]), workspace.folders, workspace.picks
edits = st.tuples(st.just("rewrite"), picks, st.sampled_from(SWAPS))
operations = st.one_of(
    edits,
    st.tuples(st.just("rewrite"), picks, swaps),
    st.tuples(st.just("switch_branch"), swaps),
    st.tuples(st.just("delete"), picks),
    st.tuples(st.just("create"), folders, st.sampled_from(workspace.SOURCES)),
    st.tuples(st.sampled_from(["move_file", "link_file"]), picks, folders),
    st.tuples(st.sampled_from(["move_folder", "link_folder"]), folders, folders),
    st.tuples(st.sampled_from(["delete_folder", "toggle_marker"]), folders),
    st.sampled_from([("configure", "shop", name, text) for name, texts in RULES.items() for text in [*texts, None]]),
)


@pytest.fixture(autouse=True)
def without_progress(monkeypatch):
    """On a busy machine, one run of a pair might print some."""
    monkeypatch.setattr(Progress, "report", lambda *_: None)


def assert_same(shell, *arguments, **options):
    assert shell.run(*arguments, **options) == shell.run(*arguments, "--no-cache", **options)


@settings(max_examples=settings().max_examples // 2)
@given(steps=st.lists(st.tuples(edits, operations, st.sampled_from(COMMANDS)), min_size=2, max_size=3))
def test_after_any_file_operations(shell, tmp_path, steps):
    os.chdir(root := mkdtemp(dir=tmp_path))
    shell.write(under("shop", PROJECT) | under("earlier", PROJECT))
    user, piped = workspace.User(SimpleNamespace(root=Path(root))), PROJECT["agents/cards.abl"].replace("true", "no")
    shell.run("check", "--format", "json", "--write-baseline", "known.json")
    for *changes, command in steps:
        for name, *arguments in changes:
            # Not every operation is possible by the time that its turn comes.
            with suppress(OSError):
                getattr(user, name)(*arguments)
        assert_same(shell, *command.split(), stdin=piped.encode())
    assert_same(shell, "check", "--format", "json")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_works_on_the_project(shell, cache_folder, command):
    shell.write(under("shop", PROJECT) | under("earlier", PROJECT))
    shell.write({"shop/build/desk.abl": PROJECT["agents/desk.abl"]})
    shell.run("check", "--write-baseline", "known.json", "--no-cache")
    first = shell.run(*command.split(), stdin=b"AGENT: Cards\n")
    assert first.status in (0, 1), first.err
    assert any(cache_folder.iterdir())
    assert shell.run(*command.split(), stdin=b"AGENT: Cards\n") == first


def test_the_example_of_each_code_from_wrong_to_right(shell):
    """So every kind of fact, finding and fix is stored once and read back."""
    for code in filter(lambda code: 0 < len(code.example) < 2000, CODES.values()):
        arguments = ("check", "--format", "json", "--extend-select", code.name, "shop")
        wrong, right = (files_of(example_side(code, wrong=side) + "\n") for side in (True, False))
        shell.write(under("shop", {"project.json": "{}", "agents/till.abl": 'AGENT: Billing\nGOAL: "Bill"\n', **wrong}))
        assert shell.run(*arguments) == shell.run(*arguments), code
        if len(right) > 1:
            shell.write(under("shop", right))
            assert_same(shell, *arguments)
        shutil.rmtree("shop")
