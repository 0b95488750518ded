"""Which variables are misspelt. The host can supply any name, so only one that is nearly a known one can be told."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from abl_lsp.document.entry import Occurrence, ancestry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View, per_view
from abl_lsp.schema.builtins import (
    CLOSED_OBJECTS,
    OPEN_ROOTS,
    PROFILE_VARIABLES,
    SESSION_ALIASES,
    SESSION_VALUES,
    VARIABLES,
)
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Role
from abl_lsp.semantics.calls import calls
from abl_lsp.semantics.certainty import may_name
from abl_lsp.semantics.grants import received
from abl_lsp.semantics.inference import types_in
from abl_lsp.semantics.inputs import is_borne_out, senders
from abl_lsp.semantics.links import named_fields
from abl_lsp.semantics.local_types import item_at
from abl_lsp.semantics.memory import declaration_of, declared_paths, memory
from abl_lsp.semantics.namespaces import PLATFORM, Namespace, namespace
from abl_lsp.semantics.reads import is_read, local_names, may_read_an_item, read_counts, uses_of
from abl_lsp.semantics.scope import (
    foreign_reads,
    is_defined_elsewhere,
    own_names,
    project_names,
    scope_of,
)
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.semantics.types import Shape
from abl_lsp.semantics.variables import assigned, assigned_paths, writes
from abl_lsp.spelling import NearMiss, Slip, is_plainer, meant_by, slip, slips_for
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

_CONSTANTS = frozenset({"true", "false", "null"})
# Unquoted, these are stored as text or belong to the template language.
_PLAIN_WORDS = frozenset({"none", "None", "nil", "yes", "no", "on", "off", "this", "else"})
_PROFILE_FACTS = namespace(frozenset(PROFILE_VARIABLES))
# Those of the platform's short roots that are no everyday word's neighbour, as `match` is of `batch`.
_MAIN_ROOTS = frozenset("user project session intent config env secrets locale caller result human".split())
# The names under these have rules of their own.
_CHECKED_ROOTS = ("locale", "secure", "sip", "route")
_CHECKED_LISTS = (Tag.GRANT, Tag.DEPENDS_ON, Tag.CONTEXT_UPDATES, Tag.DECLARATION)


class Misspelling(NamedTuple):
    use: Occurrence
    # The path as far as its wrong part, and what was meant by that.
    written: str
    meant: str
    # Nothing defines either, so it may as well be the other that is wrong.
    is_toss_up: bool = False

    @property
    def place(self) -> Place:
        return self.use.place.part(len(self.use.prefix), len(self.written))


@per_view
def misspellings(view: View, unit: Unit) -> list[Misspelling]:
    """Reads of what nothing defines and writes that nothing reads, each close to a name that is known."""
    if not (foreign_reads(unit) or _unread_writes(unit) or _beside_declarations(unit)):
        return []
    speller = _Speller(view, unit)
    found = dict.fromkeys([*speller.reads(), *speller.writes()])
    return [one for one in found if not may_name(unit, one.use.name)]


def is_meant_by_a_slip(view: View, unit: Unit, path: str, role: Role) -> bool:
    """A read or a write of the path is misspelt. That has a finding, which explains why the path looks unused."""
    return any(found.meant == path and found.use.role is role for found in misspellings(view, unit))


def is_known_name(view: View, unit: Unit, node: Node, path: str) -> bool:
    """Whether a path is evidently a variable at this node: the project's, a local one, or under a built-in root."""
    root = path.partition(".")[0]
    if (
        path.startswith("this.")
        or root in local_names(node)
        or (root in PLATFORM.paths and _is_distinctive(root, path))
    ):
        return True
    return _Speller(view, unit).is_known(path) or path in read_counts(unit)


def misnamed_results(view: View, unit: Unit) -> Iterator[Misspelling]:
    """Reads such as `slot.id` with no source, where a result that has an `id` is kept under an unused name."""
    members = {path: path.split(".") for path in foreign_reads(unit) if "." in path}
    if not members or not (unread := _unread_writes(unit)):
        return
    scope = scope_of(view, unit)
    meant: dict[str, str] = {}
    for call in calls(unit):
        if call.result_name in unread and not view.has(named_fields, call.result_name):
            fields = toolbox(unit).results(view, call.tool) or ()
            meant |= {path: call.result_name for path, parts in members.items() if parts[1] in fields}
    misspelt = {name for found in misspellings(view, unit) for name in (found.written, found.meant)}
    for use in uses_of(unit, meant):
        root = members[use.name][0]
        if (
            root not in misspelt
            and _is_open_to_judgement(use)
            and not may_read_an_item(use)
            and scope.lookup(root).is_absent
        ):
            yield Misspelling(use, root, meant[use.name])


@derived
def _unread_writes(unit: Unit) -> frozenset[str]:
    """The names that the agent assigns, and neither declares in MEMORY nor reads, whole or in part."""
    if unit.owner is not Owner.AGENT:
        return frozenset()
    unread = (name for name in _never_read_whole(unit) if name not in memory(unit))
    return frozenset(name for name in unread if not _used(unit).has(name))


@derived
def _never_read_whole(unit: Unit) -> frozenset[str]:
    return assigned(unit).difference(read_counts(unit))


@derived
def _used(unit: Unit) -> Namespace:
    """What the agent reads or declares in MEMORY."""
    return namespace(frozenset(read_counts(unit)).union(memory(unit)) - OPEN_ROOTS)


@derived
def _beside_declarations(unit: Unit) -> dict[str, tuple[str, NearMiss]]:
    """The undeclared paths that are assigned and just miss a declared one. Read or not, their value is not kept."""
    paths = [name for name in assigned_paths(unit) if declaration_of(unit, name) is None]
    declared = frozenset(memory(unit)) if paths else frozenset()
    misses = ((path, miss) for path in paths for miss in reversed(slips_for(path, declared)))
    return {path: (path, miss) for path, miss in misses if miss.slip is not Slip.PLURAL}


class _Speller:
    def __init__(self, view: View, unit: Unit) -> None:
        self._view = view
        self._unit = unit

    @cached_property
    def _known(self) -> tuple[Namespace, ...]:
        """What the project gives the unit. A profile or a library may serve any agent."""
        is_agent = self._unit.owner is Owner.AGENT
        given = scope_of(self._view, self._unit).given_names if is_agent else project_names(self._view, None)
        return namespace(own_names(self._unit)), namespace(given)

    @cached_property
    def _unknown(self) -> Mapping[str, int]:
        """How often each path with no source is read."""
        reads = foreign_reads(self._unit)
        return {path: count for path, count in reads.items() if not self.is_known(path)}

    def is_known(self, path: str) -> bool:
        root, _, rest = path.partition(".")
        spellings = (path, rest) if root in SESSION_ALIASES and rest else (path,)
        return any(names.has(spelling) for names in self._known for spelling in spellings)

    def _near(self, written: str) -> list[NearMiss]:
        return sorted(miss for names in self._known for miss in slips_for(written, names.paths))

    def reads(self) -> Iterator[Misspelling]:
        for use in uses_of(self._unit, self._unknown):
            found = self._read(use) if is_read(use) else None
            if found and _is_open_to_judgement(use) and not (may_read_an_item(use) and self._may_be_a_field(found)):
                yield self._blamed(found)

    def _may_be_a_field(self, found: Misspelling) -> bool:
        """Of the item of an `#each`. A slip for one of its fields is for the check of types to report."""
        if not self.is_known(found.meant):
            return True
        root = found.written.partition(".")[0]
        item = types_in(self._view, self._unit).of(item_at(found.use))
        if not item.is_known or any(each.is_open or each.shape is Shape.OBJECT for each in item.alternatives):
            # `created` beside `create`, or `orderId` beside `order_id`, is a likely field.
            is_inner_typo = slip(found.written, found.meant) is Slip.TYPO and found.written[-1] == found.meant[-1]
            if not (is_inner_typo and _are_hardly_two_words(found.written, found.meant)):
                return True
        return root in item.field_names or meant_by(root, item.field_names) is not None

    def _read(self, use: Occurrence) -> Misspelling | None:
        spaces = (*self._known, PLATFORM, *([_PROFILE_FACTS] if use.node.tag is Tag.PROFILE_CONDITION else []))
        parts = reversed(ancestry(use.name))
        written = next((part for part in parts if not any(part in names.paths for names in spaces)), "")
        if not written or spaces[-1].has(use.name) or written.rpartition(".")[0] in CLOSED_OBJECTS:
            return None
        if written in _PLAIN_WORDS or (use.node.tag is Tag.PROFILE_CONDITION and _has_own_profile_rule(use)):
            return None
        for miss in self._candidates(use, written, spaces[-1]):
            if self._is_convincing(use, written, miss):
                return Misspelling(use, written, miss.name)
        return self._against_other_reads(use, written)

    def _against_other_reads(self, use: Occurrence, written: str) -> Misspelling | None:
        """Of two spellings of a name that the host supplies, the rarer is wrong, else the less plain or the later."""
        for miss in slips_for(written, self._unknown_paths):
            if miss.slip is Slip.PLURAL or not self._is_convincing(use, written, miss):
                continue
            lead = self._times_read[miss.name] - self._times_read[written]
            if lead > 0 or (lead == 0 and is_plainer(miss.name, written)):
                return Misspelling(use, written, miss.name)
            is_tied = lead == 0 and not is_plainer(written, miss.name)
            if is_tied and _are_hardly_two_words(written, miss.name) and self._is_read_first(miss.name, written):
                return Misspelling(use, written, miss.name, is_toss_up=True)
        return None

    def _is_read_first(self, path: str, rival: str) -> bool:
        both = (above for name in read_counts(self._unit) for above in ancestry(name) if above in (path, rival))
        return next(both) == path

    def _candidates(self, use: Occurrence, written: str, built_in: Namespace) -> Iterator[NearMiss]:
        """From the most particular names to the least."""
        yield from slips_for(written, local_names(use.node))
        yield from self._near(written)
        root, _, rest = written.partition(".")
        if root in SESSION_ALIASES and rest:
            # The host's `session.orderId` is often copied to an `order_id` of the agent's own.
            yield from (NearMiss(kind, f"{root}.{name}") for kind, name in self._near(rest) if kind <= Slip.TYPO)
        for paths in dict.fromkeys((built_in.paths, PLATFORM.paths)):
            yield from (miss for miss in slips_for(written, paths) if _is_slip_for_built_in(use, miss))
        if use.via in ("condition", "value") and use.name == written:
            yield from (miss for miss in slips_for(written, _CONSTANTS) if miss.slip is Slip.TYPO)
        if rest and self._unit.owner is Owner.AGENT:
            yield from slips_for(written, self._stored_paths)

    @cached_property
    def _stored_paths(self) -> frozenset[str]:
        """What any agent declares in MEMORY."""
        return frozenset(self._view.keys(declared_paths))

    @cached_property
    def _unknown_paths(self) -> frozenset[str]:
        return namespace(frozenset(self._unknown)).paths

    @cached_property
    def _times_read(self) -> Counter[str]:
        """Of each unknown path, and of each object that holds one."""
        return Counter(above for path in Counter(self._unknown).elements() for above in ancestry(path))

    def _is_convincing(self, use: Occurrence, written: str, miss: NearMiss) -> bool:
        view, unit = self._view, self._unit
        if received(view, unit.name).touches(use.name) or self._is_for_the_caller_to_mend(miss.name, written):
            return False
        if miss.slip in (Slip.CASE, Slip.STYLE):
            return not _is_restyled_copy(use.node, miss.name, use.name) and not view.has(declared_paths, written)
        if miss.slip is Slip.PLURAL and not self._is_certainly_absent(use, written):
            return False
        return not is_defined_elsewhere(view, unit, written)

    def _is_certainly_absent(self, use: Occurrence, written: str) -> bool:
        is_agent = self._unit.owner is Owner.AGENT
        return is_agent and "." not in written and scope_of(self._view, self._unit).lookup(use.name).is_absent

    def _is_for_the_caller_to_mend(self, sent: str, read: str) -> bool:
        """The name is known only as what callers send, and nothing bears out their spelling against this one."""
        view, unit = self._view, self._unit
        if not senders(view, unit.name, sent) or sent in own_names(unit) or _used(unit).has(sent):
            return False
        return not is_borne_out(view, unit.name, sent, read)

    def _blamed(self, found: Misspelling) -> Misspelling:
        """One write that nothing reads is wrong, and not reads that are several or have the plainer spelling."""
        is_outweighed = self._times_read[found.written] > 1 or is_plainer(found.written, found.meant)
        if is_outweighed and found.meant in _unread_writes(self._unit):
            written = [use for use in writes(self._unit) if use.name == found.meant]
            if len(written) == 1 and not self._view.has(named_fields, found.meant):
                return Misspelling(written[0], found.meant, found.written)
        return found

    def writes(self) -> Iterator[Misspelling]:
        meant = {name: found for name in _unread_writes(self._unit) if (found := self._meant_by_write(name))}
        for path, found in _beside_declarations(self._unit).items():
            if not self._view.has(declared_paths, path):
                meant.setdefault(path, found)
        for use in uses_of(self._unit, meant):
            written, miss = meant[use.name]
            is_copy = miss.slip is not Slip.TYPO and _is_restyled_copy(use.node, use.name, miss.name)
            if use.role is Role.WRITE and not use.is_granted and not is_copy:
                yield Misspelling(use, written, miss.name)

    def _meant_by_write(self, name: str) -> tuple[str, NearMiss] | None:
        """The wrong part of a name that nothing reads, and the declared or read variable that it just misses."""
        view, wanted = self._view, _used(self._unit).paths
        written = next((part for part in reversed(ancestry(name)) if not (part in wanted or part in OPEN_ROOTS)), name)
        near = [miss for miss in self._near(written) if miss.name in wanted] + list(slips_for(written, OPEN_ROOTS))
        misses = [miss for miss in near if self._can_be_written(miss.name, name)]
        if "." in written:
            misses += slips_for(written, self._stored_paths)
        for miss in misses:
            if miss.slip is Slip.PLURAL or view.has(named_fields, written) or view.has(declared_paths, name):
                continue
            if miss.slip is not Slip.TYPO or not is_defined_elsewhere(view, self._unit, name):
                return written, miss
        return None

    def _can_be_written(self, meant: str, path: str) -> bool:
        if meant in OPEN_ROOTS and "." in path:
            return _is_distinctive(meant, path)
        return self.is_known(meant)


def _is_open_to_judgement(use: Occurrence) -> bool:
    """No other rule answers for the name."""
    node = use.node
    is_ignored = node.spec is not None and node.spec.flag is not None
    is_checked = use.name.partition(".")[0] in _CHECKED_ROOTS or node.enclosing(*_CHECKED_LISTS) is not None
    return not is_ignored and not is_checked


def _has_own_profile_rule(use: Occurrence) -> bool:
    return use.name.partition(".")[0] in ("channel", "caller", "interaction")


def _is_slip_for_built_in(use: Occurrence, miss: NearMiss) -> bool:
    if miss.slip is Slip.STYLE and miss.name.removeprefix("session.") in SESSION_VALUES:
        # The vendor's own samples have the host supply a `customer_id` beside the platform's `customerId`.
        return False
    return miss.slip is not Slip.PLURAL and _is_distinctive(miss.name, use.name)


def _is_distinctive(built_in: str, path: str) -> bool:
    return built_in in VARIABLES or len(built_in) >= 8 or (built_in in _MAIN_ROOTS and "." in path)


def _are_hardly_two_words(one: str, other: str) -> bool:
    """Unlike `height` and `weight`, or `API_URL` and `API_URI`."""
    ours, theirs = one.rpartition(".")[2], other.rpartition(".")[2]
    return min(len(ours), len(theirs)) >= 6 and (len(ours) != len(theirs) or sorted(ours) == sorted(theirs))


def _is_restyled_copy(node: Node, target: str, source: str) -> bool:
    """As in `SET: order_id = orderId`, which gives a value a name in another style on purpose."""
    written = node.part("target")
    if (written.text if written else node.key) != target or not node.enclosing(Tag.SET, Tag.START_SET):
        return False
    values = (parsed for parsed in node.expressions if parsed.tree and parsed.tree.kind != "binary")
    return any(path.text == source for parsed in values for path in parsed.free_paths())
