"""Values by dotted path, where an object and its members may each have been written on their own."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from abl_lsp.document.entry import ancestry
from abl_lsp.runtime.operators import member
from abl_lsp.runtime.values import ABSENT, Data, Held, Unknown


class Variables:
    def __init__(self) -> None:
        # An entry with no data says that the path certainly has no value.
        self._entries: dict[str, Held] = {}
        # By object: the paths of its members that have entries, in the order of writing.
        self._inner: dict[str, dict[str, None]] = {}

    def paths(self) -> Iterator[str]:
        return iter(self._entries)

    def put(self, path: str, held: Held) -> None:
        for inner in list(self._inner.get(path, ())):
            del self._entries[inner]
            for holder in ancestry(inner)[1:]:
                del self._inner[holder][inner]
        self._entries[path] = held
        for holder in ancestry(path)[1:]:
            self._inner.setdefault(holder, {})[path] = None

    def get(self, path: str, otherwise: Callable[[str], Held] | None = None) -> Held | None:
        """None if nothing was put at the path, around it or in it. `otherwise` has the rest of a partial object."""
        entries = self._entries
        found = next((_inside(entries[name], path[len(name) :]) for name in ancestry(path) if name in entries), None)
        inner = [(name[len(path) + 1 :], entries[name]) for name in self._inner.get(path, ())]
        if found is None and otherwise is not None:
            found = otherwise(path)
        for rest, held in inner:
            whole = found or ABSENT
            found = held._replace(data=with_member(whole.data, rest.split(".", 32), held.data)).assuming(*whole.assumed)
            if isinstance(whole.data, Unknown) and held.data is not None:
                found = found.assuming(f"{path} has no members but those that are known")
        return found


def _inside(held: Held, rest: str) -> Held:
    data = held.data
    for name in rest.split(".")[1:]:
        data = member(data, name)
    return held._replace(data=data)


def with_member(holder: Data, names: list[str], value: Data) -> Data:
    """A copy of an object, with one member at any depth replaced or removed."""
    if not names:
        return value
    if value is None and (holder is None or isinstance(holder, Unknown)):
        return holder
    members = dict(holder) if isinstance(holder, dict) else {}
    members[names[0]] = with_member(members.get(names[0]), names[1:], value)
    if members[names[0]] is None:
        del members[names[0]]
    return members
