"""`abl-lsp preview`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from abl_lsp.cli.finder import shown
from abl_lsp.cli.subject import Subject, subject_of
from abl_lsp.cli.terminal import UsageError, complain, inert
from abl_lsp.document.unit import Unit
from abl_lsp.features.preview import CAVEAT, kind_of, near_misses, preview, routes_of, rows
from abl_lsp.features.preview_json import preview_json
from abl_lsp.index.project import Member
from abl_lsp.rules.wording import did_you_mean, quote
from abl_lsp.runtime.literals import LiteralError, name_of, typed_value
from abl_lsp.runtime.transfer import Passage
from abl_lsp.runtime.values import Data
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.routes import aliases
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner

_LABEL_WIDTH = 16


def preview_command(options: Namespace) -> int:
    given, stored = _values("--given", options.given), _values("--stored", options.stored)
    subject = subject_of(options)
    passages = [
        preview(member, unit, link, given, stored)
        for member, unit, link in _routes(_callers(subject, options.caller), options.target)
    ]
    for message in dict.fromkeys(message for passage in passages for message in near_misses(passage)):
        complain(message)
    if options.format == "json":
        print(json.dumps([preview_json(passage, shown) for passage in passages], indent=2))
    else:
        print(*("\n".join(map(inert, _lines(passage))) for passage in passages), sep="\n\n", end="\n\n")
        print(*subject.warnings, CAVEAT, sep="\n")
    return 0


def _values(option: str, assignments: Sequence[str]) -> dict[str, Data]:
    found = {}
    for assignment in assignments:
        name, sign, value = assignment.partition("=")
        if not sign:
            raise UsageError(f"{option} {assignment}: write NAME=VALUE, or {name}=null for no value")
        try:
            path, data = name_of(name), typed_value(value)
        except LiteralError as error:
            raise UsageError(f"{option} {name}: {error}") from None
        if path in found:
            raise UsageError(f"{option} {name}: it is given twice")
        found[path] = data
    return found


def _callers(subject: Subject, name: str) -> list[tuple[Member, Unit]]:
    """The agents of this name in the files asked about, or else in the rest of their projects."""
    asked_about = [member for members in subject.members.values() for member in members]
    further = [member for project in subject.members for _, member in sorted(project.members.items())]
    for members in (asked_about, further):
        found = [(member, number) for member in members for number, own in _agents(member) if own == name]
        if found:
            return [(member, member.document.units[number]) for member, number in found]
    names = sorted({own for member in further for _, own in _agents(member)})
    choices = f"The agents are: {', '.join(names)}" if names else "There are no agents."
    raise UsageError(f"{quote(name)} is not an agent.{did_you_mean(nearest(name, names))}", choices)


def _agents(member: Member) -> list[tuple[int, str]]:
    """The number and the name of each of its agents, but for the copies."""
    return [
        (number, name)
        for number, (owner, name) in enumerate(member.document.outline)
        if owner is Owner.AGENT and name and number not in member.copies
    ]


def _routes(callers: list[tuple[Member, Unit]], target: str) -> list[tuple[Member, Unit, Link]]:
    links = [(member, unit, link) for member, unit in callers for link in routes_of(member, unit)]
    if found := [
        (member, unit, link) for member, unit, link in links if link.target == aliases(unit).get(target, target)
    ]:
        return found
    (home, caller), *_ = callers
    if home.document.refusal:
        raise UsageError(f"The routes of {caller.name} cannot be read. {home.document.refusal.message}")
    targets = sorted({link.target for _, _, link in links})
    choices = f"It leads to: {', '.join(targets)}" if targets else "It has no routes."
    raise UsageError(f"{caller.name} has no route to {quote(target)}.{did_you_mean(nearest(target, targets))}", choices)


def _lines(passage: Passage) -> Iterator[str]:
    link, place = passage.crossing.link, passage.transfer.place
    yield f"{link.caller} -> {link.target} ({kind_of(passage)}, {shown(place.file.path)}:{place.span.line + 1})"
    for label, labelled in groupby(rows(passage), attrgetter("label")):
        for position, row in enumerate(labelled):
            if row.is_listed and position == 0:
                yield label
            lead = "  " if row.is_listed else (label if position == 0 else "").ljust(_LABEL_WIDTH)
            mark = "(assumed)" if row.is_assumed and label != "Assumed" else ""
            yield lead + "  ".join(filter(None, (row.text, row.note, mark)))
