"""`access --against` a revision, with real repositories."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from abl_lsp.document.document import Document
from support.agents import BILLING, REWRITTEN

pytestmark = pytest.mark.skipif(shutil.which("git") is None, reason="git is not installed")

NARROW = REWRITTEN + "      history: none\n"
SHOP = {"shop/project.json": "{}", "shop/agents/desk.abl": NARROW, "shop/agents/billing.abl": BILLING}


def git(*arguments):
    settings = ["user.name=Test", "user.email=test@example.com", "protocol.file.allow=always", "commit.gpgsign=false"]
    options = [word for setting in settings for word in ("-c", setting)]
    subprocess.run(["git", *options, *map(str, arguments)], check=True, capture_output=True)


def commit(folder="."):
    git("-C", folder, "add", "--all", "--force")
    git("-C", folder, "commit", "--message", "A step", "--allow-empty")


@pytest.fixture
def repository(shell, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    git("init", "--initial-branch", "main", "work")
    monkeypatch.chdir("work")
    shell.write(SHOP)
    commit()
    return shell


def changes(shell, *path, against="HEAD"):
    result = shell.run("access", f"--against={against}", *path, "--format", "json")
    assert result.status in (0, 1), result.err
    return [f"{change['verdict']} {change['kind']}" for change in json.loads(result.out)["changes"]]


def refusal(shell, *arguments):
    result = shell.run("access", *arguments)
    assert (result.status, result.out) == (2, "")
    return result.err


@pytest.mark.parametrize(
    ("folder", "path"), [(".", "."), ("shop/agents", "."), ("shop", "agents/desk.abl"), ("..", "work")]
)
@pytest.mark.parametrize("revision", ["HEAD", "main", "v1", ":/A step"])
def test_an_edit_is_found_from_anywhere(repository, monkeypatch, folder, path, revision):
    git("tag", "--annotate", "--message", "First", "v1")
    repository.write({"shop/agents/desk.abl": REWRITTEN})
    monkeypatch.chdir(folder)
    assert changes(repository, path, against=revision) == ["wider history"]


def test_it_takes_one_process_and_parses_an_unchanged_file_once(repository, monkeypatch):
    started, parsed = [], []
    start, parse = subprocess.Popen, Document.update
    repository.write({"shop/agents/desk.abl": REWRITTEN, "shop/agents/billing.abl": BILLING.replace("\n", "\r\n")})
    monkeypatch.setattr(subprocess, "Popen", lambda command, **rest: started.append(command) or start(command, **rest))
    monkeypatch.setattr(
        Document, "update", lambda self, *rest: parsed.append(Path(self.path).name) or parse(self, *rest)
    )
    changes(repository)
    assert (len(started), sorted(parsed)) == (1, ["billing.abl", "desk.abl", "desk.abl"])


@pytest.mark.parametrize(("name", "text"), [("abl-lsp.toml", 'exclude = ["desk.abl"]'), (".gitignore", "desk.abl")])
def test_the_revisions_own_rules_apply_also_above_the_path(repository, name, text):
    repository.write({name: text})
    commit()
    Path(name).unlink()
    assert changes(repository, "shop/agents") == ["wider route"]


def test_a_mistake_in_the_revisions_settings_does_not_stop_its_repair(repository):
    repository.write({"abl-lsp.toml": "exclude = ["})
    commit()
    assert "abl-lsp.toml:1" in refusal(repository, "--against", "HEAD")
    repository.write({"abl-lsp.toml": ""})
    assert changes(repository) == ["review incomplete"]


@pytest.mark.parametrize("path", [".", "shop", "teams/store", "teams/store/agents/desk.abl"])
def test_a_moved_project_is_followed(repository, path):
    Path("teams").mkdir()
    if path != ".":
        repository.write({"unrelated/abl-lsp.toml": "exclude = ["})
    git("mv", "shop", "teams/store")
    assert changes(repository, path) == []
    repository.write({"teams/store/agents/desk.abl": REWRITTEN})
    assert changes(repository, path) == ["wider history"]


@pytest.mark.parametrize("path", [".", "copy"])
def test_a_new_project_is_wider_though_it_copies_another(repository, path):
    shutil.copytree("shop", "copy")
    assert changes(repository, path) == ["wider route"]
    assert changes(repository, "shop") == []


@pytest.mark.parametrize("path", [".", "shop"])
def test_a_project_that_is_gone_is_narrower(repository, path):
    shutil.rmtree("shop")
    assert changes(repository, path) == ["narrower route"]


def test_links_are_followed_as_the_revision_has_them(repository):
    repository.write({"shop/agents/desk.abl": "", "kept/narrow.txt": NARROW, "kept/wide.txt": REWRITTEN})
    link = Path("shop/agents/desk.abl")
    Path("shelf").symlink_to("kept")
    Path("shop/loop.abl").symlink_to("loop.abl")
    link.unlink()
    link.symlink_to("../../shelf/narrow.txt")
    commit()
    assert changes(repository) == []
    link.unlink()
    link.symlink_to("../../shelf/wide.txt")
    assert changes(repository) == ["wider history"]


def test_a_link_out_of_the_repository_is_named(repository):
    repository.write({"../outside.abl": 'AGENT: Far\nGOAL: "Help"\n'})
    Path("shop/far.abl").symlink_to("../../outside.abl")
    commit()
    assert "outside.abl lies outside the repository" in repository.run("access", "--against", "HEAD").err


@pytest.fixture
def with_submodule(repository, monkeypatch):
    monkeypatch.chdir("..")
    git("init", "outer")
    monkeypatch.chdir("outer")
    git("submodule", "add", "../work", "inner")
    commit()
    repository.write({"inner/shop/agents/desk.abl": REWRITTEN})
    commit("inner")
    commit()
    return repository


def test_a_submodule_is_read_at_its_earlier_commit(with_submodule, monkeypatch):
    # As in a hook.
    monkeypatch.setenv("GIT_DIR", os.path.abspath(".git"))
    assert changes(with_submodule) == []
    assert changes(with_submodule, against="HEAD~") == ["wider history"]


def test_a_submodule_that_is_not_checked_out_matters_only_if_it_has_moved(with_submodule):
    with_submodule.write(SHOP)
    commit()
    git("submodule", "deinit", "--force", "inner")
    assert changes(with_submodule) == []
    assert "review incomplete" in changes(with_submodule, against="HEAD~2")


def test_a_shallow_clone_gets_the_remedy(repository, monkeypatch):
    commit()
    git("clone", "--depth", "1", Path.cwd().as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert "fetch-depth: 0" in refusal(repository, "--against", "HEAD~")


def test_a_partial_clone_is_not_fetched_into(repository, monkeypatch):
    repository.write({"shop/agents/desk.abl": REWRITTEN})
    commit()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", Path.cwd().as_uri(), "../partial")
    monkeypatch.chdir("../partial")
    # A git from before May 2024 fetches all the same.
    assert changes(repository, against="HEAD~") in (["review incomplete", "review route"], ["wider history"])


def test_a_name_that_is_both_a_folder_and_a_revision(repository):
    shutil.copytree("shop", "main/shop")
    assert "Write ./main or main~0" in refusal(repository, "--against", "main")
    assert changes(repository, against="./main") == changes(repository, "shop", against="main~0") == []


@pytest.mark.parametrize("revision", ["--output=stolen", "-h", "HEAD\nHEAD", "HEAD:shop", "main...HEAD", "mian", ""])
def test_what_is_no_commit_is_refused(repository, revision):
    assert "neither a folder nor a commit" in refusal(repository, f"--against={revision}")
    assert sorted(os.listdir()) == [".git", "shop"]


def test_without_git_only_a_folder_can_be_compared(repository, monkeypatch):
    shutil.copytree("shop", "../old")
    monkeypatch.setenv("PATH", "")
    assert "git cannot be run" in refusal(repository, "--against", "HEAD")
    assert changes(repository, "shop", against="../old") == []


def test_a_broken_repository_is_reported_in_gits_words(repository):
    Path(".git/HEAD").unlink()
    assert "git says:" in refusal(repository, "--against", "HEAD")
