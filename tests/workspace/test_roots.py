import pytest

from abl_lsp.workspace.roots import Root, Survey
from lsp.samples import write


@pytest.mark.parametrize(
    ("beside", "file", "root", "is_marked"),
    [
        (["shop/project.json"], "shop/deep/down/a.abl", "shop", True),
        (["shop/project.yaml"], "shop/a.abl", "shop", True),
        (["abl.lock", "shop/abl.lock"], "shop/agents/a.abl", "shop", True),
        (["project.json"], "shop/agents/a.abl", "", True),
        ([], "shop/agents/team/a.abl", "shop", False),
        ([], "shop/tools/a.tools.abl", "shop", False),
        ([], "shop/behavior_profiles/a.abl", "shop", False),
        (["abl-lsp.toml"], "shop/drafts/a.abl", "shop/drafts", False),
        (["tools/clone/.git/HEAD"], "tools/clone/a.abl", "tools/clone", False),
    ],
)
def test_a_files_project(tmp_path, beside, file, root, is_marked):
    write(tmp_path, dict.fromkeys([".git/HEAD", file, *beside], ""))
    survey = Survey()
    found = survey.root_of(str(tmp_path / file))
    assert found == Root(str(tmp_path / root), is_marked)
    assert [path for paths in survey.files_of(found) for path in paths] == [str(tmp_path / file)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["project.json", "inner/abl.lock", "inner/b.abl", "c.agent.yaml", "d.yaml"], ["a.abl", "c.agent.yaml"]),
        (["agents/b.abl", "drafts/c.abl", "drafts/agents/d.abl"], ["a.abl", "agents/b.abl"]),
    ],
)
def test_a_projects_files(tmp_path, files, expected):
    write(tmp_path, dict.fromkeys(["a.abl", *files], ""))
    survey = Survey()
    found = survey.files_of(survey.root_of(str(tmp_path / "a.abl")))
    assert [path for paths in found for path in paths] == [str(tmp_path / name) for name in expected]
