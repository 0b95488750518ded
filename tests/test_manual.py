"""The manual agrees with the product: its examples print what it shows, it names every option, and its links work."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from abl_lsp.cli.main import main
from support.projects import EXAMPLES

CHECKOUT = Path(__file__).parents[1]
FILES = [CHECKOUT / "README.md", CHECKOUT / "vscode-extension" / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
PAGES = {file: file.read_text("utf-8") for file in FILES}
FENCED = re.compile(r"^```(\S*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(language):
    return [block for text in PAGES.values() for named, block in FENCED.findall(text) if named == language]


def pattern_of(shown):
    return "".join("(?s:.*)" if line == "...\n" else re.escape(line) for line in shown.splitlines(keepends=True))


@pytest.mark.parametrize("session", blocks("console"), ids=lambda session: session[2:50].splitlines()[0])
def test_a_console_example_prints_what_it_shows(session, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    environment = {**os.environ, "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    assert session.startswith("$ ")
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, shown = step.split("\n", 1)
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        printed = done.stdout + done.stderr
        assert re.fullmatch(pattern_of(shown), printed), f"$ {command}\n{printed}"


def test_the_route_test_that_is_shown_is_one_of_the_examples():
    (shown,) = blocks("abltest")
    assert shown in (EXAMPLES / "bike-shop" / "tests" / "workshop.abltest").read_text("utf-8")


def test_every_command_and_option_is_named(capsys):
    def help_of(*command):
        main([*command, "--help"])
        return capsys.readouterr().out

    manual = PAGES[CHECKOUT / "docs" / "command-line.md"] + PAGES[CHECKOUT / "docs" / "routes.md"]
    commands = re.findall(r"^    (\w+)  ", help_of(), re.MULTILINE)
    options = {option for command in commands for option in re.findall(r"--[a-z-]+", help_of(command))}
    assert "check" in commands
    assert [command for command in commands if f"`abl-lsp {command}" not in manual] == []
    assert options - set(re.findall(r"--[a-z-]+", manual)) == {"--help", "--stdio"}


@cache
def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", PAGES[page]), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = Path(os.path.normpath(page.parent / path)) if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(CHECKOUT).as_posix())
def test_the_links_resolve(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", PAGES[page]))
    links = re.findall(r"\]\((?!https:)([^)]+)\)", prose)
    assert [link for link in links if not resolves(link, page)] == []
