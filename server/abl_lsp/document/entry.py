"""An entry: a step, route, field or small section, parsed once and kept for as long as its text stands."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.syntax.directives import Directive
from abl_lsp.syntax.layout import DOCUMENTS, Cut
from abl_lsp.syntax.source import Chunk, Place, Source
from abl_lsp.syntax.tree import Node
from abl_lsp.text import File

GRANTED = "granted_memory."
TREE = "execution_tree."
_PREFIXES = (GRANTED + TREE, GRANTED, TREE, "session.data.values.")

T = TypeVar("T")
Via = Literal["name", "condition", "value", "template"]
# The few occurrences that are often wanted alone: the declarations of a kind, the writes, and those with a prefix.
Selection = Kind | Literal["writes", "prefixed"]


def split_prefix(path: str) -> tuple[str, str]:
    """The prefix, such as `granted_memory.`, and the rest. A memory path is one name behind any of its prefixes."""
    if path.startswith(_PREFIXES):
        prefix = next(prefix for prefix in _PREFIXES if path.startswith(prefix))
        return prefix, path[len(prefix) :]
    return "", path


@lru_cache(maxsize=1024)
def ancestry(path: str) -> tuple[str, ...]:
    """`a.b.c`, `a.b`, `a`."""
    parts = path.split(".", 32)
    return tuple(".".join(parts[:count]) for count in range(len(parts), 0, -1))


def with_parents(paths: Iterable[str]) -> set[str]:
    """These paths and every path above one of them."""
    return {above for path in paths for above in (ancestry(path) if "." in path else (path,))}


class Occurrence(NamedTuple):
    """One declaration, read or write of a name. `place` covers the prefix too."""

    kind: Kind
    name: str
    role: Role
    place: Place
    node: Node
    via: Via
    prefix: str = ""

    @property
    def written(self) -> str:
        return self.prefix + self.name

    @property
    def is_granted(self) -> bool:
        return self.prefix.startswith(GRANTED)


class Problem(NamedTuple):
    """Something that went wrong in reading, and that the tree does not show."""

    code: str
    place: Place
    message: str
    # The text that was read in place of what is written there, if any.
    replacement: str = ""


class Entry(Chunk):
    __slots__ = (
        "cut", "directives", "is_child", "memos", "occurrences", "problems", "root", "section", "selections",
        "tagged", "unread",
    )  # fmt: skip

    def __init__(self, file: File, lines: tuple[str, ...], tab_width: int, cut: Cut) -> None:
        super().__init__(file, lines, tab_width)
        # Its place among the sections. The cut's line is not kept up to date.
        self.cut = cut._replace(line=0)
        self.section = cut.section
        self.is_child = cut.is_child
        # Stands in for the section or document, whose line is not in this entry. Its children are the entry's nodes.
        self.root = Node(self, 0, 0, Source(self, 0, 0, ""))
        self.root.take_row(cut.section if cut.is_child else DOCUMENTS[cut.owner])
        self.tagged: dict[Tag, list[Node]] = {}
        self.occurrences: dict[Kind, list[Occurrence]] = {}
        self.selections: dict[Selection, list[Occurrence]] = {}
        self.problems: list[Problem] = []
        # Text that could not be understood. A name in it may be declared or used there.
        self.unread: list[Source] = []
        # Comments that start with `# abl:`.
        self.directives: Sequence[Directive] = ()
        # What `@per_entry` functions have worked out.
        self.memos: dict[object, Any] = {}

    def record(self, use: Occurrence) -> None:
        self.occurrences.setdefault(use.kind, []).append(use)
        if use.role is not Role.READ:
            self.selections.setdefault("writes" if use.role is Role.WRITE else use.kind, []).append(use)
        if use.prefix:
            self.selections.setdefault("prefixed", []).append(use)

    def release(self) -> None:
        """Undo its cycles. An old entry is otherwise freed only by a full collection, and those are rare."""
        for node in list(self.root.walk()):
            node.parent = None
        self.tagged, self.occurrences, self.selections, self.problems, self.unread = {}, {}, {}, [], []
        self.directives, self.memos = (), {}
        del self.root

    @property
    def section_name(self) -> str:
        return self.section.name if self.section else ""


class per_entry(Generic[T]):
    """Remembers a function's result for as long as the entry's text stands. It must not look beyond the entry."""

    def __init__(self, function: Callable[[Entry], T]) -> None:
        self._function = function

    def __call__(self, entry: Entry) -> T:
        if self not in entry.memos:
            entry.memos[self] = self._function(entry)
        result: T = entry.memos[self]
        return result

    def of_each(self, entries: Iterable[Entry]) -> list[T]:
        """The same as a call for each entry, at a third of the cost."""
        return [entry.memos[self] if self in entry.memos else self(entry) for entry in entries]


@per_entry
def nodes_of(entry: Entry) -> Sequence[Node]:
    """In the order of the text."""
    return [node for top in entry.root.children for node in top.walk()]
