"""After any opens, edits, closes and file operations, the published diagnostics are those of a fresh start."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import example, given
from hypothesis import strategies as st

from lsp.in_process import Editor
from lsp.samples import range_of, under, write

PLAN = "  session:\n    - plan\n      MODEL_WRITERS: [Desk, Billing]\n"
PROJECT = {
    "project.json": "{}",
    "agents/desk.abl": f"""\
AGENT: Desk
GOAL: "Help"
USE BEHAVIOR_PROFILE: brief
TOOLS:
  file: "../tools/shop.tools.abl" [find_order]
MEMORY:
{PLAN}  persistent:
    - PATH: workflow.total
      SCOPE: execution_tree
ON_START:
  CALL: find_order
    WITH:
      order_id: "1"
HANDOFF:
  - TO: Billing
    WHEN: input == "pay"
    CONTEXT:
      memory_grants:
        - path: workflow.total
          access: readwrite
""",
    "agents/billing.abl": f"""\
AGENT: Billing
GOAL: "Settle bills"
MEMORY:
{PLAN}ON_START:
  SET: granted_memory.workflow.total = 1
DELEGATE:
  - TO: Audit
    WHEN: input == "check"
    PURPOSE: "Check the sum"
    MEMORY_GRANTS:
      - path: workflow.total
""",
    "agents/team/audit.abl": 'AGENT: Audit\nGOAL: "Check {{granted_memory.workflow.total}}"\n',
    "behavior_profiles/brief.abl": 'BEHAVIOR_PROFILE: brief\nPRIORITY: 1\nWHEN: true\nINSTRUCTIONS: "Be brief"\n',
    "tools/shop.tools.abl": 'TOOLS:\n  find_order(order_id: string) -> object\n    description: "Find an order"\n',
}
# Each of these, made in either direction, changes what another file is told.
SWAPS = [
    ("access: readwrite", "access: read "),
    ("Billing", "Till"),
    ("Audit", "Desk"),
    ("[Desk, Billing]", "[Desk]"),
    ("workflow.total", "workflow.sum"),
    ("brief", "terse"),
    ("find_order", "get_order"),
    ("order_id", "number"),
    ("GOAL", "# 😀 moves the rest\r\nGOAL"),
    ("GOAL", "<<<<<<< ours\nx\n=======\ny\n>>>>>>> theirs\nGOAL"),
]
SETTINGS = ['exclude = ["billing*"]', 'exclude = ["team/"]', '[external]\nagents = ["Till"]', "[severity]\nE0 = 1", "["]
OPTIONS = {"capabilities": {"textDocument": {"publishDiagnostics": {"relatedInformation": True}}}}
IGNORED = ["team/", "*.abl\n!desk.abl", "*", "/staff\nmoved.abl"]
LISTED = [["agents/desk.abl", "agents/billing.abl"], ["build/desk.abl", "staff/moved.abl"], ["agents/team/audit.abl"]]
MANIFESTS = [json.dumps({"agents": {path: {"path": path} for path in paths}}) for paths in LISTED]
RULES = {"abl-lsp.toml": SETTINGS, ".gitignore": IGNORED, "project.json": MANIFESTS, ".git": [""]}
SOURCES = [name for name in PROJECT if name.endswith(".abl")]
FOLDERS = ["shop/agents", "shop/agents/team", "shop/tools", "shop/staff", "shop/build", "shop", "annex", "new"]

swaps = st.sampled_from([*SWAPS, *(swap[::-1] for swap in SWAPS)])
folders = st.sampled_from(FOLDERS)
# Which file, of those that there are at the time.
picks = st.integers(0, 11)
operations = st.one_of(
    st.tuples(st.sampled_from(["open", "close", "save", "delete"]), picks),
    st.tuples(st.sampled_from(["edit", "rewrite"]), picks, swaps),
    st.tuples(st.just("edit"), picks, swaps),
    st.tuples(st.just("switch_branch"), swaps),
    st.tuples(st.just("create"), folders, st.sampled_from(SOURCES)),
    st.tuples(st.sampled_from(["move_file", "link_file"]), picks, folders),
    st.tuples(st.sampled_from(["move_folder", "link_folder"]), folders, folders),
    st.tuples(st.sampled_from(["delete_folder", "toggle_marker"]), folders),
    *(
        st.tuples(st.just("configure"), folders, st.just(name), st.sampled_from([*contents, None]))
        for name, contents in RULES.items()
    ),
)
# Before the next operation, the server gets no time, some turns of its loop, or all that it needs.
pauses = st.sampled_from([None, 0, 1, 3])


class User:
    """Each operation on the disk returns the paths that a watcher would report."""

    def __init__(self, editor):
        self.editor, self.root, self.buffers = editor, editor.root, {}

    def _files(self, having=""):
        found = sorted(Path(folder, name) for folder, _, names in os.walk(self.root) for name in names)
        names = [path.relative_to(self.root).as_posix() for path in found if path.suffix == ".abl" and path.exists()]
        return [name for name in names if having in self._on_disk(name)]

    def _on_disk(self, name):
        return (self.root / name).read_bytes().decode()

    def _open(self, name):
        if name not in self.buffers:
            self.buffers[name] = self._on_disk(name)
            self.editor.open(name, self.buffers[name])

    def open(self, pick):
        for name in picked(self._files(), pick):
            self._open(name)

    def edit(self, pick, swap):
        old, new = swap
        unopened = [name for name in self._files(old) if name not in self.buffers]
        for name in picked([name for name, text in self.buffers.items() if old in text] + unopened, pick):
            self._open(name)
            self.editor.change(name, new, range_of(self.buffers[name], old))
            self.buffers[name] = new.join(self.buffers[name].rsplit(old, 1))

    def close(self, pick):
        for name in picked(list(self.buffers), pick):
            del self.buffers[name]
            self.editor.close(name)

    def save(self, pick):
        for name in picked(list(self.buffers), pick):
            write(self.root, {name: self.buffers[name]})
            self.editor.save(name)

    def rewrite(self, pick, swap):
        return self._replace(picked(self._files(swap[0]), pick), swap)

    def switch_branch(self, swap):
        return self._replace(self._files(), swap)

    def _replace(self, names, swap):
        write(self.root, {name: self._on_disk(name).replace(*swap) for name in names})
        return names

    def create(self, folder, source):
        write(self.root, {(name := f"{folder}/{Path(source).name}"): PROJECT[source]})
        return [name]

    def delete(self, pick):
        for name in (names := picked(self._files(), pick)):
            (self.root / name).unlink()
        return names

    def move_file(self, pick, folder):
        for name in (names := picked(self._files(), pick)):
            (self.root / name).rename(self.root / folder / "moved.abl")
        return [*names, f"{folder}/moved.abl"]

    def link_file(self, pick, folder):
        for name in picked(self._files(), pick):
            (self.root / folder / "link.abl").symlink_to(self.root / name)
        return [f"{folder}/link.abl"]

    def move_folder(self, old, new):
        (self.root / old).rename(self.root / new)
        return [old, new]

    def link_folder(self, target, link):
        (self.root / link).symlink_to(self.root / target, target_is_directory=True)
        return [link]

    def delete_folder(self, folder):
        path = self.root / folder
        path.unlink() if path.is_symlink() else shutil.rmtree(path)
        return [folder]

    def toggle_marker(self, folder):
        path = self.root / folder / "project.json"
        path.unlink() if path.exists() else path.touch()
        return [f"{folder}/project.json"]

    def configure(self, folder, name, content):
        path = self.root / folder / name
        path.unlink() if content is None else path.write_text(content)
        return [f"{folder}/{name}"]


def picked(names, pick):
    return [names[pick % len(names)]] if names else []


def without(by_name, names):
    return {name: value for name, value in by_name.items() if name not in names}


def on_a_fresh_start(root, buffers):
    with Editor(root, **OPTIONS) as fresh:
        for name, text in buffers.items():
            fresh.open(name, text)
        fresh.settle()
        return fresh.shown()


@given(st.lists(st.tuples(operations, pauses), min_size=4, max_size=14))
# A file of one project is saved through a link in another.
@example([(("link_file", 2, "annex"), None), (("edit", 1, ("brief", "terse")), None), (("save", 0), None)])
def test_published_diagnostics_equal_those_of_a_fresh_start(steps):
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        write(root, {**under("shop", PROJECT), "annex/agents/desk.abl": PROJECT["agents/desk.abl"]})
        with Editor(root, **OPTIONS) as editor:
            user = User(editor)
            editor.settle()
            for (name, *arguments), pause in [*steps[:-1], (steps[-1][0], None)]:
                # Not every operation is possible by the time that its turn comes.
                with suppress(OSError):
                    if events := getattr(user, name)(*arguments):
                        # A write through a symlink is also seen where it lands.
                        editor.report(
                            *events, *(os.path.relpath(os.path.realpath(root / name), root) for name in events)
                        )
                if pause is None:
                    editor.settle()
                    # To the other files, a buffer whose file has gone is as good as closed.
                    ghosts = {name for name in user.buffers if not os.path.exists(root / name)}
                    fresh = on_a_fresh_start(root, without(user.buffers, ghosts))
                    assert without(editor.shown(), ghosts) == fresh
                for _ in range(pause or 0):
                    editor.request("abl/explain")
            assert editor.sent("window/showMessage") == []


def test_the_project_has_findings_that_could_go_stale(tmp_path):
    """Each swap, in some file, changes what is published for another."""

    def others_after(name, swap):
        shown = on_a_fresh_start(tmp_path, {name: PROJECT[name].replace(*swap)})
        return {other: found for other, found in shown.items() if other != name}

    write(tmp_path, PROJECT)
    idle = [swap for swap in SWAPS if all(others_after(n, swap) == others_after(n, ("", "")) for n in SOURCES)]
    assert idle == []
