"""Which files are checked, which are skipped, and what is said of those that cannot be read."""

import json
import os
from pathlib import Path

import pytest

from abl_lsp.cli import selection
from abl_lsp.workspace.disk import Disk
from lsp.samples import BILLING, BILLING_TEXT, DESK, DESK_TEXT, READ_ONLY, READ_ONLY_DESK, SHOP, UNKNOWN_AGENT, under
from support.agents import WARNED
from support.stores import Watched

FAULTY = {**SHOP, DESK: READ_ONLY_DESK}
LONELY = {"project.json": "{}", DESK: DESK_TEXT}


def found(shell, *arguments):
    return [(finding["file"], finding["code"]) for finding in shell.findings(*arguments)]


def manifest(**paths):
    return json.dumps({"agents": {name: {"path": path} for name, path in paths.items()}})


@pytest.mark.parametrize(
    "copy",
    [
        *(f"{folder}/agents/desk.abl" for folder in ("dist", "build", ".turbo", ".history", "agents/out", "scratch")),
        *(f"agents/{name}" for name in (".#desk.abl", "~$desk.abl", "desk.agent_BACKUP_4711.abl", "desk.mine.abl")),
    ],
)
def test_a_copy_that_a_program_made_or_git_ignores_is_skipped(shell, copy):
    shell.write({**SHOP, ".gitignore": "/scratch\n*.mine.*", "agents/.gitignore": "out/", copy: READ_ONLY_DESK})
    assert shell.run("check") == (0, b"No findings in 2 files.\n", "")


@pytest.mark.parametrize("is_marked", [False, True])
@pytest.mark.parametrize("within_a_project", [False, True])
@pytest.mark.parametrize(
    ("folder", "ignored"),
    [("dist", ""), ("node_modules/shop", ""), ("out", "out/"), ("out/shop", "out/**"), ("out", "out/*")],
)
def test_a_project_that_is_named_is_checked_wherever_it_lies(shell, folder, ignored, within_a_project, is_marked):
    shell.write({".gitignore": ignored, **under(folder, FAULTY), **(SHOP if within_a_project else {})})
    if not is_marked:
        os.remove(f"{folder}/project.json")
    assert found(shell, folder) == [(f"{folder}/{BILLING}", READ_ONLY)]


def test_a_project_that_ignores_itself_whole_is_checked_only_when_it_is_named(shell):
    shell.write(under("out", {**FAULTY, ".gitignore": "*"}))
    assert (found(shell), found(shell, "out")) == ([], [(f"out/{BILLING}", READ_ONLY)])


def test_a_skipped_file_that_is_named_is_checked_in_its_project(shell):
    shell.write({**FAULTY, ".gitignore": "billing*"})
    assert found(shell, BILLING) == [(BILLING, READ_ONLY)]


@pytest.mark.parametrize("copy", ["dist/desk.abl", "agents/desk.mine.abl"])
def test_a_skipped_copy_that_is_named_is_checked_alone(shell, copy):
    shell.write({**SHOP, ".gitignore": "*.mine.*", copy: WARNED})
    assert found(shell, DESK, copy) == [(copy, "unknown-key")]
    assert shell.run("check", copy).err == f"abl-lsp: {copy}: checked alone, since its project skips it\n"


def test_a_folder_in_which_all_is_skipped_says_so(shell):
    shell.write({"build/desk.abl": WARNED, ".git/HEAD": ""})
    assert shell.run("check").err.endswith("found; skipped build\n")


@pytest.mark.parametrize("path", ["build/billing.abl", "generated/billing.abl", "shared/billing.abl"])
@pytest.mark.parametrize("form", ["json", "yaml", "yaml on one line"])
def test_what_the_manifest_lists_is_never_skipped(shell, path, form):
    manifests = {
        "json": {"project.json": manifest(Billing=f"./{path}")},
        "yaml": {"project.yaml": f"agents:\n  Billing:\n    path: {path} # generated\n"},
        "yaml on one line": {"project.yaml": f"agents:\n- {{path: '{path}', name: Billing}}\n"},
    }
    shell.write({DESK: READ_ONLY_DESK, path: BILLING_TEXT, ".gitignore": "generated", "shared/.git": ""})
    shell.write(manifests[form])
    assert found(shell) == found(shell, path) == found(shell, os.path.dirname(path)) == [(path, READ_ONLY)]
    assert found(shell, DESK) == []


@pytest.mark.parametrize("content", ["", "[]", "{", '{"agents": 3}', '{"agents": {"A": {"path": 3}, "B": null}}'])
def test_a_manifest_of_another_shape_lists_nothing(shell, content):
    shell.write({**FAULTY, "project.json": content})
    assert [pair for pair in found(shell) if pair[0] != "project.json"] == [(BILLING, READ_ONLY)]


@pytest.mark.parametrize("copy", ["a/desk.agent.abl", "versions/desk.agent.abl"])
def test_an_unlisted_copy_puts_nothing_on_the_listed_files_and_hides_nothing(shell, copy):
    shell.write({**SHOP, "project.json": manifest(Desk=DESK, Billing=BILLING), copy: READ_ONLY_DESK})
    (finding,) = shell.findings()
    assert (finding["file"], finding["code"], finding["severity"]) == (copy, "duplicate-agent", "warning")
    assert f"lists {DESK} for 'Desk'" in finding["message"]
    assert shell.run("graph").out.count("Desk") == 1
    assert copy not in shell.run("access", "--format=json").out

    shell.write({DESK: READ_ONLY_DESK, copy: DESK_TEXT})
    assert (BILLING, READ_ONLY) in found(shell)


def test_an_unlisted_agent_is_no_copy_if_no_listed_file_has_its_name(shell):
    shell.write({**FAULTY, "project.json": manifest(Desk=DESK, Billing="agents/gone.abl")})
    assert found(shell) == [(BILLING, READ_ONLY), ("project.json", "missing-listed-file")]


def test_two_files_of_one_name_are_told_apart(shell):
    shell.write({**SHOP, "old/billing.agent.abl": BILLING_TEXT})
    assert [finding["message"].split()[3] for finding in shell.findings()] == ["old/billing.agent.abl", BILLING]


@pytest.mark.parametrize("path", [".", "vendor", "vendor/kit", "vendor/kit/old.abl", "link", "link/old.abl", "b.abl"])
@pytest.mark.parametrize("inner", ["abl-lsp.toml", "project.json", ".git"])
def test_an_exclude_holds_whichever_way_the_file_is_reached(shell, path, inner):
    shell.write({"abl-lsp.toml": 'exclude = ["vendor/"]', "vendor/kit/old.abl": WARNED, f"vendor/kit/{inner}": ""})
    os.symlink("vendor/kit", "link")
    os.symlink("vendor/kit/old.abl", "b.abl")
    assert found(shell, path) == []


@pytest.mark.parametrize("path", [".", "clone"])
@pytest.mark.parametrize("mark", [".git", ".git/HEAD"])
def test_nothing_reaches_into_a_nested_repository(shell, path, mark):
    settings = f'exclude = ["old*"]\n[severity]\n{UNKNOWN_AGENT} = "off"'
    shell.write({**SHOP, "abl-lsp.toml": settings, ".gitignore": "old*", f"clone/{mark}": ""})
    shell.write({"clone/agents/old.abl": DESK_TEXT})
    assert [(finding["file"], finding["message"][:23], finding["severity"]) for finding in shell.findings(path)] == [
        ("clone/agents/old.abl", "No agent in this folder", "warning")
    ]


def test_a_suffix_may_be_in_capitals(shell):
    shell.write({**LONELY, DESK: READ_ONLY_DESK, "agents/BILLING.ABL": BILLING_TEXT})
    shell.write({"agents/till.AGENT.YAML": "agent: Till\ngoal: Count\n"})
    assert found(shell) == found(shell, "agents/BILLING.ABL") == [("agents/BILLING.ABL", READ_ONLY)]


def test_a_link_to_nothing_is_named(shell):
    shell.write(SHOP)
    os.symlink("gone.abl", "agents/till.abl")
    assert shell.run("check").err == "abl-lsp: agents/till.abl: not checked, since it is a link to nothing\n"


@pytest.mark.parametrize(
    ("written", "codes"),
    [
        ("../tools/shop.tools.abl", ["unknown-import"]),
        ("../../lib/shop.tools.abl", ["unknown-import"]),
        ("../../tools/shop.tools.abl", []),
        ("../../build/shop.tools.abl", []),
        ("../../inner/shop.tools.abl", []),
        ("../../../shop.tools.abl", []),
    ],
)
def test_an_import_is_missed_only_where_the_project_would_have_seen_it(shell, written, codes):
    library = 'TOOLS:\n  find(id: string) -> object\n    description: "Find"\n'
    shell.write({"project.json": "{}", "inner/project.json": "{}"})
    shell.write({f"{folder}/shop.tools.abl": library for folder in ("tools", "build", "inner")})
    shell.write({"agents/team/desk.abl": f'AGENT: Desk\nGOAL: "Help"\nTOOLS:\n  file: "{written}" [find]\n'})
    assert shell.codes() == codes


@pytest.fixture(params=["a folder", "a file", "NUL bytes"])
def unread(request, shell, monkeypatch):
    """Billing cannot be read. Gives the path that is to blame, and the cause."""
    billing = "agents/team/billing.abl"
    shell.write({**LONELY, billing: BILLING_TEXT})
    if request.param == "NUL bytes":
        shell.write({billing: BILLING_TEXT.encode("utf-16-le")})
        return billing, "NUL bytes"
    locked = "agents/team" if request.param == "a folder" else billing
    monkeypatch.setattr(selection, "Disk", lambda: Watched(Disk(), [Path(locked).absolute()]))
    return locked, "Permission denied"


@pytest.mark.parametrize("path", [".", "agents", "agents/team", DESK])
def test_what_cannot_be_read_fails_the_check_and_causes_no_false_error(shell, unread, path):
    blamed, cause = unread
    (finding,) = shell.findings(path)
    assert (finding["file"], finding["code"], shell.run("check", path).status) == (blamed, "unreadable-file", 1)
    assert cause in finding["message"]


def test_what_cannot_be_read_can_be_excluded(shell, unread):
    shell.write({"abl-lsp.toml": 'exclude = ["team"]\n[external]\nagents = ["Billing"]'})
    assert shell.run("check") == (0, b"No findings in 1 file.\n", "")


@pytest.mark.parametrize("command", ["access", "access --format=markdown", "graph", "graph --format=dot"])
def test_a_report_says_that_it_is_incomplete(shell, unread, command):
    blamed, cause = unread
    result = shell.run(*command.split())
    assert "incomplete" in result.out
    assert f"{blamed} is left out" in result.err
    assert cause in result.err


def test_the_json_report_lists_what_it_lacks(shell, unread):
    blamed, cause = unread
    (left_out,) = json.loads(shell.run("access", "--format=json").out)["incomplete"]
    assert (left_out["file"], cause in left_out["reason"]) == (blamed, True)


@pytest.fixture
def ignoring_case(monkeypatch, tmp_path):
    """As on macOS: the working folder answers to any case, and lists its names as they were made."""

    def stored(path):
        if not isinstance(path, str) or not path.lower().startswith(f"{tmp_path}/".lower()):
            return path
        folder, name = os.path.split(path)
        folder = stored(folder)
        names = listdir(folder) if isdir(folder) else []
        return os.path.join(folder, next((other for other in names if other.lower() == name.lower()), name))

    def isdir(path):
        try:
            return stat(path).st_mode & 0o40000
        except OSError:
            return False

    listdir, stat = os.listdir, os.stat
    for name in ("stat", "lstat", "listdir", "scandir"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, *more, real=real, **options: real(stored(path), *more, **options))
    monkeypatch.setattr("builtins.open", lambda path, *more, real=open, **options: real(stored(path), *more, **options))


@pytest.mark.parametrize("path", ["agents/Billing.agent.abl", "Agents/billing.agent.abl"])
def test_a_file_named_in_another_case_is_not_its_own_duplicate(shell, ignoring_case, path):
    shell.write(FAULTY)
    assert found(shell, path) == found(shell, path, BILLING) == [(path, READ_ONLY)]


def test_names_that_differ_only_in_case_are_two_files_where_the_volume_says_so(shell):
    shell.write({**SHOP, "agents/Billing.agent.abl": BILLING_TEXT})
    assert len(shell.codes()) == (2 if len(os.listdir("agents")) == 3 else 0)
