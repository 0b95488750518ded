"""Edits to a manifest or scenario whose text the editor does not send, so that their offsets come from the disk."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from abl_lsp.index.project import Project
from abl_lsp.text import Edit
from abl_lsp.workspace.companions import Companion

_UNSAVED = "An earlier rename changed it, and that has not reached the disk. Save it first."


class _Sent(NamedTuple):
    on_disk: list[str]
    # A file of the same rename, the new name, and how often that file held it beforehand.
    witness: str
    new_name: str
    held: int


class SentEdits:
    """Once the editor has made such an edit its buffer differs from the disk, and further offsets would be stale."""

    def __init__(self) -> None:
        self._sent: dict[str, _Sent] = {}

    def note(self, edits: Sequence[Edit], companions: Sequence[Companion]) -> None:
        """`edits` are those of a rename, and so start in an ABL file."""
        edited = {edit.file.path for edit in edits}
        for file, is_open, _ in companions:
            if file.path in edited and not is_open:
                witness, _, name = edits[0]
                self._sent[file.path] = _Sent(file.text.lines, witness.path, name, str(witness.text).count(name))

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
        # A rename that was cancelled or undone has left nothing behind.
        witness = project.by_path.get(sent.witness)
        is_undone = witness and str(witness.document.text).count(sent.new_name) == sent.held
        return not is_undone
