"""Makes each slip in turn, and decides whether it was reported."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from slips.checkers import Checker, CheckFailedError, Found
from slips.kinds import HINTED
from slips.sample import Sample
from slips.slip import Kind, Slip


class Trial(NamedTuple):
    kind: Kind
    # File, line and the slip.
    description: str
    is_reported: bool


def try_each(sample: Sample, slips: Iterable[Slip], checker: Checker) -> Iterator[Trial]:
    before = checker.findings()
    for slip in slips:
        text = sample.files[slip.path]
        line = _line_at(text, slip.changes[0].old.start) + 1
        description = f"{sample.folder.name}/{slip.path}:{line}: {slip.kind.value}: {slip.describe()}"
        checker.write(slip.path, slip.applied_to(text))
        try:
            after = checker.findings()
        except CheckFailedError as error:
            raise CheckFailedError(f"{description}: {error}") from error
        checker.write(slip.path, text)
        yield Trial(slip.kind, description, is_reported(slip, sample.files, before, after))


def is_reported(slip: Slip, files: Mapping[str, str], before: list[Found], after: list[Found]) -> bool:
    """Whether a finding that is new, and severe enough, starts on a line that the slip is about."""
    changed = {**files, slip.path: slip.applied_to(files[slip.path])}

    def line_now(path: str, offset: int) -> int:
        return _line_at(changed[path], slip.moved(path, offset))

    lines: set[tuple[str, int]] = set()
    for stretch in slip.about:
        first, last = line_now(stretch.path, stretch.start), line_now(stretch.path, stretch.end - 1)
        lines.update((stretch.path, line) for line in range(first, last + 1))
    growth = 0
    for old, new in slip.changes:
        first = _line_at(changed[slip.path], old.start + growth)
        growth += len(new) - len(old.text)
        # The line that moves up in place of a deleted one has nothing to do with it.
        if new or not old.text.endswith("\n"):
            lines.update((slip.path, first + below) for below in range(new.removesuffix("\n").count("\n") + 1))
    known = {(old.path, line_now(old.path, _start_of(files[old.path], old.line)), old.code) for old in before}
    return any(
        (found.path, found.line) in lines
        and (found.path, found.line, found.code) not in known
        and (found.severity in ("error", "warning") or slip.kind in HINTED)
        for found in after
    )


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset)


def _start_of(text: str, line: int) -> int:
    return sum(len(above) + 1 for above in text.split("\n")[:line])
