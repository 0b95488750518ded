from contextlib import ExitStack

import pytest

from lsp.in_process import Editor
from support.stores import InMemory, OnDisk


@pytest.fixture(params=["disk", "memory"])
def store(request, tmp_path):
    return OnDisk(tmp_path) if request.param == "disk" else InMemory()


@pytest.fixture
def start(store):
    """Writes the files, and starts an editor on them."""

    def start(contents, folders=("",), **options):
        store.write(contents)
        editors.append(stack.enter_context(Editor(store.root, folders, **{"files": store.files, **options})))
        editors[-1].settle()
        return editors[-1]

    editors = []
    with ExitStack() as stack:
        yield start
    assert not any(editor.sent("window/showMessage") for editor in editors)
