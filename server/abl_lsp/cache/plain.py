"""Facts as text, and back.

Reading imports nothing and calls no constructor: a tag stands only for a loaded named tuple or enum of ours.
"""

from __future__ import annotations

import json
import sys
import zlib
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable
from enum import Enum
from functools import cache
from hashlib import sha256
from typing import Any

_PACKAGE = "abl_lsp."
_TUPLE, _SET = "tuple", "set"
_AS_THEY_ARE = frozenset((str, int, bool, type(None)))
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

# What reading raises on data of another shape than was written.
MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, RecursionError, zlib.error)


class UnstorableError(Exception):
    """The value is not plain, or is too large or too deep to be worth storing."""


def digest(*parts: object) -> str:
    """Of values that JSON can hold."""
    return text_digest(to_json(parts))


def text_digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


class Packer:
    """Facts may share their parts and text does not, so it gives up after `budget` values in all."""

    def __init__(self, budget: int) -> None:
        self._left = budget

    def pack(self, facts: Iterable[object]) -> str:
        """Equal text means equal facts."""
        try:
            text = to_json(list(map(self._tagged, facts)))
        except RecursionError:
            raise UnstorableError from None
        return b2a_base64(zlib.compress(text.encode(), 1), newline=False).decode()

    def _tagged(self, value: Any) -> object:
        kind: type = type(value)
        if kind in _AS_THEY_ARE:
            return value
        tag = _tag_of(kind)
        if isinstance(value, Enum):
            return [tag, value._name_]
        self._left -= len(value)
        if self._left < 0:
            raise UnstorableError
        parts = [part if type(part) in _AS_THEY_ARE else self._tagged(part) for part in value]
        return [tag, *(sorted(parts, key=repr) if tag == _SET else parts)]


def unpack(packed: str) -> list[Any]:
    """Raises one of `MISSHAPEN` if `pack` did not make the text."""
    return list(map(_untagged, json.loads(zlib.decompress(a2b_base64(packed)))))


def _untagged(data: Any) -> Any:
    if type(data) in _AS_THEY_ARE:
        return data
    tag, *rest = data
    parts = [part if type(part) in _AS_THEY_ARE else _untagged(part) for part in rest]
    if tag in (_TUPLE, _SET):
        return tuple(parts) if tag == _TUPLE else frozenset(parts)
    kind = _kind_tagged(tag)
    if issubclass(kind, Enum):
        return kind.__members__[parts[0]]
    if len(parts) != len(kind._fields):
        raise ValueError(tag)
    return tuple.__new__(kind, parts)


@cache
def _tag_of(kind: type) -> str:
    if kind in (tuple, frozenset):
        return _TUPLE if kind is tuple else _SET
    tag = f"{kind.__module__.removeprefix(_PACKAGE)}.{kind.__name__}"
    try:
        if _kind_tagged(tag) is kind:
            return tag
    except MISSHAPEN:
        pass
    raise UnstorableError


@cache
def _kind_tagged(tag: str) -> Any:
    module, _, name = tag.rpartition(".")
    kind = vars(sys.modules[_PACKAGE + module])[name]
    is_plain = issubclass(kind, Enum) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))
    if not is_plain or not kind.__module__.startswith(_PACKAGE):
        raise TypeError(tag)
    return kind
