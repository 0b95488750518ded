"""What an agent's MEMORY declares."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, cast

from abl_lsp.document.entry import TREE, Entry, ancestry, per_entry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchor, Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.memory import MEMORY_ACCESS, MEMORY_SCOPE
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.options import is_on
from abl_lsp.semantics.repeats import UNKNOWN, is_disputed
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

_ACCESS_OF_GROUP = {"READS": "read", "WRITES": "write"}


class Declaration(NamedTuple):
    path: str
    # With their defaults filled in. A misspelt value stays as it was written. Two that differ are UNKNOWN.
    scope: str
    access: str
    node: Node
    place: Place

    @property
    def is_persistent(self) -> bool:
        return self.scope != "session"

    @property
    def allows_write_grant(self) -> bool:
        """Nothing that is known of it forbids a `readwrite` grant."""
        return self.scope in ("execution_tree", UNKNOWN) and self.access in ("readwrite", UNKNOWN)

    @property
    def is_disputed(self) -> bool:
        return UNKNOWN in (self.scope, self.access)

    @property
    def is_understood(self) -> bool:
        """Its scope and access are words that the platform knows."""
        return self.scope in MEMORY_SCOPE.choices + MEMORY_SCOPE.also and self.access in MEMORY_ACCESS.choices

    @property
    def type(self) -> str:
        """As written; empty where none is."""
        return self.node.get("TYPE")

    @property
    def is_sensitive(self) -> bool:
        """This declaration says so. `sensitivity` has the whole answer."""
        return is_on(self.node, "SENSITIVE")

    @property
    def has_default(self) -> bool:
        return self.node.child("DEFAULT_VALUE", "INITIAL") is not None


@derived
def declarations(unit: Unit) -> list[Declaration]:
    """In the order of the text, repeats included."""
    return [declared for entry in unit.entries_with(Tag.DECLARATION) for declared in declarations_in(entry).values()]


@per_entry
def declarations_in(entry: Entry) -> dict[Node, Declaration]:
    return {node: declared for node in entry.tagged.get(Tag.DECLARATION, ()) if (declared := _read_declaration(node))}


def declaration_at(node: Node) -> Declaration | None:
    """What a node tagged as a declaration declares. None if it has no name yet."""
    return declarations_in(cast("Entry", node.chunk)).get(node)


def _read_declaration(node: Node) -> Declaration | None:
    holder = node.child("NAME", "PATH") or node
    written, place = (node.key, node.key_place) if node.key else (holder.value, holder.value_place)
    if not written:
        return None
    group = node.parent.name if node.parent else ""
    path = written.removeprefix(TREE)
    if group == "session" or (group == "MEMORY" and "." not in path and holder.key.upper() != "PATH"):
        default_scope = "session"
    else:
        default_scope = "execution_tree" if written.startswith(TREE) else "user"
    access = _setting(node, "ACCESS") or _ACCESS_OF_GROUP.get(group, "readwrite")
    return Declaration(path, _setting(node, "SCOPE") or default_scope, access, node, place)


def _setting(declaration: Node, key: str) -> str:
    setting = declaration.child(key)
    return "" if setting is None else UNKNOWN if is_disputed(declaration, key) else setting.value.lower()


@derived
def memory(unit: Unit) -> dict[str, Declaration]:
    """By path. Two declarations of one path count as one."""
    found: dict[str, Declaration] = {}
    for declaration in declarations(unit):
        first = found.setdefault(declaration.path, declaration)
        if first is not declaration:
            found[declaration.path] = _merged(first, declaration)
    return found


def _merged(first: Declaration, again: Declaration) -> Declaration:
    """READS and WRITES add to what else is said of a path. Where other declarations differ, neither is believed."""
    if any(declared.node.parent and declared.node.parent.name in _ACCESS_OF_GROUP for declared in (first, again)):
        if first.allows_write_grant or again.allows_write_grant:
            return first if first.allows_write_grant else again
        return first if first.access == again.access else first._replace(access="readwrite")
    return first._replace(
        scope=first.scope if first.scope == again.scope else UNKNOWN,
        access=first.access if first.access == again.access else UNKNOWN,
    )


def declaration_of(unit: Unit, path: str) -> Declaration | None:
    """The declaration of a path, or of the object that it is a member of."""
    declared = memory(unit)
    return next((declared[name] for name in ancestry(path) if name in declared), None)


@derived
def members_by_parent(unit: Unit) -> dict[str, list[Declaration]]:
    """For each object that holds declared paths, such as `user` for `user.seat`, those declarations."""
    found: dict[str, list[Declaration]] = {}
    for path, declared in memory(unit).items():
        for parent in ancestry(path)[1:]:
            found.setdefault(parent, []).append(declared)
    return found


class MemoryFact(NamedTuple):
    agent: str
    path: str
    scope: str
    access: str
    type: str
    is_sensitive: bool
    has_default: bool
    # It stands in a YAML file, where so little is documented that it proves nothing.
    is_opaque: bool
    allows_write_grant: bool
    anchor: Anchor[Declaration]

    @property
    def is_persistent(self) -> bool:
        return self.scope != "session"

    @property
    def is_disputed(self) -> bool:
        return UNKNOWN in (self.scope, self.access)


@Table
def declared_paths(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, MemoryFact]]:
    for path, declared in memory(unit).items():
        yield (
            path,
            MemoryFact(
                unit.name,
                path,
                declared.scope,
                declared.access,
                declared.type,
                declared.is_sensitive,
                declared.has_default,
                unit.is_opaque,
                declared.allows_write_grant,
                anchors.to(declared, path),
            ),
        )


def declarers(view: View, path: str) -> list[MemoryFact]:
    """The declarations of a path that can be relied on."""
    return [fact for fact in view.lookup(declared_paths, path) if not fact.is_opaque]


class WriterRule(NamedTuple):
    """A READONLY or MODEL_WRITERS line: an agent's say in which models may write a variable."""

    path: str
    writers: frozenset[str]
    node: Node

    @property
    def place(self) -> Place:
        return self.node.key_place


class WriterFact(NamedTuple):
    agent: str
    writers: frozenset[str]
    anchor: Anchor[WriterRule]


@derived
def writer_lists(unit: Unit) -> list[WriterRule]:
    """The MODEL_WRITERS that are whole lists."""
    return [
        WriterRule(declared.path, frozenset(item.value for item in node.items), node)
        for declared in declarations(unit)
        for node in declared.node.all("MODEL_WRITERS")
        if is_list(node) and not is_half_typed(node)
    ]


def is_list(writers: Node) -> bool:
    return writers.source.text.startswith("[") or (not writers.source.text and bool(writers.children))


@Table
def model_writers(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, WriterFact]]:
    if not unit.is_opaque:
        for rule in writer_lists(unit):
            yield rule.path, WriterFact(unit.name, rule.writers, anchors.to(rule, rule.path))


@Table
def readonly_marks(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, WriterFact]]:
    """The session variables that no model may write."""
    for declared in declarations(unit):
        mark = declared.node.child("READONLY")
        if mark and is_on(declared.node, "READONLY") and not declared.is_persistent and not unit.is_opaque:
            rule = WriterRule(declared.path, frozenset(), mark)
            yield rule.path, WriterFact(unit.name, rule.writers, anchors.to(rule, rule.path))
