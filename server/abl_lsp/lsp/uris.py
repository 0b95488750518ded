"""URIs and paths. Every spelling of a file gives one path."""

from __future__ import annotations

import ntpath
import os
import posixpath
import re
from urllib.parse import quote, unquote, urlsplit

_DRIVE = re.compile(r"^/([A-Za-z]):(?:/|$)")
# Some editors leave out the third slash, which would make the drive a host.
_DRIVE_AS_HOST = re.compile(r"^file://(?=[a-z](?::|%3a)/)", re.IGNORECASE)


def to_path(uri: str, *, windows: bool = os.name == "nt") -> str:
    """Other schemes keep their URI as their name, so that an old revision in a diff view never joins a project."""
    if uri[:5].lower() != "file:":
        return uri
    try:
        parts = urlsplit(_DRIVE_AS_HOST.sub("file:///", uri))
        path = unquote(parts.path, errors="surrogateescape")
        os.fsencode(path)
    except ValueError:
        return uri
    if "\0" in path or not path.startswith("/"):
        return uri
    path = _DRIVE.sub(lambda drive: f"/{drive[1].lower()}:/", path)
    if parts.netloc and parts.netloc.lower() != "localhost":
        path = f"//{unquote(parts.netloc).lower()}{path}"
    if windows:
        return ntpath.normpath(path[1:] if _DRIVE.match(path) else path)
    return posixpath.normpath(path)


def to_uri(path: str, *, windows: bool = os.name == "nt") -> str:
    if not (ntpath if windows else posixpath).isabs(path):
        return path
    quoted = quote(
        path.replace("\\", "/") if windows else path, safe="/:" if windows else "/", errors="surrogateescape"
    )
    return f"file:{quoted}" if quoted.startswith("//") else f"file:///{quoted.removeprefix('/')}"
