"""Reads the files beside the ABL that analysis depends on: the manifest and the locale catalogs."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from abl_lsp.document.refusal import unreadable
from abl_lsp.index.surroundings import Surroundings
from abl_lsp.text import File, Text
from abl_lsp.workspace.contents import Contents, read
from abl_lsp.workspace.filesystem import FileKind, FileSystem
from abl_lsp.workspace.manifest import full_path, is_listed_path
from abl_lsp.workspace.names import LOCALES, MANIFESTS, may_be_a_catalog
from abl_lsp.workspace.scalars import MalformedError, Scalar, scalars
from abl_lsp.workspace.snapshot import Snapshot


class Flaw(NamedTuple):
    """Why nothing in a file can be relied on."""

    line: int
    reason: str


class Manifest(NamedTuple):
    file: File
    flaw: Flaw | None
    entry_agent: Scalar | None
    # The paths that it lists, and those of them that lead to nothing.
    listed: tuple[Scalar, ...]
    missing: tuple[Scalar, ...] = ()


class Catalog(NamedTuple):
    # A folder that cannot be listed stands for the files in it.
    file: File
    flaw: Flaw | None
    keys: frozenset[str] = frozenset()
    stamp: Hashable = None


class SideFiles(NamedTuple):
    manifest: Manifest | None = None
    catalogs: tuple[Catalog, ...] = ()

    def surroundings(self) -> Surroundings:
        entry_agent = self.manifest.entry_agent if self.manifest else None
        knows_keys = bool(self.catalogs) and not any(catalog.flaw for catalog in self.catalogs)
        keys = frozenset[str]().union(*(catalog.keys for catalog in self.catalogs)) if knows_keys else None
        return Surroundings(entry_agent.text if entry_agent else "", keys)


class SideFileReader:
    """Of one project. A file is parsed again only when it has changed."""

    def __init__(self, files: FileSystem) -> None:
        self._files = files
        self.latest = SideFiles()

    def read(self, snapshot: Snapshot, root: str, buffers: Mapping[str, File]) -> SideFiles:
        """An open manifest is taken from its buffer."""
        self.latest = SideFiles(self._manifest(snapshot, root, buffers), tuple(self._catalogs(snapshot, root)))
        return self.latest

    def _manifest(self, snapshot: Snapshot, root: str, buffers: Mapping[str, File]) -> Manifest | None:
        path = next((os.path.join(root, name) for name in MANIFESTS if snapshot.holds(root, name)), None)
        if path is None:
            return None
        contents = Contents(buffers[path].text) if path in buffers else snapshot.contents(path)
        known = self.latest.manifest
        if not known or known.flaw or contents.refusal or not _holds(known.file, path, contents.text):
            known = _read_manifest(path, contents)
        return known._replace(missing=tuple(listed for listed in known.listed if _is_gone(snapshot, path, listed.text)))

    def _catalogs(self, snapshot: Snapshot, root: str) -> Iterator[Catalog]:
        known = {(catalog.file.path, catalog.stamp): catalog for catalog in self.latest.catalogs}
        for folder in _locale_folders(snapshot, root):
            names = snapshot.entries(folder)
            if isinstance(names, OSError):
                yield Catalog(File(folder, Text()), Flaw(0, unreadable("folder", names).message))
                continue
            for path in sorted(os.path.join(folder, name) for name in names if may_be_a_catalog(name)):
                status = snapshot.status(path)
                if status and status.kind is not FileKind.FOLDER:
                    stamp = status.stamp
                    yield known.get((path, stamp)) or _read_catalog(path, read(self._files, path), stamp)


def _holds(file: File, path: str, text: Text) -> bool:
    return file.path == path and (file.text.lines, file.text.endings) == (text.lines, text.endings)


def _is_gone(snapshot: Snapshot, manifest: str, written: str) -> bool:
    """A path that leads out of the project is not followed."""
    path = full_path(manifest, written)
    return path is not None and (not written.isprintable() or snapshot.status(path) is None)


def _locale_folders(snapshot: Snapshot, root: str) -> list[str]:
    top = os.path.join(root, LOCALES)
    names = snapshot.entries(top) if snapshot.kind(top) is FileKind.FOLDER else {}
    if isinstance(names, OSError):
        return [top]
    paths = sorted(os.path.join(top, name) for name in names)
    return [path for path in paths if snapshot.kind(path) is FileKind.FOLDER]


def _parsed(file: File, contents: Contents) -> tuple[list[Scalar], Flaw | None]:
    if contents.refusal:
        return [], Flaw(0, contents.refusal.message)
    try:
        found = scalars(file)
    except MalformedError as error:
        return [], Flaw(error.line, str(error))
    if found and not (found[0].is_key and len(found[0].path) == 1):
        return [], Flaw(found[0].span.line, "It must hold one object, with keys and values.")
    return found, None


def _read_manifest(path: str, contents: Contents) -> Manifest:
    file = File(path, contents.text)
    found, flaw = _parsed(file, contents)
    values = [scalar for scalar in found if not scalar.is_key and scalar.text not in ("", "null", "~")]
    entry_agents = [scalar for scalar in values if scalar.path in (("entry_agent",), ("entryAgent",))]
    return Manifest(file, flaw, entry_agents[-1] if entry_agents else None, tuple(filter(is_listed_path, values)))


def _read_catalog(path: str, contents: Contents, stamp: Hashable) -> Catalog:
    """Its layout is not published, so a nested key counts with any number of the keys around it."""
    file = File(path, contents.text)
    found, flaw = _parsed(file, contents)
    ways = (scalar.path for scalar in found if scalar.is_key)
    keys = frozenset(".".join(map(str, way[start:])) for way in ways for start in range(len(way)))
    return Catalog(file, flaw, keys, stamp)
