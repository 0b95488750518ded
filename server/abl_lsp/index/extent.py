"""What the workspace found out about a project's folders, so that analysis need not look at them."""

from __future__ import annotations

import os
from typing import NamedTuple


class Extent(NamedTuple):
    # Further names of files and folders, through symlinks, each with the name under which it is in the project.
    aliases: tuple[tuple[str, str], ...] = ()

    def name_of(self, path: str) -> str:
        """The name under which the file at this path is a member, if it is one."""
        for alias, name in self.aliases:
            if path == alias or path.startswith(os.path.join(alias, "")):
                return name + path[len(alias) :]
        return path
