"""`abl-lsp access --against`."""

from __future__ import annotations

from argparse import Namespace

from abl_lsp.cli.formats.changes import Comparison, write
from abl_lsp.cli.sources import sources_of
from abl_lsp.cli.states import read_states
from abl_lsp.cli.streams import Output
from abl_lsp.cli.terminal import Progress
from abl_lsp.features.review import compare
from abl_lsp.features.review.changes import WIDER, Change
from abl_lsp.index.extent import is_within


def against_command(options: Namespace, stream: Output) -> int:
    progress = Progress()
    try:
        with sources_of(options.against, options.path) as sources:
            old, new, scope = read_states(sources, progress, options.cache)
    finally:
        progress.clear()
    for document in old.documents | new.documents:
        if document.crash:
            raise document.crash.error
    changes = [change for change in compare(old, new) if _concerns(change, scope)]
    comparison = Comparison(options.against, changes, sources.name_of_old)
    write(comparison, options.format, stream)
    return 1 if comparison.verdict is WIDER else 0


def _concerns(change: Change, scope: list[str]) -> bool:
    """One that concerns no agent in particular concerns all."""
    return not change.files or any(is_within(file, path) for file in change.files for path in scope)
