"""What the cache saves, and that nothing which happens to it changes more than the time."""

import json
import os
import shutil
import stat
import subprocess
import sys
import zlib
from base64 import b64encode
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pytest

from abl_lsp.cache import checker, edition, plain, run, store
from abl_lsp.document.document import Document
from abl_lsp.rules import engine
from abl_lsp.rules.catalogue import CODES
from abl_lsp.semantics import memory
from abl_lsp.semantics.types import UNKNOWN
from abl_lsp.syntax.layout import Owner

DESK = """\
AGENT: Desk
GOAL: "Help"
MEMORY:
  persistent:
    - PATH: workflow.total
      SCOPE: execution_tree
      DEFAULT_VALUE: 0
HANDOFF:
  - TO: Billing
    WHEN: input == "pay"
    CONTEXT:
      memory_grants:
        - path: workflow.total
          access: read
"""
FILES = {
    "project.json": "{}",
    "desk.abl": DESK,
    "billing.abl": 'AGENT: Billing\nGOAL: "Bill"\nON_START:\n  SET: granted_memory.workflow.total = 1\n',
    "audit.abl": 'AGENT: Audit\nGOAL: "Check"\nHANDOFF:\n  - TO: Biling\n    WHEN: input == "pay"\n',
}
is_posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and owners")


@pytest.fixture
def expected(shell):
    """What `check` says of the files. The cache is filled."""
    shell.write(FILES)
    result = shell.run("check")
    assert result.status == 1
    return result


@pytest.fixture
def parsed(shell, monkeypatch):
    """Runs a command, makes sure that it says the same as without the cache, and gives the files that it parsed."""
    names, update = set(), Document.update

    def noting(document, *arguments):
        names.add(os.path.basename(document.path))
        update(document, *arguments)

    def parsed_by(*arguments, **options):
        without = shell.run(*arguments, "--no-cache", **options)
        names.clear()
        assert shell.run(*arguments, **options) == without
        return {name for name in names if name.endswith(".abl")}

    monkeypatch.setattr(Document, "update", noting)
    return parsed_by


EVERY_FILE = {"desk.abl", "billing.abl", "audit.abl"}


@pytest.mark.parametrize(
    "command",
    [
        "check",
        "check --format json",
        "check --format sarif",
        "check --fix",
        "check billing.abl",
        "access",
        "graph",
        "graph desk.abl",
    ],
)
def test_nothing_is_parsed_or_written_if_nothing_has_changed(expected, parsed, cache_folder, command):
    (file,) = cache_folder.iterdir()
    inode = file.stat().st_ino
    assert parsed(*command.split()) == set()
    assert file.stat().st_ino == inode


def test_an_edit_costs_its_file_and_those_that_it_concerns(shell, expected, parsed):
    shell.write({"desk.abl": DESK.replace("access: read", "access: readwrite")})
    assert parsed("check") == {"desk.abl", "billing.abl"}
    assert parsed("check") == set()


def test_a_comparison_parses_only_the_files_that_differ(shell, parsed):
    shell.write({f"{state}/{name}": text for state in ("was", "now") for name, text in FILES.items()})
    shell.write({"now/desk.abl": DESK.replace("access: read", "access: readwrite")})
    assert shell.run("access", "--against", "was", "now").status == 1
    assert parsed("access", "--against", "was", "now") == {"desk.abl"}


def test_drawing_a_flow_parses_only_its_agent(shell, parsed):
    steps = 'FLOW:\n  greet:\n    REASONING: false\n    RESPOND: "Hello"\n    THEN: COMPLETE\n'
    shell.write(FILES | {"desk.abl": DESK + steps})
    assert "greet" in shell.run("graph", "--flow", "Desk").out
    assert parsed("graph", "--flow", "Desk") == {"desk.abl"}


def test_a_related_location_moves_with_its_text(shell, expected, parsed):
    assert "note: desk.abl:" in expected.out
    shell.write({"desk.abl": "# moved\n" + DESK})
    assert parsed("check") == {"desk.abl", "billing.abl"}


def test_a_change_that_keeps_size_and_time_is_seen(shell, expected, parsed):
    before = os.stat("audit.abl")
    shell.write({"audit.abl": FILES["audit.abl"].replace("Biling", "Bilkin")})
    os.utime("audit.abl", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "audit.abl" in parsed("check")


def test_checking_one_file_keeps_what_is_known_of_the_others(shell, expected, parsed):
    shell.write({"audit.abl": FILES["audit.abl"] + "# note\n"})
    assert parsed("check", "audit.abl") == {"audit.abl"}
    assert parsed("check") == set()


def test_fixes_that_nobody_asked_for_are_worked_out_later(shell, parsed):
    shell.write(FILES)
    shell.run("check", "--format", "github")
    assert "audit.abl" in parsed("check", "--format", "json")
    assert parsed("check", "--format", "json") == set()


def test_findings_that_share_many_notes_are_not_stored(shell, parsed, monkeypatch):
    monkeypatch.setattr(checker, "_MOST_BULK", 0)
    shell.write(FILES)
    shell.run("check")
    assert "billing.abl" in parsed("check")


def test_a_baseline_knows_stored_findings(shell, expected, parsed):
    shell.run("check", "--write-baseline", "cold.json", "--no-cache")
    shell.run("check", "--write-baseline", "warm.json")
    assert Path("warm.json").read_text() == Path("cold.json").read_text()
    assert parsed("check", "--baseline", "cold.json") == set()


@pytest.mark.parametrize(
    "change",
    [
        {"abl-lsp.toml": '[external]\nagents = ["Biling"]'},
        {"project.json": '{"entry_agent": "Desk"}'},
        {"audit.abl": FILES["audit.abl"].encode() + b"# \xff\n"},
        {"new.abl": "<<<<<<< ours\nAGENT: Biling\n=======\n>>>>>>> theirs\n"},
        {"locales/en/_shared.json": '{"farewell": "Bye"}'},
    ],
    ids=["settings", "manifest", "bytes", "refusal", "catalog"],
)
def test_what_lies_outside_a_text_counts(shell, parsed, change):
    extra = "# \ufffd\n"
    greeter = 'AGENT: Greeter\nGOAL: "Greet"\nON_START:\n  RESPOND: "Hello"\n    message_key: greeting\n'
    shell.write(FILES | {"audit.abl": FILES["audit.abl"] + extra, "greeter.abl": greeter})
    assert_it_counts(shell, parsed, lambda: shell.write(change))


def assert_it_counts(shell, parsed, change, *arguments):
    """The change alters the report, and the cache knows."""
    before = shell.run("check", *arguments)
    change()
    parsed("check", *arguments)
    assert shell.run("check", *arguments) != before


def test_a_mark_two_routes_away_counts(shell, parsed):
    def agent(name, target, rest=""):
        return f'AGENT: {name}\nGOAL: "Help"\n{rest}HANDOFF:\n  - TO: {target}\n    WHEN: true\n    PASS: [card]\n'

    first = agent("Cards", "Till", "GATHER:\n  card:\n    required: false\n    sensitive: false\n")
    last = 'AGENT: Receipts\nGOAL: "Print"\nON_START:\n  RESPOND: "Paid with {{card}}"\n'
    shell.write({"project.json": "{}", "cards.abl": first, "till.abl": agent("Till", "Receipts"), "receipts.abl": last})
    marked = {"cards.abl": first.replace("sensitive: false", "sensitive: true")}
    assert_it_counts(shell, parsed, lambda: shell.write(marked), "--select", "sensitive-value-exposed", "receipts.abl")


def test_the_names_that_a_guess_is_among_count(shell, parsed):
    shell.write({name: text for name, text in FILES.items() if name != "billing.abl"})
    assert_it_counts(shell, parsed, lambda: shell.write(FILES), "audit.abl")


@is_posix
def test_a_new_link_to_a_folder_counts(shell, parsed):
    library = 'TOOLS:\n  find(id: string) -> object\n    description: "Find"\n'
    user = 'AGENT: Desk\nGOAL: "Help"\nTOOLS:\n  file: "./zone/shop.tools.abl" [find]\n'
    shell.write({"project.json": "{}", "tools/shop.tools.abl": library, "desk.abl": user})
    assert_it_counts(shell, parsed, lambda: os.symlink("tools", "zone"), "desk.abl")


@pytest.mark.parametrize("file", ["billing.abl", "desk.abl", "old.abl"])
def test_which_of_two_namesakes_is_the_copy_counts(shell, parsed, file):
    def list_as_desk(name):
        shell.write({"project.json": json.dumps({"agents": {"Desk": {"path": name}}})})

    shell.write(FILES | {"old.abl": DESK.replace("access: read", "access: readwrite")})
    list_as_desk("desk.abl")
    assert_it_counts(shell, parsed, lambda: list_as_desk("old.abl"), file)


def test_a_code_that_a_flag_turns_on_counts(shell, expected, parsed):
    names = ",".join(name for name, code in CODES.items() if code.is_off_by_default)
    assert parsed("check", "--extend-select", names) == EVERY_FILE


def test_a_file_with_a_slip_of_indentation_is_always_checked(shell, parsed):
    """Even if nothing is reported of it, since that rests on a trial."""
    slipped = 'AGENT: Till\nGOAL: "Help"\nEXECUTION:\n  max_tokens: 500\ntemperature: 0.2\n'
    shell.write(FILES | {"till.abl": slipped, "abl-lsp.toml": '[severity]\nwrong-indentation = "off"'})
    shell.run("check")
    assert "till.abl" in parsed("check")


def test_the_marker_counts(shell, expected, parsed):
    os.unlink("project.json")
    assert parsed("check") == EVERY_FILE


def test_fix_changes_a_file_that_the_cache_knows(shell, parsed):
    shell.write(FILES | {"audit.abl": "AGENT: Audit\nGOAL: \u201cCheck\u201d\n"})
    shell.run("check")
    assert "Applied 1 fix." in shell.run("check", "--fix").out
    assert Path("audit.abl").read_text() == 'AGENT: Audit\nGOAL: "Check"\n'
    assert parsed("check") == set()


def test_a_fix_costs_its_own_file(shell, parsed):
    shell.write(FILES | {"audit.abl": "AGENT: Audit\nGOAL: \u201cCheck\u201d\n"})
    shell.run("check")
    assert parsed("check", "--diff") == {"audit.abl"}


def test_standard_input_counts_for_its_run_alone(expected, parsed):
    piped = DESK.replace("access: read", "access: readwrite").encode()
    assert parsed("check", "--stdin-filename", "desk.abl", stdin=piped) == {"desk.abl"}
    assert parsed("check") == set()


@pytest.mark.parametrize("command", ["check", "access", "graph", "test", "preview Desk Billing"])
def test_no_cache_writes_nothing(shell, cache_folder, command):
    shell.write(FILES)
    assert "unrecognized" not in shell.run(*command.split(), "--no-cache").err
    assert not cache_folder.exists()


@pytest.mark.parametrize(("module", "name"), [(memory, "MemoryFact"), (engine, "Report")], ids=["table", "engine"])
def test_nothing_is_stored_after_a_crash(shell, cache_folder, monkeypatch, module, name):
    shell.write(FILES)
    monkeypatch.setattr(module, name, None)
    assert shell.run("check").status == 2
    assert not cache_folder.exists()


def test_nothing_is_stored_after_a_crash_of_a_rule(shell, cache_folder, monkeypatch):
    shell.write(FILES)
    monkeypatch.setattr(engine, "follows_the_schema", lambda entry: 1 / 0)
    assert shell.run("check").status == 2
    assert not cache_folder.exists()


def test_another_edition_starts_afresh(expected, parsed, monkeypatch):
    monkeypatch.setattr(run, "edition", lambda: "another")
    assert parsed("check") == EVERY_FILE


@pytest.mark.parametrize(("name", "file"), [("abl_lsp", "rules/engine.py"), ("abl_lsp.grammar", "lines.peg")])
def test_changed_code_is_another_edition(tmp_path, monkeypatch, name, file):
    package, now = import_module(name), edition.edition.__wrapped__
    before, copy = now(), shutil.copytree(package.__path__[0], tmp_path / "copy")
    monkeypatch.setattr(package, "__path__", [str(copy)])
    assert now() == before
    (copy / file).write_text((copy / file).read_text() + "\n")
    assert now() != before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data.replace(b"Biling", b"Bilong"),
        lambda data: b"\xff[" * 9,
    ],
    ids=["empty", "cut", "altered", "binary"],
)
def test_a_damaged_file_is_replaced(expected, parsed, cache_folder, damage):
    (file,) = cache_folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert parsed("check") == EVERY_FILE
    assert parsed("check") == set()


@contextmanager
def stored_entries(cache_folder):
    """What is done to them is written back, with a sound checksum."""
    (file,) = cache_folder.iterdir()
    stored = store.Store(str(cache_folder))
    entries = list(map(json.loads, stored.read(file.stem)))
    assert len(entries) == len(EVERY_FILE)
    yield entries
    stored.write(file.stem, [json.dumps(entry).encode() for entry in entries])


@pytest.mark.parametrize("field", range(5))
@pytest.mark.parametrize("value", [None, 1, [], [[1]], {"units.agents": 1}, {"units.agents": [1]}])
def test_an_entry_of_another_shape_is_passed_over(shell, expected, cache_folder, field, value):
    with stored_entries(cache_folder) as entries:
        for entry in entries:
            entry[field] = value
    assert shell.run("check") == expected


def packed(data):
    return b64encode(zlib.compress(json.dumps(data).encode())).decode()


@pytest.mark.parametrize("tag", ["cache.store.Store", "cache.store.os", "cache.plain.Enum", "lsp.absent.Thing", "os"])
def test_a_tag_stands_for_nothing_but_a_fact(tag):
    modules = set(sys.modules)
    with pytest.raises(plain.MISSHAPEN):
        plain.unpack(packed([[tag, "x"]]))
    assert set(sys.modules) == modules


def test_facts_that_cannot_be_unpacked_come_from_the_text(shell, expected, cache_folder):
    with stored_entries(cache_folder) as entries:
        for *_, tables, _ in entries:
            for facts in (facts for units in tables.values() for facts in units):
                facts.update(dict.fromkeys(facts, packed([["absent.Fact"]])))
    assert shell.run("check") == expected


def test_facts_come_back_with_their_types():
    facts = [("a\ud800", 1, True, None), frozenset({("b",), ()}), Owner.AGENT, UNKNOWN, ("set", "tuple")]
    back = plain.unpack(plain.Packer(100).pack(facts))
    assert (back, list(map(type, back))) == (facts, list(map(type, facts)))


def test_facts_that_share_their_parts_are_not_spelled_out_for_ever():
    fact = ()
    for _ in range(60):
        fact = (fact, fact)
    with pytest.raises(plain.UnstorableError):
        plain.Packer(10_000).pack([fact])


def test_a_folder_that_cannot_be_made(shell, cache_folder, parsed):
    shell.write(FILES)
    cache_folder.parent.write_text("a file")
    assert parsed("check") == parsed("check") == EVERY_FILE


@is_posix
@pytest.mark.parametrize("make", [os.mkdir, getattr(os, "mkfifo", None)], ids=["folder", "pipe"])
def test_something_else_in_the_place_of_the_file(expected, parsed, cache_folder, make):
    (file,) = cache_folder.iterdir()
    file.unlink()
    make(file)
    assert parsed("check") == EVERY_FILE
    assert list(cache_folder.iterdir()) == [file]


@is_posix
def test_it_is_private(expected, cache_folder):
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache_folder, *cache_folder.iterdir())] == [0o700, 0o600]


@is_posix
def test_a_file_that_another_user_can_have_written_is_not_used(expected, parsed, cache_folder, monkeypatch):
    (file,) = cache_folder.iterdir()
    file.chmod(0o666)
    assert parsed("check") == EVERY_FILE
    monkeypatch.setattr(os, "geteuid", lambda: file.stat().st_uid + 1)
    assert parsed("check") == EVERY_FILE


def test_runs_at_the_same_time(shell, cache_folder, parsed):
    shell.write(FILES)
    runs = [subprocess.Popen([sys.executable, "-m", "abl_lsp", "check"], stdout=subprocess.PIPE) for _ in range(3)]
    assert {each.communicate()[0].replace(b"\r", b"") for each in runs} == {shell.run("check", "--no-cache").raw}
    assert len(list(cache_folder.iterdir())) == 1
    assert parsed("check") == set()


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 2), ("MAX_BYTES", 2500)])
def test_what_was_used_longest_ago_goes_first(cache_folder, monkeypatch, limit, value):
    monkeypatch.setattr(store, limit, value)
    stored, keys = store.Store(str(cache_folder)), [digit * 32 for digit in "abc"]
    for age, key in enumerate(keys):
        stored.write(key, [b"x" * 1000])
        os.utime(cache_folder / f"{key}.cache", (age, age))
    (cache_folder / "notes.txt").write_text("not ours")
    stored.read(keys[0])
    stored.trim()
    assert {path.stem for path in cache_folder.iterdir()} == {keys[0], keys[2], "notes"}


def test_a_run_keeps_to_the_limit(shell, cache_folder, monkeypatch):
    monkeypatch.setattr(store, "MAX_FILES", 1)
    shell.write({f"{project}/{name}": text for project in "ab" for name, text in FILES.items()})
    shell.run("check")
    assert len(list(cache_folder.iterdir())) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="the usual folder differs")
@pytest.mark.parametrize(("setting", "folder"), [("/var/c", "/var/c"), ("", "/h/.cache"), ("relative", "/h/.cache")])
def test_the_folder(monkeypatch, setting, folder):
    monkeypatch.setenv("HOME", "/h")
    monkeypatch.setenv("XDG_CACHE_HOME", setting)
    assert store.user_folder() == f"{folder}/abl-lsp"
