"""Codes, findings and fixes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from abl_lsp.config import Config
from abl_lsp.index.facts import Anchor
from abl_lsp.index.trees import Trees
from abl_lsp.syntax.source import Place
from abl_lsp.text import Edit


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"
    HINT = "hint"


ERROR, WARNING, INFO, HINT = Severity


class Fix(NamedTuple):
    title: str
    edits: Sequence[Edit]
    # There is only one reading of what was meant. Fix-all and `--fix` make it unasked, once it is proved.
    safe: bool = False
    preferred: bool = False
    # Its one edit changes a declared name, so an editor is offered the whole rename in its place.
    renames: bool = False


class Related(NamedTuple):
    place: Place
    message: str


class RelatedFact(NamedTuple):
    """A related location that a rule knows only through a fact. The engine makes it a `Related`."""

    anchor: Anchor[Any]
    message: str


# Called only when somebody asks for the fixes.
Fixes = Callable[[], Iterable[Fix]]


class FixesAcrossFiles(NamedTuple):
    """Fixes that follow anchors. The engine gives them the trees, so that the check itself never has those."""

    of: Callable[[Trees], Iterable[Fix]]


class Finding(NamedTuple):
    code: Code
    place: Place
    message: str
    severity: Severity
    fixes: Fixes | None = None
    related: Sequence[Related] = ()
    # Empty once `check` has returned the finding.
    related_facts: Sequence[RelatedFact] = ()
    fixes_across_files: FixesAcrossFiles | None = None

    @property
    def subject(self) -> str:
        """The underlined text, as far as the end of its first line."""
        chunk, row, column, end_row, end_column = self.place
        return chunk.lines[row][column : end_column if end_row == row else None]

    def resolved(self, trees: Trees) -> Finding:
        """With its anchors followed."""
        if not self.related_facts and not self.fixes_across_files:
            return self
        related = [*self.related, *(Related(trees.place(anchor), message) for anchor, message in self.related_facts)]
        fixes = partial(self.fixes_across_files.of, trees) if self.fixes_across_files else self.fixes
        return Finding(self.code, self.place, self.message, self.severity, fixes, related)

    def list_fixes(self) -> list[Fix]:
        return [fix for fix in self.fixes() if fix.edits] if self.fixes else []


class Code:
    """A diagnostic code with its documentation.

    `example` is a diff: after dedenting, each line starts with `- ` (wrong), `+ ` (right) or two spaces (both).
    A line `# file: PATH` starts another file. A first file with no header gets `AGENT: Desk` and a GOAL, and an agent
    `Billing` exists unless the example declares it. A test runs both sides.
    """

    def __init__(
        self,
        name: str,
        severity: Severity,
        summary: str,
        explanation: str,
        example: str,
        *,
        limit: int = 0,
        formerly: str = "",
        has_path: bool = False,
        is_off_by_default: bool = False,
    ) -> None:
        self.name = name
        self.severity = severity
        self.summary = summary
        self.explanation = explanation
        self.example = example
        # The most findings that one file gets under this code; 0 for any number.
        self.limit = limit
        # An earlier release reported the same under `formerly`. Settings, flags and ignore comments take either name.
        self.names: tuple[str, ...] = (name, formerly) if formerly else (name,)
        # Its related locations are, in order, the steps that lead to the finding.
        self.has_path = has_path
        # It is reported only where the settings give it a severity, or a flag names it.
        self.is_off_by_default = is_off_by_default

    @property
    def is_vendors(self) -> bool:
        return self.name.isupper()

    def level_in(self, config: Config) -> str | None:
        """The severity, or `off`, that replaces those of its findings. None if they keep their own."""
        return config.level_of(self.names) or ("off" if self.is_off_by_default else None)

    def at(
        self,
        place: Place,
        message: str,
        fixes: Fixes | FixesAcrossFiles | None = None,
        *,
        severity: Severity | None = None,
        related: Sequence[Related] = (),
        related_facts: Sequence[RelatedFact] = (),
    ) -> Finding:
        own, across = (None, fixes) if isinstance(fixes, FixesAcrossFiles) else (fixes, None)
        return Finding(self, place, message, severity or self.severity, own, related, related_facts, across)

    def __repr__(self) -> str:
        return self.name
