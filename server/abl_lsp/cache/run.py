"""The cache as one run of a command uses it."""

from __future__ import annotations

from abl_lsp.cache.checker import Checker
from abl_lsp.cache.edition import edition
from abl_lsp.cache.plain import digest
from abl_lsp.cache.shelf import Shelf
from abl_lsp.cache.store import Store, user_folder
from abl_lsp.document.document import Document
from abl_lsp.index.project import Member, Project
from abl_lsp.rules.engine import Report, check_fully
from abl_lsp.text import Text


class Cache:
    def __init__(self, store: Store | None = None) -> None:
        """Without a store, it holds nothing."""
        self._store = store
        self._shelves: dict[Project, Shelf] = {}
        self._checkers: dict[Project, Checker] = {}

    @classmethod
    def of_user(cls) -> Cache:
        try:
            edition()
        except OSError:
            return cls()
        folder = user_folder()
        return cls(Store(folder) if folder else None)

    def document(self, project: Project, path: str, text: Text) -> Document | None:
        """For `Workspace.recall`: a document that need not be parsed, if the cache knows this text."""
        shelf = self._shelf(project)
        return shelf.document(path, text) if shelf else None

    def check(self, member: Member) -> Report:
        """As `check_fully`. After an edit, call `forget_checks` first."""
        if (shelf := self._shelf(member.project)) is None:
            return check_fully(member)
        if member.project not in self._checkers:
            self._checkers[member.project] = Checker(shelf)
        return self._checkers[member.project].check(member)

    def forget_checks(self) -> None:
        self._checkers.clear()

    def turn_off(self) -> None:
        """Nothing of this run is stored."""
        self._store = None

    def save(self) -> None:
        """Stores what is new, unless reading some file crashed."""
        if self._store is None or any(each.crashes for project in self._shelves for each in project.members.values()):
            return
        for checker in self._checkers.values():
            checker.shelve()
        news = {_key(project): contents for project, shelf in self._shelves.items() if (contents := shelf.contents())}
        for key, contents in news.items():
            self._store.write(key, contents)
        if news:
            self._store.trim()

    def _shelf(self, project: Project) -> Shelf | None:
        if self._store is None or not project.root:
            return None
        if project not in self._shelves:
            self._shelves[project] = Shelf(project, self._store.read(_key(project)))
        return self._shelves[project]


def _key(project: Project) -> str:
    return digest(edition(), project.root)
