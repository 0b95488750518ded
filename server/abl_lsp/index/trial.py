"""A project that holds other texts for a while."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from abl_lsp.index.project import Member, Project
from abl_lsp.index.surroundings import Surroundings
from abl_lsp.text import Text


@contextmanager
def trial(
    project: Project, texts: Mapping[Member, Text], surroundings: Surroundings | None = None
) -> Iterator[list[Member]]:
    """Gives the members whose findings may differ while these texts are in place. It leaves no trace."""
    stale, project.stale = project.stale, set()
    looked_up, own_surroundings = {}, project.surroundings
    try:
        with ExitStack() as stack:
            project.set_surroundings(surroundings or own_surroundings)
            changes_facts = project.surroundings != own_surroundings
            for member, text in texts.items():
                facts = dict(member.facts)
                stack.enter_context(member.document.trying(text))
                project.changed(member)
                changes_facts |= member.facts != facts
            affected = project.stale | project.unchecked if changes_facts else set(texts)
            looked_up = {member: member.looked_up for member in affected}
            yield sorted(affected, key=lambda member: member.identity)
    finally:
        project.set_surroundings(own_surroundings)
        for member, lookups in looked_up.items():
            project.record_lookups(member, lookups)
        for member in texts:
            project.changed(member)
        project.unchecked.update(looked_up)
        project.stale = stale
