"""A project that is edited, and checked again only where the index says so, as in an editor."""

from abl_lsp.document.document import Document
from abl_lsp.rules.engine import check
from abl_lsp.text import Text
from support.projects import build


class LiveProject:
    def __init__(self, source):
        self.project = next(iter(_members(source).values())).project
        self.shown = {}
        self._publish()

    def change_to(self, source):
        """What is shown once the files have been changed into these, one file at a time."""
        wanted = _members(source)
        for identity in self.project.members.keys() - wanted.keys():
            self.project.remove(self.project.members[identity])
            del self.shown[identity]
            self._publish()
        self.project.set_surroundings(next(iter(wanted.values())).project.surroundings)
        for identity, model in wanted.items():
            member, content = self.project.members.get(identity), str(model.document.text)
            if member is None:
                self.project.add(identity, Document(identity, Text(content)), model.config)
            elif str(member.document.text) != content:
                member.document.update(Text(content))
                self.project.typed_in(member)
                self._show(member)
            self._publish()
        return self.shown

    def _publish(self):
        while self.project.stale:
            self._show(next(iter(self.project.stale)))

    def _show(self, member):
        findings, crashes = check(member)
        assert crashes == []
        self.project.stale.discard(member)
        self.shown[member.identity] = [
            (found.code.name, found.severity, found.place.span, found.message, _related(found)) for found in findings
        ]


def _members(source):
    return next(iter(build(source).values())).project.members


def _related(finding):
    return [(place.file.path, place.span, message) for place, message in finding.related]
