"""Which agent of one state is which agent of the other."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from abl_lsp.document.document import Document
from abl_lsp.document.unit import Unit
from abl_lsp.index.project import Project
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.semantics.links import Link, all_links
from abl_lsp.syntax.layout import Owner

T = TypeVar("T")


class Cast:
    """The agents of one project in one state."""

    def __init__(self, project: Project, *, is_old: bool) -> None:
        self.project = project
        self.is_old = is_old
        self.trees = Trees(project)
        self.view = View(project.viewer)
        # By name. Namesakes count as one. So do profiles and tool libraries, since an action there may transfer.
        self.agents: dict[str, Agent] = {}
        for _, member in sorted(project.members.items()):
            for number, (owner, name) in enumerate(member.document.outline):
                if owner is not Owner.TEST and number not in member.copies:
                    self.agents.setdefault(name, Agent(self, name, [])).seats.append((member.document, number))

    @cached_property
    def links(self) -> dict[str, list[Link]]:
        """By caller."""
        found: dict[str, list[Link]] = {}
        for link in all_links(self.view):
            found.setdefault(link.caller, []).append(link)
        return found

    def files_of(self, *names: str) -> tuple[str, ...]:
        return tuple(file for name in names if name in self.agents for file in self.agents[name].files)


class Agent(NamedTuple):
    cast: Cast
    name: str
    # The document and the number of each unit. Equal seats mean the same text.
    seats: list[tuple[Document, int]]

    @property
    def units(self) -> list[Unit]:
        """Asking for them parses the files that the cache knows."""
        return [document.units[number] for document, number in self.seats]

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(document.path for document, _ in self.seats)

    @property
    def goal(self) -> str:
        section = self.units[0].section("GOAL")
        return " ".join(section.head.value.split()) if section else ""


class Pair(NamedTuple, Generic[T]):
    """At least one of the two is there."""

    old: T | None
    new: T | None

    @property
    def earliest(self) -> T:
        return next(item for item in (self.old, self.new) if item is not None)

    @property
    def latest(self) -> T:
        return next(item for item in (self.new, self.old) if item is not None)


def paired(
    old: Iterable[T], new: Iterable[T], keys: Sequence[Callable[[T], Hashable]], *, if_unique: bool = False
) -> list[Pair[T]]:
    """Everything, once. Each key in turn pairs what is still single, in order. A key of None pairs nothing."""
    pairs: list[Pair[T]] = []
    for key in keys:
        groups: dict[Hashable, tuple[list[T], list[T]]] = {}
        for side, items in enumerate((old, new)):
            for item in items:
                groups.setdefault(key(item), ([], []))[side].append(item)
        old, new = [], []
        for value, (olds, news) in groups.items():
            is_usable = value is not None and (not if_unique or len(olds) == len(news) == 1)
            matched = min(len(olds), len(news)) if is_usable else 0
            pairs += (Pair(olds[at], news[at]) for at in range(matched))
            old += olds[matched:]
            new += news[matched:]
    return [*pairs, *(Pair(item, None) for item in old), *(Pair(None, item) for item in new)]


def paired_agents(old: list[Cast], new: list[Cast]) -> list[Pair[Agent]]:
    """By name, wherever the file or the project has moved. Failing that, by a GOAL or a file that no other has."""
    homes = _homes(old, new)

    def home(agent: Agent) -> Cast:
        return homes.get(agent.cast, agent.cast)

    keys: list[Callable[[Agent], Hashable]] = [
        lambda agent: (home(agent), agent.name),
        lambda agent: agent.name,
        lambda agent: (home(agent), agent.goal) if agent.goal else None,
        lambda agent: agent.files[0],
    ]
    olds, news = ([agent for cast in side for agent in cast.agents.values()] for side in (old, new))
    return paired(olds, news, keys, if_unique=True)


def _homes(old: list[Cast], new: list[Cast]) -> dict[Cast, Cast]:
    """For an earlier project, the one at its root, or else the newcomer that has most of its agents."""
    pairs = paired(old, new, [lambda cast: cast.project.root])
    homes = {pair.old: pair.new for pair in pairs if pair.old and pair.new}
    newcomers = [pair.new for pair in pairs if pair.new and not pair.old]
    for gone in (pair.old for pair in pairs if pair.old and not pair.new):
        shared = {cast: len(cast.agents.keys() & gone.agents.keys()) for cast in newcomers}
        if any(shared.values()):
            homes[gone] = max(shared, key=shared.__getitem__)
            newcomers.remove(homes[gone])
    return homes
