"""An agent at one moment: what it holds, what it was granted, and what it reads where it holds nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED, ancestry
from abl_lsp.document.unit import Unit
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.runtime.budget import Budget, LimitError
from abl_lsp.runtime.evaluator import UNREADABLE, Evaluator
from abl_lsp.runtime.templates import Locals
from abl_lsp.runtime.values import ABSENT, Data, Held, Truth, Unknown, because, wanted
from abl_lsp.runtime.variables import Variables
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.grants import Gift
from abl_lsp.semantics.memory import Declaration, declaration_of
from abl_lsp.semantics.recall import recalled_at_start
from abl_lsp.semantics.terms import variable_name
from abl_lsp.syntax.expressions import Parsed
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

# The origin of a value from a test's ANSWERS.
ANSWERED = "answered"
READ_ONLY = "granted_memory_read_only"
_NOT_RECALLED = "no page says whether a stored path can be read without a recall"


class World:
    """What the author gives, for one preview or test. Keys are paths with no prefix but `granted_memory.`."""

    def __init__(
        self,
        view: View,
        trees: Trees,
        *,
        is_closed: bool,
        given: Mapping[str, Held] | None = None,
        stored: Mapping[str, Held] | None = None,
        answers: Mapping[str, Held] | None = None,
        tools: Mapping[str, Held] | None = None,
    ) -> None:
        self.view = view
        self.trees = trees
        # What is not given is absent. Otherwise it is unknown, if anything could have set it.
        self.is_closed = is_closed
        self.given = given or {}
        self.answers = answers or {}
        # By tool. No value means that the call fails.
        self.tools = tools or {}
        self.budget = Budget()
        self.store = Variables()
        for path, held in (stored or {}).items():
            self.store.put(path, held)

    def stored(self, declared: Declaration | None, path: str) -> Held:
        """What the user and project store has. An earlier conversation may have filled it."""
        may_be_kept = not self.is_closed and declared is not None and declared.scope in ("user", "project")
        missing = Held(wanted(path, "stored")) if may_be_kept else ABSENT
        return self.store.get(path, lambda _: missing) or missing


class Verdict(NamedTuple):
    """Of a condition."""

    holds: Truth
    # The variables that decided it, by their paths as written.
    reads: dict[str, Held]

    @property
    def assumed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(reason for held in self.reads.values() for reason in held.assumed))


class Refusal(NamedTuple):
    """A write through a `read` grant."""

    # Without `granted_memory.`.
    path: str
    place: Place | None


class Agent:
    """`unit` is None for a target that is remote or that the project does not describe."""

    def __init__(self, world: World, unit: Unit | None, outside: Callable[[str], Held]) -> None:
        self.world = world
        self.unit = unit
        self._outside = outside
        self.values = Variables()
        self.gifts: dict[str, Gift] = {}
        self.refusals: list[Refusal] = []
        # The paths that it has written, in order.
        self.written: dict[str, None] = {}
        # Why it is unknown whether the writes from now on happen. Empty if they do.
        self.doubt = ""

    def declaration(self, path: str) -> Declaration | None:
        return declaration_of(self.unit, path) if self.unit else None

    def current(self, path: str) -> Held:
        """Its own value, without the store and the defaults."""
        return self.values.get(path, self._outside) or ABSENT

    def read(self, written: str) -> Held:
        """As an expression reads a path."""
        path = variable_name(written)
        held, declared = self.current(path), self.declaration(path)
        if held.data is not None or declared is None or not declared.is_persistent or self.unit is None:
            return held
        stored = self.world.stored(declared, path)
        if stored.data is None:
            return self.default(declared, path) or held
        is_loaded = not recalled_at_start(self.unit).isdisjoint(ancestry(path))
        if is_loaded:
            return stored
        return Held(wanted(path)) if isinstance(stored.data, Unknown) else stored.doubted(_NOT_RECALLED)

    def default(self, declared: Declaration, path: str) -> Held | None:
        node = declared.node.child("DEFAULT_VALUE")
        if node is None:
            return None
        default = Variables()
        default.put(declared.path, constant(self.world, node, "the default"))
        return default.get(path)

    def write(self, written: str, held: Held) -> None:
        """As SET does. A write through a grant is allowed, refused or unknown, by that grant."""
        path, bracket, _ = variable_name(written).partition("[")
        held = held.doubted(self.doubt).doubted("no page says how SET writes into a list" if bracket else "")
        if path.startswith(GRANTED):
            name = path.removeprefix(GRANTED)
            gift = self._gift(path)
            if gift is not None and gift.is_writable is False:
                self.refusals.append(Refusal(name, held.place))
                self.doubt = "no page says whether a step goes on after a refused write"
                return
            held = held.doubted(_write_doubt(gift, held))
        elif (declared := self.declaration(path)) and declared.access == "read":
            held = held.doubted("no page says what a write to an `ACCESS: read` path does")
        self.values.put(path, held)
        self.written[path] = None

    def blur(self, paths: Iterable[str], unknown: Unknown, place: Place | None = None) -> None:
        """Notes that these paths may or may not have been written."""
        for path in paths:
            gift = self._gift(path)
            if gift is None or gift.is_writable is not False:
                self.values.put(path, Held(replace(unknown, shown=f"<{path}>", known_parts=None), place=place))
                self.written[path] = None

    def _gift(self, path: str) -> Gift | None:
        granted = (name.removeprefix(GRANTED) for name in ancestry(path) if name.startswith(GRANTED))
        return next((self.gifts[name] for name in granted if name in self.gifts), None)

    def evaluate(self, node: Node, origin: str, names: Locals | None = None) -> Held:
        """The value that a line gives: an expression, a block of text, or members on the lines below."""
        return computed(self.read, self.world, node.value_place, origin, lambda by: value_of(by, node, names or {}))

    def fill(self, node: Node, origin: str) -> Held:
        """The text of a line that is a template."""
        text = Parsed(node.source, None)
        return computed(self.read, self.world, node.value_place, origin, lambda by: by.text(text, {}, node.block))

    def test(self, parsed: Parsed, names: Locals | None = None) -> Verdict:
        """Whether a condition holds. One that fails at run time, as by dividing by zero, does not."""
        evaluator = Evaluator(self.read, self.world.budget)
        try:
            holds = evaluator.condition(parsed, names or {})
        except LimitError as error:
            holds = because(str(error))
        return Verdict(False if isinstance(holds, Unknown) and holds.is_failure else holds, evaluator.reads)

    def check(self, condition: Node | None, names: Locals | None = None) -> Verdict:
        """As `test`, of a condition's line. With no line, it holds."""
        if condition is None:
            return Verdict(True, {})
        if len(condition.expressions) != 1 or is_half_typed(condition):
            return Verdict(UNREADABLE, {})
        return self.test(condition.expressions[0], names)


def _write_doubt(gift: Gift | None, held: Held) -> str:
    if gift is None:
        return "no page says what a write to a path that was not granted does"
    if gift.is_writable is None:
        return "the grant's access is written in two different ways"
    return "no page says what clearing a granted path does" if held.data is None else ""


def value_of(evaluator: Evaluator, node: Node, names: Locals) -> Data:
    if node.block:
        return evaluator.text(Parsed(node.source, None), names, node.block)
    if node.expressions:
        return evaluator.value(node.expressions[-1], names)
    if node.items:
        return [value_of(evaluator, item, names) for item in node.items]
    if node.children and all(child.key for child in node.children):
        return {child.key: value_of(evaluator, child, names) for child in node.children}
    return UNREADABLE


def computed(
    read: Callable[[str], Held], world: World, place: Place, origin: str, work: Callable[[Evaluator], Data]
) -> Held:
    """The result of one evaluation, which rests on all that its inputs rest on."""
    evaluator = Evaluator(read, world.budget)
    try:
        data = work(evaluator)
    except LimitError as error:
        data = because(str(error))
    if isinstance(data, Unknown) and data.is_failure:
        return Held(None, "its formula cannot be evaluated", place)
    return Held(data, origin, place).assuming(*(reason for held in evaluator.reads.values() for reason in held.assumed))


def constant(world: World, node: Node, origin: str) -> Held:
    """An INITIAL or a default, in which a bare word is text."""
    return computed(Held, world, node.value_place, origin, lambda by: value_of(by, node, {}))
