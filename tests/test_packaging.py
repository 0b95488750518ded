"""What users install: built from a clean copy, and run away from the checkout. Needs the package index."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest

from abl_lsp import __version__
from support.projects import EXAMPLES

CHECKOUT = Path(__file__).parents[1]
PACKAGES = {"server/abl_lsp": "abl_lsp", "grammar": "abl_lsp/grammar", "docs": "abl_lsp/docs"}
# A hook sets GIT_DIR and the like, which would point git back at the checkout.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHONPATH"))}


def run(*command, cwd, status=0, stdin=b""):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, input=stdin, capture_output=True, timeout=300)
    assert done.returncode == status, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """A repository of its own, without what earlier builds have left."""
    copy = tmp_path_factory.mktemp("copy")
    for folder in PACKAGES:
        shutil.copytree(CHECKOUT / folder, copy / folder)
    for file in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / file, copy)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for command in (["init"], ["add", "."], ["clean", "-dfX"], [*author, "commit", "--no-verify", "-m", "Copy"]):
        run("git", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(copy, tmp_path_factory):
    """By way of the source distribution, so that is complete too."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, cwd=copy)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_file_the_grammar_and_the_rules(copy, wheel):
    expected = {
        f"{package}/{file.relative_to(copy / folder).as_posix()}"
        for folder, package in PACKAGES.items()
        for file in (copy / folder).rglob("*")
        if file.is_file() and (folder != "docs" or file.name in ("__init__.py", "rules.md"))
    }
    with ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    assert {"abl_lsp/grammar/lines.peg", "abl_lsp/docs/rules.md", "abl_lsp/py.typed"} <= expected


def framed(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_checks_and_serves(copy, wheel, tmp_path, source):
    venv.create(tmp_path / "venv", symlinks=os.name != "nt")
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    python = shutil.which("python", path=scripts)
    requirement = wheel if source == "wheel" else f"git+{copy.as_uri()}"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement, cwd=tmp_path)
    command = shutil.which("abl-lsp", path=scripts)
    shutil.copytree(EXAMPLES / "needs-fixing", tmp_path / "hotel")

    assert "3 errors in 3 files." in run(command, "check", "hotel", cwd=tmp_path, status=1)
    initialize = framed(id=1, method="initialize", params={"capabilities": {}})
    assert '"completionProvider"' in run(python, "-m", "abl_lsp", "serve", cwd=tmp_path, stdin=initialize)


@pytest.mark.parametrize(
    ("name", "is_passed", "is_formatted"),
    [
        ("a/desk.agent.abl", True, True),
        ("DESK.ABL", True, True),
        ("desk.abltest", True, True),
        ("desk.agent.yaml", True, False),
        ("desk.yaml", False, False),
        ("table", False, False),
    ],
)
def test_the_pre_commit_hooks_take_abl_files(name, is_passed, is_formatted):
    patterns = re.findall(r"^  files: (.*)", (CHECKOUT / ".pre-commit-hooks.yaml").read_text("utf-8"), re.MULTILINE)
    assert [bool(re.search(pattern, name)) for pattern in patterns] == [is_passed, is_passed, is_formatted]


def test_the_documented_hook_runs_when_an_agent_is_only_deleted():
    manual = (CHECKOUT / "docs" / "command-line.md").read_text("utf-8")
    example = re.search(r"```yaml\n(repos:.*?)```", manual, re.DOTALL)[1]
    assert {"pass_filenames: false", "always_run: true"} <= {line.strip() for line in example.splitlines()}


def test_the_extensions_scripts_mean_the_same_in_every_shell():
    scripts = json.loads((CHECKOUT / "vscode-extension" / "package.json").read_text("utf-8"))["scripts"]
    commands = [command for script in scripts.values() for command in script.split(" && ")]
    assert [command for command in commands if not re.fullmatch(r"(npm|tsx|tsc|eslint) [\w ./-]+", command)] == []


def test_the_package_the_extension_and_the_manual_have_one_version():
    manifest, lock = (
        json.loads((CHECKOUT / "vscode-extension" / name).read_text("utf-8"))
        for name in ("package.json", "package-lock.json")
    )
    manual = "".join(page.read_text("utf-8") for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")])
    named = re.findall(r"abl-language-server-([\d.]+)\.vsix", manual)
    assert {manifest["version"], lock["version"], *named} == {__version__}
