"""Every code's documented example is run, and so is every fix that the example offers."""

import pytest

from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.examples import example_side
from support.live import LiveProject
from support.projects import files_of
from support.released import RELEASED
from support.rules import apply_checked, findings, fixes, turning_on

# Bytes that are not text cannot be shown as text; tests/cli covers that code.
DOCUMENTED = sorted(CODES.keys() - {"unreadable-file"})
ACROSS_FILES = [name for name in DOCUMENTED if "# file:" in CODES[name].example]


def side(name, wrong):
    return example_side(CODES[name], wrong=wrong) + "\n"


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_wrong_example_has_the_finding(name):
    assert CODES[name].severity in [
        finding.severity for finding in findings(side(name, True), name, config=turning_on(name))
    ]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_right_example_is_clean(name):
    found = findings(side(name, False), config=turning_on(name))
    left = [f for f in found if f.code.name == name or f.severity in ("error", "warning")]
    assert [(finding.code.name, finding.message) for finding in left] == []


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_examples_fixes_keep_their_promises(name):
    source = side(name, True)
    offered = fixes(source, name, config=turning_on(name))
    assert offered or RELEASED.get(name) != "fix", "a released fix is gone"
    for index in range(len(offered)):
        assert apply_checked(files_of(source), name, index) != files_of(source)


@pytest.mark.parametrize("name", DOCUMENTED)
@pytest.mark.parametrize("starts_wrong", [True, False], ids=["mending", "breaking"])
def test_the_example_as_a_live_edit_gives_what_a_fresh_start_does(name, starts_wrong):
    live = LiveProject(side(name, starts_wrong))
    assert live.change_to(side(name, not starts_wrong)) == LiveProject(side(name, not starts_wrong)).shown


@pytest.mark.parametrize("name", ACROSS_FILES)
def test_a_finding_follows_each_file_that_it_depends_on(name):
    """The example's files are cut to their first line, moved down a line and restored, one at a time."""
    files = files_of(side(name, True))
    live = LiveProject(files)
    for path, content in files.items():
        for changed in ({**files, path: content.partition("\n")[0]}, files, {**files, path: "\n" + content}, files):
            assert live.change_to(changed) == LiveProject(changed).shown
