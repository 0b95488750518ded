"""Imports lsprotocol with each class finished on its first use. Of its 554 classes a session needs a few dozen.

Building them all is half of the server's start. This relies on the exact pin of lsprotocol, whose classes are all
made by a bare `@attrs.define` and have no bases.
"""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

import attrs

# Making an instance reads the first, and attrs and cattrs read the second.
_TRIGGERS = ("__init__", "__attrs_attrs__")
_define = attrs.define


class _Trigger:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, kind: type) -> Any:
        for name in _TRIGGERS:
            delattr(kind, name)
        # Without slots, attrs finishes the class in place.
        _define(kind, slots=False)
        attrs.resolve_types(kind, sys.modules[kind.__module__].ALL_TYPES_MAP, {})
        return getattr(kind if instance is None else instance, self._name)


def _define_later(kind: type) -> type:
    for name in _TRIGGERS:
        setattr(kind, name, _Trigger(name))
    return kind


def import_lsprotocol() -> None:
    """Does nothing if the program has imported it already."""
    if "lsprotocol.types" in sys.modules:
        return
    attrs.define = _define_later  # type: ignore[assignment]
    try:
        import_module("lsprotocol.types")
    finally:
        attrs.define = _define
    # Or else making a converter would finish every class.
    vars(import_module("lsprotocol._hooks"))["_resolved_forward_references"] = True
