"""The type mismatches of a unit, kept from check to check.

An entry is judged again only if its text has changed, or one of the inputs that its verdict rests on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from abl_lsp.document.entry import Entry, ancestry, per_entry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.index.view import View
from abl_lsp.semantics.demands import demands_of
from abl_lsp.semantics.inference import Environment, Inputs, Types, environment_of_agent, no_inputs, types_in
from abl_lsp.semantics.mismatches import Mismatch, judge
from abl_lsp.semantics.variables import writers
from abl_lsp.text import common_ends

T = TypeVar("T")


_demands_in = per_entry(lambda entry: list(demands_of(entry)))


@digest
def _demanding_entries(entry: Entry) -> list[Entry]:
    return [entry] if _demands_in(entry) else []


class _Readers:
    """The entries whose verdict rests on each key."""

    def __init__(self) -> None:
        self.by_key: dict[str, set[Entry]] = {}

    def add(self, entry: Entry, keys: set[str]) -> None:
        for key in keys:
            self.by_key.setdefault(key, set()).add(entry)

    def remove(self, entry: Entry, keys: set[str]) -> None:
        for key in keys:
            self.by_key[key].remove(entry)
            if not self.by_key[key]:
                del self.by_key[key]


class _ProjectReaders(_Readers, Generic[T]):
    """For keys that the project answers. Each check asks again, which also tells the index what the file looks at."""

    def __init__(self, ask: Callable[[View, str], T]) -> None:
        super().__init__()
        self._ask = ask
        self._answers: dict[str, T] = {}

    def outdated(self, view: View) -> set[Entry]:
        """The readers of the answers that have changed since they were noted."""
        changed = (key for key in self.by_key if self._ask(view, key) != self._answers[key])
        return {entry for key in changed for entry in self.by_key[key]}

    def note_answers(self, view: View) -> None:
        self._answers = {key: self._ask(view, key) for key in self.by_key}


class _Verdicts:
    def __init__(self) -> None:
        self._agent = ""
        self._entries: list[Entry] = []
        self._environment = Environment((), (), (), ())
        self._inputs: dict[Entry, Inputs] = {}
        self._mismatches: dict[Entry, list[Mismatch]] = {}
        self._of_names = _Readers()
        self._of_agents = _ProjectReaders(environment_of_agent)
        self._of_shared_paths = _ProjectReaders(lambda view, path: tuple(view.lookup(writers, path)))

    def bring_up_to_date(self, unit: Unit, view: View) -> list[Mismatch]:
        context, old, new = types_in(view, unit), self._entries, _demanding_entries(unit)
        if context.agent != self._agent:
            start, kept = 0, 0
        else:
            start, kept = (len(new), 0) if old is new else common_ends(old, new)
        for entry in old[start : len(old) - kept]:
            self._forget(entry)
        due = self._of_agents.outdated(view) | self._of_shared_paths.outdated(view)
        if self._inputs:
            for name in _changed_names(self._environment, context.environment):
                due.update(self._of_names.by_key.get(name, ()))
        for entry in due.union(new[start : len(new) - kept]):
            self._forget(entry)
            self._judge(entry, context)
        self._of_agents.note_answers(view)
        self._of_shared_paths.note_answers(view)
        self._agent, self._entries, self._environment = context.agent, new, context.environment
        return [mismatch for found in self._mismatches.values() for mismatch in found]

    def _readers(self, inputs: Inputs) -> Iterator[tuple[_Readers, set[str]]]:
        yield self._of_names, inputs.names
        yield self._of_agents, inputs.agents
        yield self._of_shared_paths, inputs.shared_paths

    def _forget(self, entry: Entry) -> None:
        self._mismatches.pop(entry, None)
        if entry in self._inputs:
            for readers, keys in self._readers(self._inputs.pop(entry)):
                readers.remove(entry, keys)

    def _judge(self, entry: Entry, context: Types) -> None:
        inputs = no_inputs()
        if found := list(judge(_demands_in(entry), context, inputs)):
            self._mismatches[entry] = found
        if any(inputs):
            self._inputs[entry] = inputs
            for readers, keys in self._readers(inputs):
                readers.add(entry, keys)


def _changed_names(before: Environment, now: Environment) -> Iterator[str]:
    """The names whose definitions differ, and `a.` for each path that holds one."""
    for old, new in zip(before, now, strict=True):
        if old is not new:
            start, kept = common_ends(old, new)
            for name in {each.name for each in old[start : len(old) - kept] + new[start : len(new) - kept]}:
                yield name
                yield from (f"{holder}." for holder in ancestry(name)[1:])


@derived
def _kept(_: Unit) -> list[_Verdicts]:
    """Holds the verdicts between checks. It asks the unit for nothing, so no edit forgets it."""
    return []


def type_mismatches(unit: Unit, view: View) -> list[Mismatch]:
    kept = _kept(unit)
    # They are put back only once they are whole again, so a crash leaves nothing half mended.
    verdicts = kept.pop() if kept else _Verdicts()
    found = verdicts.bring_up_to_date(unit, view)
    kept.append(verdicts)
    return found
