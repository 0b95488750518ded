"""Reads what analysis needs of a project's files that are not ABL."""

from __future__ import annotations

import json
import os

from abl_lsp.index.surroundings import Surroundings
from abl_lsp.workspace.snapshot import Snapshot


def read_surroundings(snapshot: Snapshot, root: str) -> Surroundings:
    if not snapshot.holds(root, "project.json"):
        return Surroundings()
    try:
        manifest = json.loads(str(snapshot.contents(os.path.join(root, "project.json")).text))
    except (ValueError, RecursionError):
        return Surroundings()
    entry_agent = manifest.get("entry_agent") if isinstance(manifest, dict) else None
    return Surroundings(entry_agent if isinstance(entry_agent, str) else "")
