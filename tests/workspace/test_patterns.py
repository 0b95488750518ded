"""`.gitignore` and `exclude` leave out what git would, and nothing more."""

import os
import random
import subprocess

import pytest

from abl_lsp.workspace.disk import Disk
from abl_lsp.workspace.workspace import Workspace
from lsp.samples import write
from support.stores import synced

FOLDERS = ["", "x/", "x/x/", "x/y/", "x/y/z/", "agents/", "agents/x/", "drafts/", "b.abl.d/"]
NAMES = ["a.abl", "b.abl", "7.abl", "drafts.agent.abl", "#a.abl", "a b.abl"]
FILES = [folder + name for folder in FOLDERS for name in NAMES]
PLAIN = [
    *"x x/ /x x/* x/*/ x/** x/**/ */ **/y x/**/a.abl agents/*/ draft*/ draft*/** **/x/x y/z x/y/ */a.abl".split(),
    *"[^a]*.abl [!a].abl [[:digit:]].abl [a-b].abl ?.abl a.abl/ /a.abl b.abl* [x a**l".split(),
    "a b.abl  ",
]
ONLY_IN_GITIGNORE = [*"!x !x/ !*/ !a.abl !x/y !x/**/ !/x/a.abl !**/b.abl #a.abl \\#a.abl ./x ! / x\\".split(), ""]
GIT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("repository")
    write(root, dict.fromkeys(FILES, ""))
    subprocess.run(["git", "init", "-q", "--template="], cwd=root, env=GIT, check=True)
    return root


def kept_by_git(root):
    command = ["git", "-c", "core.ignoreCase=false", "ls-files", "-zo", "--exclude-per-directory=.gitignore"]
    listed = subprocess.run(command, cwd=root, env=GIT, check=True, capture_output=True, text=True).stdout
    return set(listed.split("\0")).intersection(FILES)


def kept_by_us(root):
    projects = synced(Workspace(Disk(), [str(root)])).projects.values()
    return {os.path.relpath(path, root).replace(os.sep, "/") for project in projects for path in project.by_path}


@pytest.mark.parametrize("pattern", PLAIN)
def test_exclude(repository, pattern):
    write(repository, {"project.json": "{}", "x/.gitignore": "", ".gitignore": pattern})
    expected = kept_by_git(repository)
    write(repository, {".gitignore": "", "abl-lsp.toml": f"exclude = ['{pattern}']"})
    assert kept_by_us(repository) == expected


@pytest.mark.parametrize("seed", range(80))
def test_gitignore(repository, seed):
    chance = random.Random(seed)
    outer, inner = (chance.sample(PLAIN, count) + chance.sample(ONLY_IN_GITIGNORE, count) for count in (3, 1))
    chance.shuffle(outer)
    write(repository, {"project.json": "{}", "abl-lsp.toml": ""})
    write(repository, {".gitignore": "\n".join(outer), "x/.gitignore": "\n".join(inner)})
    assert kept_by_us(repository) == kept_by_git(repository)


@pytest.mark.parametrize("lines", ["* !*/ !a.abl", "/* !/agents", "x/** !x/a.abl", "x/* !x/y/"])
def test_a_gitignore_that_lists_what_to_keep(repository, lines):
    keeps_agents = "\n!agents/*.agent.abl"
    write(repository, {"abl-lsp.toml": "", "x/.gitignore": "", ".gitignore": lines.replace(" ", "\r\n") + keeps_agents})
    assert kept_by_us(repository) == kept_by_git(repository)
