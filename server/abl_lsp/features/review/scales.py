"""Which of two settings of a route gives more away."""

from __future__ import annotations

import math
from typing import NamedTuple
from urllib.parse import urlsplit

from abl_lsp.features.review.changes import NARROWER, REVIEW, SAME, WIDER, Verdict
from abl_lsp.semantics.crossing import Granted
from abl_lsp.semantics.grants import Defect
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.repeats import UNKNOWN

# In messages. A summary counts for less than one.
_SUMMARY, _AUTO = 0.5, 5
_MESSAGES = {"none": 0, "summary_only": _SUMMARY, "auto": _AUTO, "full": math.inf}


def access_rank(granted: Granted) -> int:
    """A write that is asked for, and is not allowed or is in dispute, lies between `read` and `readwrite`."""
    given = granted.gift
    return 2 if given.can_write else int(given.is_writable is None or given.defect is Defect.WRITE_NOT_ALLOWED)


def history_verdict(old: Link, new: Link) -> Verdict:
    if UNKNOWN in (old.history, new.history):
        return SAME if old.history == new.history else REVIEW
    bounds = list(zip(_least_and_most(old), _least_and_most(new), strict=True))
    grows, shrinks = any(after > before for before, after in bounds), any(after < before for before, after in bounds)
    if grows:
        return REVIEW if shrinks else WIDER
    return NARROWER if shrinks else SAME


def _least_and_most(link: Link) -> tuple[float, float]:
    """`auto` sends the summary alone if there is one, but a local target may get five messages all the same."""
    if link.history == "auto" and link.summary is not None:
        return _SUMMARY, _AUTO
    messages = _MESSAGES[link.history] if link.history in _MESSAGES else float(link.history.removeprefix("last_"))
    return messages, messages


class _Address(NamedTuple):
    is_encrypted: bool
    host: str
    rest: str = ""


def endpoint_verdict(old: Link, new: Link) -> Verdict:
    """Another host is another party, and so wider."""
    if not (old.is_remote and new.is_remote):
        return WIDER if new.is_remote else NARROWER if old.is_remote else SAME
    before, after = _address(old.endpoint), _address(new.endpoint)
    if before.host != after.host or before.is_encrypted > after.is_encrypted:
        return WIDER
    if before.rest != after.rest:
        return REVIEW
    return SAME if before == after else NARROWER


def _address(endpoint: str) -> _Address:
    """A placeholder at the start stands for the host."""
    written = "".join(endpoint.split())
    try:
        url = urlsplit(written)
    except ValueError:
        return _Address(False, written)
    if not url.netloc:
        host, _, rest = written.partition("/")
        return _Address(False, host, rest)
    host = url.netloc if "{{" in url.netloc else url.netloc.lower()
    return _Address(url.scheme == "https", host, f"{url.path.rstrip('/')}?{url.query}")
