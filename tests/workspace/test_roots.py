import pytest

from abl_lsp.workspace.roots import Root, Survey
from abl_lsp.workspace.snapshot import Snapshot
from abl_lsp.workspace.workspace import Workspace


def files_of(store, root):
    workspace = Workspace(store.files)
    project = workspace.project_of(root)
    list(workspace.sync_project(project))
    return list(project.by_path)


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
def test_a_files_project(store, beside, file, root, is_marked):
    store.write(dict.fromkeys([".git/HEAD", file, *beside], ""))
    survey = Survey(Snapshot(store.files))
    found = survey.root_of(str(store.root / file))
    assert found == Root(str(store.root / root), is_marked)
    assert files_of(store, found) == [str(store.root / file)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["project.json", "inner/abl.lock", "inner/b.abl", "c.agent.yaml", "d.yaml"], ["a.abl", "c.agent.yaml"]),
        (["agents/b.abl", "drafts/c.abl", "drafts/agents/d.abl"], ["a.abl", "agents/b.abl"]),
    ],
)
def test_a_projects_files(store, files, expected):
    store.write(dict.fromkeys(["a.abl", *files], ""))
    survey = Survey(Snapshot(store.files))
    found = files_of(store, survey.root_of(str(store.root / "a.abl")))
    assert found == [str(store.root / name) for name in expected]
