"""Takes a route of a small project with given values, for tests of the run-time model."""

from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.runtime.literals import typed_value
from abl_lsp.runtime.returning import come_back
from abl_lsp.runtime.script import Ending, run
from abl_lsp.runtime.start import started
from abl_lsp.runtime.state import World
from abl_lsp.runtime.transfer import Passage
from abl_lsp.runtime.values import Held, Unknown, as_json
from abl_lsp.semantics.links import links_from
from support.projects import MAIN, build


class _Unknown:
    """Equal to any unknown value whose needs or reasons hold these words."""

    def __init__(self, words=""):
        self.words = words

    def __call__(self, words):
        return _Unknown(words)

    def __eq__(self, other):
        return isinstance(other, Unknown) and self.words in f"{other.needs} {other.reasons}"

    def __repr__(self):
        return f"UNKNOWN({self.words!r})"


UNKNOWN = _Unknown()


def passages(source, given=None, *, closed=True, **others):
    """Every route of Desk. The values are written as ABL literals."""
    member = build(source)[MAIN]
    values = {
        key: {name: Held(typed_value(written), "given") for name, written in (listed or {}).items()}
        for key, listed in {"given": given, **others}.items()
    }
    view, (unit,) = View(member), member.document.units
    worlds = ((World(view, Trees(member.project), is_closed=closed, **values), link) for link in links_from(view, unit))
    return [Passage(started(world, unit), link) for world, link in worlds]


def passage(source, given=None, **options):
    (only,) = passages(source, given, **options)
    return only


def there_and_back(source, given=None, step=None, **options):
    """The passage after its target has run and returned, and how the run ended."""
    taken = passage(source, given, **options)
    ran = run(taken.target, step)
    if ran.ending is not Ending.STOPPED:
        come_back(taken, ran)
    return taken, ran


def plain(data):
    return data if isinstance(data, Unknown) else as_json(data)


def reads(agent, path):
    return plain(agent.read(path).data)
