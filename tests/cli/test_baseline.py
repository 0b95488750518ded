"""`--write-baseline`, `--baseline` and the setting."""

import json
from pathlib import Path

import pytest

from abl_lsp.rules.catalogue import CODES
from support.agents import BILLING, CLEAN, RETIRED, WARNED

FILE = "abl-baseline.json"
SETTING = f'baseline = "{FILE}"\n'
# As the first release with baselines wrote it. Every later one must read it.
STORED = """\
{
  "version": 1,
  "findings": [
    {"file": "a/desk.abl", "code": "E322", "at": "HANDOFF > TO: Billing > CONTEXT > grant_memory", \
"digest": "73bf0493"},
    {"file": "b/desk.abl", "code": "unknown-key", "at": "NLU > sparkle", "digest": "aefe4867"}
  ]
}
"""


@pytest.fixture
def shop(shell):
    shell.write({"a/desk.abl": RETIRED, "a/billing.abl": BILLING, "b/desk.abl": WARNED, FILE: STORED})
    return shell


def new(shell, *arguments):
    return [(found["code"], found["line"]) for found in shell.findings("--baseline", FILE, *arguments)]


def recorded():
    return [(record["file"], record["code"]) for record in json.loads(Path(FILE).read_text())["findings"]]


def test_writing_records_all_and_succeeds(shop):
    Path(FILE).unlink()
    result = shop.run("check", "--strict", "--write-baseline", FILE)
    assert (result.status, result.out) == (0, f"No new findings in 3 files. Recorded 2 findings in {FILE}.\n")
    assert Path(FILE).read_text() == STORED


def test_known_findings_neither_show_nor_fail(shop):
    result = shop.run("check", "--strict", "--baseline", FILE)
    assert (result.status, result.out) == (0, "No new findings in 3 files. The baseline hides 2 findings.\n")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "# Above\n\n" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("TO: Billing", "TO:   Billing  # bills"),
        lambda text: text.replace("\n  ", "\n      "),
        lambda text: text.replace("HANDOFF:\n", 'HANDOFF:\n  - TO: Billing\n    WHEN: "a refund"\n'),
    ],
)
def test_an_entry_survives_an_edit_around_it(shop, edit):
    shop.write({"a/desk.abl": edit(RETIRED)})
    assert new(shop, "--select", "E322") == []


def test_it_survives_another_folder_and_a_link(shop, monkeypatch, tmp_path):
    (tmp_path / "link").symlink_to("a")
    monkeypatch.chdir("b")
    assert shop.codes("--baseline", f"../{FILE}", ".", tmp_path / "link") == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_may_be_saved_on_windows_and_stays_so(shop, encoding):
    shop.write({FILE: (saved := STORED.replace("\n", "\r\n").encode(encoding))})
    assert new(shop) == []
    shop.run("check", "--write-baseline", FILE)
    assert Path(FILE).read_bytes() == saved


def test_a_code_is_known_by_its_former_name(shop, monkeypatch):
    monkeypatch.setattr(CODES["E322"], "names", ("E322", "older"))
    shop.write({FILE: STORED.replace("E322", "older")})
    assert new(shop) == []


def test_a_second_finding_of_the_kind_is_new(shop):
    route = RETIRED[RETIRED.index("  - TO") :]
    shop.write({"a/desk.abl": RETIRED + route, "b/desk.abl": WARNED.replace("NLU:\n", "NLU:\n  glitter: true\n")})
    assert new(shop, "--select", "E322,unknown-key") == [("E322", 14), ("unknown-key", 4)]
    assert shop.run("check", "--baseline", FILE).status == 1


def test_findings_past_a_codes_limit_are_recorded_too(shell):
    broken = CLEAN + "COMPLETE:\n" + "".join(f"  - WHEN: [a{number}\n" for number in range(15))
    shell.write({"desk.abl": broken})
    shell.run("check", "--write-baseline", FILE)
    shell.write({"desk.abl": broken + "  - WHEN: [late\n"})
    assert {line for _, line in new(shell)} == {19}


def test_a_manifests_findings_are_recorded_too(shell):
    shell.write({"agents/desk.abl": CLEAN, "project.json": '{"entry_agent": "Nobody"}'})
    shell.run("check", "--write-baseline", FILE)
    assert new(shell) == []
    shell.write({"project.json": '{"entry_agent": "Desk"}'})
    assert "1 entry of the baseline is no longer needed" in shell.run("check", "--baseline", FILE).out


@pytest.mark.parametrize(
    ("arguments", "is_counted"),
    [([], True), (["b"], True), (["a"], False), (["--select", "E322"], False), (["--ignore", "unknown-key"], False)],
)
@pytest.mark.parametrize("is_deleted", [False, True])
def test_spare_entries_are_counted_only_for_what_was_checked(shop, arguments, is_counted, is_deleted):
    shop.write({"b/desk.abl": CLEAN, "b/billing.abl": 'AGENT: Billing\nGOAL: "Bill"\n'})
    if is_deleted:
        Path("b/desk.abl").unlink()
    result = shop.run("check", "--baseline", FILE, *arguments)
    assert (result.status, "1 entry of the baseline is no longer needed." in result.out) == (0, is_counted)


def test_json_stays_an_array_and_the_counts_go_to_standard_error(shop):
    result = shop.run("check", "--baseline", FILE, "--format", "json")
    assert (result.out, result.err) == ("[]\n", "abl-lsp: The baseline hides 2 findings.\n")


def test_writing_for_some_paths_keeps_the_others_entries(shop):
    shop.write({"b/desk.abl": CLEAN})
    said = shop.run("check", "--write-baseline", FILE, "b").out
    assert "Dropped 1 entry no longer needed. Kept 1 entry for files or codes that were not checked." in said
    assert recorded() == [("a/desk.abl", "E322")]


def test_a_file_that_was_not_checked_is_never_accepted_and_keeps_its_entries(shop):
    shop.write({"b/desk.abl": f"<<<<<<< ours\n{WARNED}=======\n>>>>>>> theirs\n"})
    result = shop.run("check", "--write-baseline", FILE)
    assert (result.status, "merge-conflict" in result.out) == (1, True)
    assert Path(FILE).read_text() == STORED


def test_the_setting_applies_unless_the_call_overrules_it(shop):
    shop.write({"abl-lsp.toml": SETTING, "empty.json": ""})
    assert shop.codes() == shop.codes("a/desk.abl") == []
    assert shop.codes("--stdin-filename", "b/desk.abl", stdin=WARNED.encode()) == []
    assert shop.codes("--no-baseline") == shop.codes("--baseline", "empty.json") == ["E322", "unknown-key"]


def test_fix_leaves_known_findings_alone(shop):
    shop.run("check", "--fix", "--baseline", FILE)
    assert Path("a/desk.abl").read_text() == RETIRED


def test_a_missing_file_stops_only_the_check_that_needs_it(shell):
    shell.write({"desk.abl": WARNED, "abl-lsp.toml": f"\n{SETTING}"})
    result = shell.run("check")
    assert result.status == 2
    assert "abl-lsp.toml:2: This baseline cannot be used. It does not exist." in result.err
    assert shell.run("access").status == shell.run("check", "--write-baseline", FILE).status == 0
    assert shell.codes() == []


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (CLEAN, "a mistake in its JSON at line 1"),
        ('{"entry_agent": "Desk"}', "not a file that"),
        ('{"version": 1, "findings": [{"file": 3}]}', "not a file that"),
        ('{"version": 2, "findings": []}', "a later release"),
        (STORED.replace("  ]", "<<<<<<< ours\n  ]"), "merge conflict at line 6"),
        pytest.param("[" * 100_000, "not a file that", id="deep"),
    ],
)
@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_another_file_is_neither_used_nor_overwritten(shop, option, content, reason):
    shop.write({FILE: content})
    result = shop.run("check", option, FILE)
    assert (result.status, reason in result.err) == (2, True)
    assert Path(FILE).read_text() == content


@pytest.mark.parametrize("arguments", [["a"], [""], ["nowhere/b.json"], [FILE, "-"], [FILE, "--diff"]])
def test_a_wrong_call_writes_nothing(shop, arguments):
    result = shop.run("check", "--write-baseline", *arguments)
    assert (result.status, result.err.count("\n")) == (2, 1)
