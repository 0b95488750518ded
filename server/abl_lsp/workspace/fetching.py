"""Fills a mirror with all that a workspace will look at, before it looks, and keeps it current.

Which files count is not worked out a second time: a scout goes the workspace's own way, and what it misses is fetched.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator

from abl_lsp.index.project import Project
from abl_lsp.text import Text
from abl_lsp.workspace.companions import is_companion
from abl_lsp.workspace.contents import read
from abl_lsp.workspace.mirror import Answer, Ask, Mirror, Question
from abl_lsp.workspace.names import is_source_name
from abl_lsp.workspace.workspace import Workspace

# Gives an answer to each question, in their order.
Inquiry = Callable[[list[Question]], Awaitable[list[Answer]]]


class _Scout(Workspace):
    """It looks where a workspace does, and parses no ABL."""

    def load(self, project: Project, path: str, folder_error: OSError | None = None) -> bool:
        if folder_error is None:
            read(self.files, path)
        self._config_of(path)
        return False

    async def look_around(self, buffers: Iterable[str]) -> None:
        for path in buffers:
            read(self.files, path)
            if not is_companion(path):
                self.open(path, Text())
        for steps, _ in enumerate(self.sync()):
            # Keystrokes are answered meanwhile.
            if steps % 50 == 49:
                await asyncio.sleep(0)
        for project in self.projects.values():
            self.companions(project)


class Fetcher:
    """The mirror changes in one step, so the workspace never sees half of a project."""

    def __init__(self, inquire: Inquiry, on_want: Callable[[], None]) -> None:
        self.mirror = Mirror({}, on_want)
        # The paths that the workspace has, or is about to be given.
        self.folders: list[str] = []
        self.buffers: set[str] = set()
        self._inquire = inquire
        self._turn = asyncio.Lock()
        self._scouted: tuple[list[str], set[str]] = [], set()

    def has_read(self, path: str) -> bool:
        return isinstance(self.mirror.answers.get(Question(Ask.CONTENTS, path)), bytes)

    async def update(self, paths: Collection[str] | None) -> set[str]:
        """Looks again at these files or folders, or at all. Returns the paths of which the workspace must be told."""
        async with self._turn:
            known, missed = self.mirror.answers, set(self.mirror.wanted)
            draft = Mirror(known)
            answers = await (self._ask_all_again() if paths is None else self._fetch(draft.questions_about(paths)))
            changed = {asked: answer for asked, answer in answers.items() if answer != known[asked]}
            news = {path for asked, answer in changed.items() for path in _differences(asked, known[asked], answer)}
            may_lead_on = not all(_is_only_text(asked, known[asked], answer) for asked, answer in changed.items())

            changed |= await self._fetch(missed)
            draft.learn(changed)
            if may_lead_on or missed or self._has_new_places():
                changed |= await self._complete(draft)
            self.mirror.learn(changed)
            return news | {asked.path for asked in missed}

    async def _ask_all_again(self) -> dict[Question, Answer]:
        """A file that was read is read again only if its status has changed."""
        known = self.mirror.answers
        answers = await self._fetch(asked for asked, answer in known.items() if not isinstance(answer, bytes))
        touched = {Question(Ask.CONTENTS, asked.path) for asked, answer in answers.items() if answer != known[asked]}
        return answers | await self._fetch(touched & (known.keys() - answers.keys()))

    def _has_new_places(self) -> bool:
        folders, buffers = self._scouted
        return self.folders != folders or not all(map(self.has_read, self.buffers - buffers))

    async def _complete(self, draft: Mirror) -> dict[Question, Answer]:
        """The further answers that the draft needed. Each round gets one level of folders deeper."""
        folders, buffers = self._scouted = list(self.folders), set(self.buffers)
        further: dict[Question, Answer] = {}
        while True:
            await _Scout(draft, folders).look_around(buffers)
            if not draft.wanted:
                return further
            answers = await self._fetch(draft.wanted)
            draft.learn(answers)
            further |= answers

    async def _fetch(self, questions: Iterable[Question]) -> dict[Question, Answer]:
        listed = list(questions)
        return dict(zip(listed, await self._inquire(listed), strict=True)) if listed else {}


def _is_only_text(question: Question, old: Answer, new: Answer) -> bool:
    """An ABL file has changed and is still there, which cannot make another file count."""
    return question.ask is not Ask.ENTRIES and type(old) is type(new) and is_source_name(question.path)


def _differences(question: Question, old: Answer, new: Answer) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        yield from (os.path.join(question.path, name) for name, _ in old.items() ^ new.items())
    else:
        yield question.path
