"""Files that get one finding and no analysis, since they would otherwise get hundreds."""

from __future__ import annotations

import re
from typing import NamedTuple

from abl_lsp.schema.documents import AGENT_HEADERS, HEADERS

MAX_FILE_SIZE = 5 * 1024 * 1024
MAX_UNITS = 1000

_CONTROL = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_CONFLICT = re.compile(r"^<<<<<<<(?: |$)", re.MULTILINE)
_ABL_HEADER = re.compile(rf"^\ufeff?(?:{'|'.join(HEADERS)}|TOOLS|GOAL|FLOW|HANDOFF) *:", re.MULTILINE | re.I)
_OPENEDGE = re.compile(
    r"^[ \t]*(?:def(?:ine)? +(?:new |shared |input |output |private |public )*(?:var|temp-table|param|buffer|query)"
    r"|for +each +\w|end(?: +(?:procedure|function|class|method))?\.[ \t]*$|&(?:scoped|global)-define"
    r"|(?:display|message|run|assign|using) .{1,200}\.[ \t]*$|(?:procedure|class) +[\w.-]+)",
    re.MULTILINE | re.IGNORECASE,
)


class Refusal(NamedTuple):
    code: str
    message: str
    line: int = 0

    @property
    def may_hide_abl(self) -> bool:
        """So the project may have agents, routes or names that nobody has seen."""
        return self.code != "not-abl"

    @property
    def is_unread(self) -> bool:
        """Not even its text could be had."""
        return self.code == "unreadable-file"


def too_large() -> Refusal:
    return Refusal("limit-exceeded", "This file is larger than 5 MB, so it is not checked. The platform allows 1 MB.")


def unreadable(what: str, error: OSError) -> Refusal:
    return Refusal("unreadable-file", f"This {what} cannot be read: {error.strerror}.")


class Screening(NamedTuple):
    """What a look at a file's text has found."""

    refusal: Refusal | None = None
    # With one character for each line ending.
    size: int = 0
    has_header: bool = False

    def after_edit(self, lines: list[str], gone: list[str], come: list[str]) -> Screening:
        """That of the new lines. Most edits of a sound file can be judged by the lines that went and came."""
        size = self.size + sum(map(len, come)) + len(come) - sum(map(len, gone)) - len(gone)
        is_sound = self.refusal is None and self.has_header and size <= MAX_FILE_SIZE
        if is_sound and not any(map(_may_matter, gone + come)):
            return self._replace(size=size)
        content = "\n".join(lines)
        return Screening(_refusal_of(content), len(content), _ABL_HEADER.search(content) is not None)


def _may_matter(line: str) -> bool:
    return "\0" in line or line.startswith(("<<<<<<<", ">>>>>>>", *AGENT_HEADERS)) or bool(_ABL_HEADER.match(line))


def _refusal_of(content: str) -> Refusal | None:
    if len(content) > MAX_FILE_SIZE:
        return too_large()
    if sum(content.count(f"\n{header}") for header in AGENT_HEADERS) > MAX_UNITS:
        return Refusal("limit-exceeded", f"This file holds more than {MAX_UNITS:,} agents, so it is not checked.")
    if "\0" in content:
        return _for_nul_bytes(content)
    return _for_its_text(content)


def _for_nul_bytes(content: str) -> Refusal:
    """No encoding is guessed. But unless the rest is plainly something else, an agent may be going unchecked."""
    rest = _for_its_text(content.replace("\0", ""))
    if rest is not None and not rest.may_hide_abl:
        return rest
    message = "This file holds NUL bytes, so it is not checked. If it is UTF-16, save it as UTF-8; if not, remove them."
    return Refusal("unreadable-file", message, content.count("\n", 0, content.index("\0")))


def _for_its_text(content: str) -> Refusal | None:
    is_abl = _ABL_HEADER.search(content) is not None
    if not is_abl and len(_CONTROL.findall(content, 0, 8192)) > 8:
        return Refusal("not-abl", "This file is full of control characters: it is binary.")
    if "<<<<<<<" in content and "\n>>>>>>>" in content and (marker := _CONFLICT.search(content)):
        message = "This file has an unresolved merge conflict, and is not checked until it is resolved."
        return Refusal("merge-conflict", message, content.count("\n", 0, marker.start()))
    if not is_abl and _OPENEDGE.search(content):
        return Refusal("not-abl", "This looks like OpenEdge ABL, which is another language, so it is not checked.")
    return None
