"""A repository's objects, read through one `git cat-file` process. Nothing is checked out, and nothing is fetched."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from typing import NamedTuple

# A hook is run with these set, and they would make git look at the hook's repository whichever one is meant.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_PIECE = 1 << 20


class GitError(OSError):
    def __init__(self, reason: str) -> None:
        super().__init__(0, reason)


class GitObject(NamedTuple):
    name: str
    data: bytes


class TreeEntry(NamedTuple):
    mode: int
    object_name: str


class Repository:
    """Every method raises `GitError` if git cannot be run, or gives up."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._reader: subprocess.Popen[bytes] | None = None

    def commit(self, revision: str) -> str | None:
        """The name of the commit that a revision stands for; None if there is none."""
        # It goes through standard input, so git cannot take it for an option.
        found = self.object(revision, limit=0) if revision.isprintable() else None
        commit = found and self.object(f"{found.name}^{{commit}}", limit=0)
        return commit.name if commit else None

    def tree(self, name: str) -> dict[str, TreeEntry] | None:
        """The entries of a tree, or of a commit's; None if this clone lacks it."""
        found = self.object(f"{name}^{{tree}}")
        if found is None:
            return None
        entries, data, start = {}, found.data, 0
        while start < len(data):
            end = data.index(b"\0", start)
            mode, _, file = data[start:end].partition(b" ")
            start = end + 1 + len(found.name) // 2
            entries[os.fsdecode(file)] = TreeEntry(int(mode, 8), data[end + 1 : start].hex())
        return entries

    def object(self, name: str, limit: int | None = None) -> GitObject | None:
        """With its first `limit` bytes; None if this clone lacks it."""
        reader = self._reader = self._reader or self._start("cat-file", "--batch")
        assert reader.stdin
        assert reader.stdout
        with suppress(BrokenPipeError):
            os.write(reader.stdin.fileno(), os.fsencode(name) + b"\n")
        header = reader.stdout.readline().split()
        if not header:
            raise GitError(f"git says: {self.close() or 'nothing'}")
        if not header[-1].isdigit():
            return None
        size = int(header[-1])
        data = reader.stdout.read(size if limit is None else min(size, limit))
        # The rest, and the line feed after it.
        for done in range(len(data), size + 1, _PIECE):
            reader.stdout.read(min(_PIECE, size + 1 - done))
        return GitObject(header[0].decode(), data)

    def is_shallow(self) -> bool:
        return self._start("rev-parse", "--is-shallow-repository").communicate()[0].strip() == b"true"

    def close(self) -> str:
        """Ends the process, and gives its last complaint. A later question starts another."""
        reader, self._reader = self._reader, None
        lines = reader.communicate()[1].decode(errors="replace").splitlines() if reader else []
        fatal = (line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: "))
        return next(fatal, "".join(lines[-1:])).rstrip(".")

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
        environment |= {"GIT_CEILING_DIRECTORIES": os.path.dirname(self.root), "GIT_NO_LAZY_FETCH": "1"}
        pipe = subprocess.PIPE
        try:
            command = ["git", "-C", self.root, *arguments]
            return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
        except OSError as error:
            raise GitError(f"git cannot be run: {error.strerror}") from error
