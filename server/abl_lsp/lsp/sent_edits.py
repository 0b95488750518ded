"""Edits to a manifest or scenario whose text the editor does not send, so that their offsets come from the disk."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from abl_lsp.index.project import Project
from abl_lsp.text import Edit
from abl_lsp.workspace.companions import Companion

_UNSAVED = "An earlier rename or quick-fix changed it, and that has not reached the disk. Save it first."

# Whether the editor has made an edit. One that was only offered, or was undone, has left nothing behind.
_IsMade = Callable[[Project], bool]


class _Sent(NamedTuple):
    on_disk: list[str]
    # By the path of the file that comes with the edit. The last rename has none.
    edits: dict[str, _IsMade]


class SentEdits:
    """Once the editor has made such an edit its buffer differs from the disk, and further offsets would be stale."""

    def __init__(self) -> None:
        self._sent: dict[str, _Sent] = {}

    def note(self, edits: Sequence[Edit], companions: Sequence[Companion]) -> None:
        """`edits` are those of a rename, and so start in an ABL file."""
        if not edits:
            return
        file, _, name = edits[0]
        witness, held = file.path, str(file.text).count(name)

        def is_made(project: Project) -> bool:
            member = project.by_path.get(witness)
            return member is None or str(member.document.text).count(name) != held

        self._note(edits, companions, "", is_made)

    def note_with_file(self, edits: Sequence[Edit], companions: Sequence[Companion], path: str) -> None:
        """`edits` go with a file that is made at this path, or moved there."""
        self._note(edits, companions, path, lambda project: path in project.by_path)

    def _note(self, edits: Sequence[Edit], companions: Sequence[Companion], subject: str, is_made: _IsMade) -> None:
        edited = {edit.file.path for edit in edits}
        for file, is_open, _ in companions:
            if file.path in edited and not is_open:
                sent = self._sent.get(file.path)
                if sent is None or sent.on_disk != file.text.lines:
                    sent = self._sent[file.path] = _Sent(file.text.lines, {})
                sent.edits[subject] = is_made

    def distrusted(self, project: Project, companions: Sequence[Companion]) -> list[Companion]:
        """The companions, with a problem on each whose text on disk the editor has left behind."""
        return [
            companion._replace(problem=_UNSAVED) if self._is_behind(project, companion) else companion
            for companion in companions
        ]

    def _is_behind(self, project: Project, companion: Companion) -> bool:
        sent = self._sent.get(companion.file.path)
        if sent is None or companion.is_open or companion.file.text.lines != sent.on_disk:
            return False
        return any(is_made(project) for is_made in sent.edits.values())
