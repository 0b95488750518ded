"""Where the manifest and the eval scenarios name an agent, a tool or a profile. No other string in them is changed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abl_lsp.features.rename.checks import RefusedError, unread, whole_word
from abl_lsp.index.extent import Extent
from abl_lsp.rules.wording import quote
from abl_lsp.schema.keys import fold
from abl_lsp.schema.values import Kind
from abl_lsp.text import Edit, File
from abl_lsp.workspace.companions import Companion
from abl_lsp.workspace.names import MANIFESTS
from abl_lsp.workspace.scalars import MalformedError, Scalar, scalars

# The platform spells these both in snake_case and in camelCase, so they are compared folded.
_TABLES = {"agents": Kind.AGENT, "tools": Kind.TOOL, "behaviorprofiles": Kind.PROFILE}
_YAML_CONSTANTS = ("true", "false", "null", "yes", "no", "on", "off")


class Renaming(NamedTuple):
    kind: Kind
    old: str
    new: str
    # Where one of two declarations is renamed: its file. Then only the manifest's entry for that file follows.
    only_file: str = ""


def companion_edits(extent: Extent, companions: Sequence[Companion], renaming: Renaming) -> Iterator[Edit]:
    """Raises RefusedError if a file that may hold the name cannot be read, or already has the new one."""
    for file, _, problem in companions:
        is_manifest = os.path.basename(file.path) in MANIFESTS
        if renaming.kind not in (_TABLES.values() if is_manifest else (Kind.AGENT,)):
            continue
        if problem:
            raise unread(extent, file.path, renaming.old, problem)
        try:
            found = scalars(file)
        except MalformedError as error:
            if whole_word(renaming.old).search(str(file.text)):
                raise unread(extent, file.path, renaming.old, f"Line {error.line + 1}: {error}") from None
            continue
        names = [scalar for scalar in found if _kind_named(scalar, is_manifest) is renaming.kind]
        if renaming.only_file:
            entries = {scalar.path[:2] for scalar in found if _is_path_to(scalar, file, renaming.only_file)}
            names = [scalar for scalar in names if scalar.path[:2] in entries]
        edits = [_edit(file, scalar, renaming.new) for scalar in names if scalar.text == renaming.old]
        if edits and any(scalar.is_key and scalar.text == renaming.new for scalar in names):
            raise RefusedError(f"{extent.shown(file.path)} already has an entry for {quote(renaming.new)}.")
        yield from edits


def _kind_named(scalar: Scalar, is_manifest: bool) -> Kind | None:
    path = [fold(step) if isinstance(step, str) else step for step in scalar.path]
    match path, scalar.is_key:
        case ["entryagent"], False:
            return Kind.AGENT
        case ["behaviorprofiles", _, "usedby", int()], False if is_manifest:
            return Kind.AGENT
        case ([str(table), str()], True) | ([str(table), int()] | [str(table), _, "name"], False) if is_manifest:
            return _TABLES.get(table)
    return None


def _is_path_to(scalar: Scalar, manifest: File, file: str) -> bool:
    is_path = not scalar.is_key and scalar.path[2:] == ("path",)
    return is_path and os.path.normpath(os.path.join(os.path.dirname(manifest.path), scalar.text)) == file


def _edit(file: File, scalar: Scalar, name: str) -> Edit:
    is_bare = not file.text.lines[scalar.span.line][: scalar.span.column].endswith(('"', "'"))
    return Edit(file, scalar.span, f'"{name}"' if is_bare and name.lower() in _YAML_CONSTANTS else name)
