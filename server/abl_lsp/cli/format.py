"""`abl-lsp format`. It goes file by file, since the layout of one depends on no other."""

from __future__ import annotations

import codecs
import os
import sys
from argparse import Namespace

from abl_lsp.cli import diff
from abl_lsp.cli.finder import Finder, reads_input
from abl_lsp.cli.streams import Streams
from abl_lsp.cli.terminal import Progress, UsageError, complain, count, inert
from abl_lsp.features.formatting import UnformattableError, format_file
from abl_lsp.text import File, Text
from abl_lsp.workspace.contents import Contents, decode, read, rewrite
from abl_lsp.workspace.disk import Disk
from abl_lsp.workspace.workspace import Workspace


def format_command(options: Namespace, streams: Streams) -> int:
    run = _Run(options, streams)
    if reads_input(options.paths, options.stdin_filename):
        if options.paths not in (["-"], []):
            raise UsageError("standard input cannot be formatted together with other paths")
        run.format_input(options.stdin_filename)
    else:
        run.format_files(options.paths or ["."])
    if options.diff and run.changes:
        diff.write(run.changes, streams.output)
    return 2 if run.failures else 1 if run.changes and not run.writes else 0


class _Run:
    def __init__(self, options: Namespace, streams: Streams) -> None:
        self._streams, self._progress = streams, Progress()
        self._finder = Finder(Workspace(Disk()), self._progress, "formatted")
        self._lists_files = options.check and not options.diff
        self.writes = not (options.check or options.diff)
        self.changes: list[diff.Change] = []
        self.failures = 0
        self._parts_left = 0

    def format_input(self, name: str | None) -> None:
        """Writes nothing if there is nothing to change. `main` then hands the input back."""
        contents = decode(self._streams.input.read())
        is_excluded = name is not None and self._finder.is_excluded(name, is_folder=False)
        self._finder.check_settings()
        path = os.path.abspath(name or "-")
        if not is_excluded and (text := self._formatted(path, name or "-", contents)):
            if self.writes:
                self._streams.output.write_verbatim(contents.encode(text))
            self._note_change(path, name or "-", contents, text)

    def format_files(self, paths: list[str]) -> None:
        found, files = self._finder.find(paths), self._finder.workspace.files
        self._finder.check_settings()
        self.failures += sum(reached.folder_error is not None for reached in found)
        found = sorted((reached for reached in found if not reached.folder_error), key=lambda reached: reached.name)
        for done, (path, name, *_) in enumerate(found):
            self._progress.report("Formatting", done / len(found))
            contents = read(files, path)
            if text := self._formatted(path, name, contents):
                try:
                    if self.writes:
                        rewrite(files, path, contents.text, text)
                except OSError as error:
                    self._fail(f"{name}: not formatted: {error.strerror}")
                else:
                    self._note_change(path, name, contents, text)
        self._progress.clear()
        print(self._summary(len(found)), file=self._streams.output if self._has_no_diff else sys.stderr)

    def _formatted(self, path: str, name: str, contents: Contents) -> Text | None:
        """The new text; None if it stays as it is."""
        try:
            formatted = format_file(File(path, contents.text), refusal=contents.refusal)
        except UnformattableError as error:
            (self._fail if error.may_be_abl else self._say)(f"{name}: not formatted. {error}")
            return None
        if contents.undecodable_line is not None:
            self._fail(f"{name}:{contents.undecodable_line + 1}: not formatted: this line has bytes that are not UTF-8")
            return None
        for part in formatted.left_alone_afterwards() if self.writes else formatted.left_alone:
            self._say(f"{name}:{part.line + 1}: left alone: {part.reason}")
        self._parts_left += len(formatted.left_alone)
        return formatted.text if formatted.is_changed else None

    def _note_change(self, path: str, name: str, contents: Contents, text: Text) -> None:
        self.changes.append(diff.Change(path, contents.text, text, contents.mark == codecs.BOM_UTF8))
        if self._lists_files:
            self._progress.clear()
            print(f"Would format {inert(name)}")

    def _say(self, message: str) -> None:
        self._progress.clear()
        complain(message)

    def _fail(self, message: str) -> None:
        self.failures += 1
        self._say(message)

    @property
    def _has_no_diff(self) -> bool:
        return self.writes or self._lists_files

    def _summary(self, total: int) -> str:
        changed = f"{'Formatted' if self.writes else 'Would format'} {len(self.changes):,} of {count(total, 'file')}."
        summary = changed if self.changes else f"No changes in {count(total, 'file')}."
        return f"{summary} Left {count(self._parts_left, 'part')} alone." if self._parts_left else summary
