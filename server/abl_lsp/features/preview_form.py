"""A preview with values that are being typed: one that cannot be read is named and left out, and the rest count."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from abl_lsp.features.bookmarks import Located
from abl_lsp.features.preview import near_misses, routes_of
from abl_lsp.features.route_test_text import Addition, UnrecordableError, addition, home_of_tests, recorded
from abl_lsp.index.project import Member
from abl_lsp.index.trees import Trees
from abl_lsp.rules.wording import quote
from abl_lsp.runtime.literals import LiteralError, name_of, typed_value
from abl_lsp.runtime.transfer import Passage
from abl_lsp.runtime.values import Data
from abl_lsp.semantics.links import Link
from abl_lsp.semantics.units import sees_everything


class Typed(NamedTuple):
    # "given" or "stored".
    store: str
    name: str
    text: str


class Form(NamedTuple):
    given: dict[str, Data]
    stored: dict[str, Data]
    mistakes: dict[Typed, str]


def read_form(fields: Iterable[Typed]) -> Form:
    form = Form({}, {}, {})
    for field in fields:
        values = form.stored if field.store == "stored" else form.given
        try:
            name, value = name_of(field.name), typed_value(field.text)
        except LiteralError as error:
            form.mistakes[field] = str(error)
            continue
        if name in values:
            form.mistakes[field] = f"{quote(name)} already has a value above."
        else:
            values[name] = value
    return form


def link_of(member: Member, located: Located) -> Link | None:
    """None for a route that is no part of the project, as in an unlisted copy of an agent."""
    trees = Trees(member.project)
    links = routes_of(member, located.caller)
    return next((link for link in links if trees.source(link.anchor).node is located.transfer.node), None)


def as_test(member: Member, link: Link, form: Form, name: str) -> Addition:
    """The edit that saves the preview as a test that passes. Raises `UnrecordableError` if there is none."""
    if form.mistakes:
        raise UnrecordableError(" ".join(form.mistakes.values()))
    if not os.path.isabs(member.document.path):
        raise UnrecordableError("Save the agent's file first.")
    return addition(home_of_tests(member, link), [recorded(member, link, form.given, form.stored, name)])


def warnings(passage: Passage) -> Iterator[str]:
    yield from near_misses(passage)
    if not sees_everything(passage.caller.world.view):
        yield "This preview may be incomplete: not every file of the project could be read."
