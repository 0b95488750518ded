"""The variables that conditions read."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.entry import Entry, Occurrence, ancestry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.index.view import View, per_view
from abl_lsp.rules.expressions.conditions import syntax_code
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.schema.builtins import OPEN_ROOTS, PROFILE_VARIABLES
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.inputs import meant_input, senders
from abl_lsp.semantics.misspellings import misspellings
from abl_lsp.semantics.namespaces import namespace
from abl_lsp.semantics.reads import is_read, uses_of
from abl_lsp.semantics.scope import Origin, own_names, scope_of
from abl_lsp.spelling import nearby, nearest
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node

UNDEFINED_VARIABLE = Code(
    "UNDEFINED_CONDITION_VAR",
    WARNING,
    "A condition reads a variable that has no source in this agent.",
    """It is no field, memory, assignment or tool result here, and no caller passes or grants it. Names under the
    platform's roots, such as `session.` and `user.`, are never reported: read what the host application supplies as
    `session.name`, or declare it in MEMORY. Each name is reported once, where it is first read.""",
    """
      GATHER:
        city:
          prompt: "Which city?"
          required: false
      COMPLETE:
    -   - WHEN: citty IS SET
    +   - WHEN: city IS SET
    """,
)
UNAVAILABLE_VARIABLE = Code(
    "unavailable-variable",
    WARNING,
    "A condition reads something that is never there in its place.",
    """In a profile's WHEN the channel is `channel.name`: `channel` alone is an object, and `context.channel` is a
    session value of that name. A profile that reads a missing value is skipped. Elsewhere the channel is
    `session.channel`.""",
    """
      BEHAVIOR_PROFILE: spoken
      PRIORITY: 10
    - WHEN: channel == "voice"
    + WHEN: channel.name == "voice"
    """,
)

# Under these roots a profile reads the platform's facts, which hide any session value of the same name.
_FACT_ROOTS = ("channel", "caller", "interaction")
_CHANNEL_ELSEWHERE = ("channel.name", "system.channel")


@entry_rule(Tag.PROFILE_CONDITION)
def profile_facts_are_read_by_their_names(node: Node) -> Iterator[Finding]:
    for parsed in node.expressions:
        for path in parsed.free_paths():
            if meant := _meant_fact(path.text):
                message = f"In a profile's WHEN, {quote(path.text)} is not one of the platform's facts."
                place = parsed.place(path)
                yield UNAVAILABLE_VARIABLE.at(place, message + did_you_mean(meant), change_to(place, meant))


def _meant_fact(path: str) -> str | None:
    """The fact that a path just misses. Any other name may be a session value of the attaching agent."""
    if path in ("channel", "context.channel", "system.channel"):
        return "channel.name"
    fact = path.removeprefix("context.")
    root, _, member = fact.partition(".")
    if root not in _FACT_ROOTS or not member:
        return None
    if fact == "channel.capabilities" or any(name in PROFILE_VARIABLES for name in ancestry(fact)):
        return None if fact == path else fact
    members = [name.partition(".")[2] for name in PROFILE_VARIABLES if _root(name) == root]
    guess = nearest(member, members) if fact == path else None
    return guess and f"{root}.{guess}"


@entry_rule(Tag.EXPRESSION)
def channel_is_read_by_its_name(node: Node) -> Iterator[Finding]:
    for parsed in node.expressions:
        if not parsed.is_condition or "channel" not in parsed.source.text or node.tag is Tag.PROFILE_CONDITION:
            continue
        missing = ["session.interaction.current.channel"]
        if node.enclosing(Tag.ON_START):
            missing += _CHANNEL_ELSEWHERE
        for path in parsed.free_paths():
            if path.text in missing:
                message = f"{quote(path.text)} is never set here. Write 'session.channel'."
                yield UNAVAILABLE_VARIABLE.at(
                    parsed.place(path), message, change_to(parsed.place(path), "session.channel")
                )


@entry_rule(Tag.ROUTE_CONDITION)
def routes_read_no_count_of_intents(node: Node) -> Iterator[Finding]:
    if node.name != "WHEN":
        return
    for parsed in node.expressions:
        for path in parsed.free_paths():
            if path.text == "intent.intent_count":
                message = "A route cannot read 'intent.intent_count', only intent.category and intent.confidence."
                yield UNAVAILABLE_VARIABLE.at(parsed.place(path), message)


def _root(path: str) -> str:
    return path.partition(".")[0]


@digest
def _names_in_conditions(entry: Entry) -> Iterator[str]:
    return (use.name for use in entry.occurrences.get(Kind.VARIABLE, ()) if use.via == "condition" and not use.prefix)


@derived
def _read_in_conditions(unit: Unit) -> frozenset[str]:
    return frozenset(_names_in_conditions(unit))


@derived
def _first_reads(unit: Unit) -> list[Occurrence]:
    """Of each name that conditions read, and that the agent neither declares nor assigns."""
    own = own_names(unit) | OPEN_ROOTS
    foreign_names = _read_in_conditions(unit) - own
    paths = [path for path in foreign_names if _root(path) not in own]
    reads = [use for use in uses_of(unit, paths) if use.via == "condition" and not use.prefix]
    # The model may write whatever an EXIT_WHEN reads.
    settled = {_root(use.name) for use in reads if use.node.name == "EXIT_WHEN"}
    first: dict[str, Occurrence] = {}
    for use in reads:
        root = _root(use.name)
        if root not in first and root not in settled and root[0].isalpha() and _is_checked(use.node):
            first[root] = use
    return list(first.values())


def _is_checked(node: Node) -> bool:
    """Tools, guardrails and profiles give their conditions other names than the agent's."""
    return syntax_code(node) is not None and node.enclosing(Tag.TOOL, Tag.GUARDRAIL, Tag.PROFILE_CONDITION) is None


@project_rule()
def condition_variables_have_a_source(unit: Unit, view: View) -> Iterator[Finding]:
    return iter(undefined_in_conditions(view, unit))


@per_view
def undefined_in_conditions(view: View, unit: Unit) -> list[Finding]:
    return list(_undefined(view, unit)) if unit.owner is Owner.AGENT and _first_reads(unit) else []


def _undefined(view: View, unit: Unit) -> Iterator[Finding]:
    scope = scope_of(view, unit)
    slips = {found.written: found.meant for found in misspellings(view, unit)}
    # The finding is on the write that should have been its source.
    awaited = {found.meant for found in misspellings(view, unit) if not is_read(found.use)}
    answers = ((use, scope.lookup(_root(use.name))) for use in _first_reads(unit) if _root(use.name) not in awaited)
    for rank, (use, answer) in enumerate((use, answer) for use, answer in answers if answer.may_be_a_slip):
        root = _root(use.name)
        guess = slips.get(root) or (_meant(view, unit, root) if rank < MOST_GUESSES else None)
        if guess and senders(view, unit.name, guess) and meant_input(view, unit.name, guess) == root:
            # The finding is on the route that misspells it.
            continue
        if guess or answer.is_absent:
            place = use.place.part(0, len(root))
            advice = did_you_mean(guess) or " Gather it, set it or declare it in MEMORY; if it is text, quote it."
            message = f"Nothing in {unit.name or 'this agent'} gives {quote(root)} a value.{advice}"
            yield UNDEFINED_VARIABLE.at(place, message, change_to(place, guess))


def _meant(view: View, unit: Unit, root: str) -> str | None:
    """A granted path that ends in this name, or else the nearest of the agent's own."""
    scope = scope_of(view, unit)
    granted = sorted(variable.name for variable in scope.variables(Origin.GRANT) if variable.name.endswith(f".{root}"))
    if granted:
        return granted[0]
    return nearest(root, sorted(set(map(_root, nearby(root, namespace(scope.all_names).paths))) - OPEN_ROOTS))
