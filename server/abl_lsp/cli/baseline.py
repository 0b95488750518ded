"""Baselines in a run of `check`: which one applies, what it hid, what it no longer needs, and writing one."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from abl_lsp.baseline import Baseline, Record
from abl_lsp.cli.finder import shown
from abl_lsp.cli.selection import Selection
from abl_lsp.cli.terminal import UsageError, count
from abl_lsp.document.refusal import MAX_FILE_SIZE
from abl_lsp.index.extent import is_within
from abl_lsp.index.project import Member
from abl_lsp.rules.baselines import record_of, sift
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.findings import Code, Finding
from abl_lsp.rules.left_out import RETIRED
from abl_lsp.rules.settings import baseline_mistakes
from abl_lsp.rules.wording import quote
from abl_lsp.text import Text
from abl_lsp.workspace.filesystem import FileKind
from abl_lsp.workspace.filters import read_baseline
from abl_lsp.workspace.names import has_source_suffix

Checked = Iterable[tuple[Member, list[Finding]]]


class Ledger:
    """What one run did with its baselines. Each file has that of its settings, unless the call overrules them."""

    def __init__(self, selection: Selection, paths: Sequence[str], is_wanted: Callable[[Code], bool]) -> None:
        """`paths` are those that are searched for files: none for standard input."""
        self._selection = selection
        self._snapshot = selection.workspace.survey.snapshot
        self._tops = [self._snapshot.identity(os.path.abspath(path)) for path in paths]
        self._is_wanted = is_wanted
        self._is_overruled = False
        self._chosen: Baseline | None = None
        self._used: dict[Baseline, Counter[Record]] = defaultdict(Counter)
        self._members = {member.identity: member for member in selection.names}
        # Rules hold back in these, so a finding that is missing may not be gone.
        self._partly_read = {member.project for member, _ in selection.refused}

    def follow_settings(self) -> None:
        configs = self._selection.workspace.survey.filters.configs
        mistakes = (
            (path, mistake) for path, config in sorted(configs.items()) for mistake in baseline_mistakes(config)
        )
        if lines := [f"{shown(path)}:{mistake.line + 1}: {mistake.message}" for path, mistake in mistakes]:
            raise UsageError(*lines)
        self._used.update((config.baseline, Counter()) for config in configs.values() if config.baseline)

    def overrule(self, baseline: Baseline | None) -> None:
        self._is_overruled, self._chosen = True, baseline
        if baseline:
            self._used[baseline] = Counter()
        # For `--fix`, which asks the engine itself.
        for member in self._selection.names:
            member.config = member.config.with_baseline(baseline)

    def read(self, given: str, *, to_replace: bool = False) -> Baseline:
        path = os.path.abspath(given)
        if not given or self._snapshot.kind(path) is FileKind.FOLDER:
            raise UsageError(f"a baseline is a file, such as abl-baseline.json, and {quote(given)} is none")
        if to_replace and self._snapshot.status(path) is None:
            return Baseline(os.path.dirname(self._snapshot.identity(path)))
        baseline = read_baseline(self._snapshot, path)
        if baseline.flaw:
            advice = " It is left as it is: name another file, or delete it." if to_replace else ""
            raise UsageError(f"{given}: not usable as a baseline. {baseline.flaw}{advice}")
        return baseline

    def new_among(self, member: Member, findings: list[Finding]) -> list[Finding]:
        baseline = self._baseline_of(member)
        new, used = sift(baseline, self._snapshot.identity(member.identity), findings)
        if baseline:
            self._used[baseline] += used
        return new

    def remarks(self) -> list[str]:
        """Sentences for the report's end."""
        known = sum(used.total() for used in self._used.values())
        spare = sum(self._covered(baseline, baseline.records - used).total() for baseline, used in self._used.items())
        remarks = [f"The baseline hides {count(known, 'finding')}."] if known else []
        if spare:
            remarks.append(f"{_entries(spare)} of the baseline {'is' if spare == 1 else 'are'} no longer needed.")
        return remarks

    def write(self, given: str, old: Baseline, checked: Checked) -> list[str]:
        """Sentences that say what was done. Records of what was not checked are kept. The new baseline then applies."""
        found: Counter[Record] = Counter()
        for member, findings in checked:
            file = old.name_of(self._snapshot.identity(member.identity))
            found.update(filter(None, (record_of(file, finding) for finding in findings)))
        kept = old.records - self._covered(old, old.records) - found
        new = Baseline(old.folder, (found + kept).elements())
        self._save(given, new)
        self.overrule(new)
        remarks = [f"Recorded {count(found.total(), 'finding')} in {given}."]
        if dropped := (old.records - new.records).total():
            remarks.append(f"Dropped {_entries(dropped)} no longer needed.")
        if kept:
            remarks.append(f"Kept {_entries(kept.total())} for files or codes that were not checked.")
        return remarks

    def _save(self, given: str, baseline: Baseline) -> None:
        path = os.path.abspath(given)
        old = self._snapshot.contents(path)
        data = old.encode(Text(str(baseline).replace("\n", old.text.newline)))
        if len(data) > MAX_FILE_SIZE:
            raise UsageError(
                f"{given}: not written, since it would be larger than 5 MB. Switch the commonest codes off."
            )
        try:
            if self._snapshot.status(path) is None:
                Path(path).touch()
            self._selection.workspace.files.write(path, data)
        except OSError as error:
            raise UsageError(f"{given}: not written: {error.strerror}") from error

    def _baseline_of(self, member: Member) -> Baseline | None:
        return self._chosen if self._is_overruled else member.config.baseline

    def _covered(self, baseline: Baseline, records: Counter[Record]) -> Counter[Record]:
        """Those whose finding this run would have met, if it were still there."""
        return Counter({record: times for record, times in records.items() if self._covers(baseline, record)})

    def _covers(self, baseline: Baseline, record: Record) -> bool:
        path, code = baseline.path_of(record), CODES.get(record.code)
        if not (self._is_wanted(code) if code else record.code in RETIRED):
            return False
        if member := self._members.get(path):
            is_off = code is not None and code.level_in(member.config) == "off"
            return not is_off and not member.is_muted and member.project not in self._partly_read
        is_side_file = not has_source_suffix(path) and not self._selection.workspace.survey.filters.excluder_of(path)
        return any(is_within(path, top) for top in self._tops) and (is_side_file or self._snapshot.status(path) is None)


def _entries(number: int) -> str:
    return "1 entry" if number == 1 else f"{number:,} entries"
