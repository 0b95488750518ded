"""The agents, routes, steps, tools and variables that a route test names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from abl_lsp.document.entry import ancestry, split_prefix, with_parents
from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules.findings import ERROR, Code, Finding
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.certainty import Presence
from abl_lsp.semantics.links import links_to
from abl_lsp.semantics.route_test_names import Standing, strangers, testable
from abl_lsp.semantics.route_tests import Pair, RouteTest, links_between, route_test, targets_of
from abl_lsp.semantics.scope import scope_of_agent
from abl_lsp.semantics.units import agents, is_missing, known_agent, sees_everything
from abl_lsp.spelling import meant_by, nearest
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place

UNKNOWN_TEST_ROUTE = Code(
    "unknown-test-route",
    ERROR,
    "A route test names an agent that the project lacks, or a pair with no route.",
    "ROUTE names the caller and then the target. A handoff, a delegation and a remote route all count.",
    """
      HANDOFF:
        - TO: Billing
          WHEN: input contains "bill"
      # file: tests/desk.abltest
      TEST: a bill goes to Billing
    - ROUTE: Desk -> Biling
    + ROUTE: Desk -> Billing
    """,
)
UNKNOWN_TEST_NAME = Code(
    "unknown-test-name",
    ERROR,
    "A route test names a variable, field, granted path, step or tool that its agents lack.",
    """Whatever a test does not give has no value, so a misspelt name would pass `IS NOT SET` for ever. A condition may
    read what the test gives, and what the caller, the target or the platform names. `abl-lsp test` reports such a test
    as an error even if this code is switched off.""",
    """
      MEMORY:
        session:
          - invoice
      HANDOFF:
        - TO: Billing
          WHEN: invoice IS SET
          PASS: [invoice]
      # file: tests/desk.abltest
      TEST: no invoice, none passed
      ROUTE: Desk -> Billing
    - EXPECT: invioce IS NOT SET
    + EXPECT: invoice IS NOT SET
    """,
)


@project_rule(Owner.TEST)
def tests_name_what_exists(unit: Unit, view: View) -> Iterator[Finding]:
    test = route_test(unit)
    pair = test.pair
    if pair is None:
        return
    if not links_between(view, pair):
        yield from _no_route(view, test, pair)
        return
    yield from _unknown_step(view, test, pair)
    yield from _unknown_tools(view, test, pair)
    yield from _ungranted_paths(view, test, pair)
    yield from _misspelt_intents(view, test, pair)
    for stranger in strangers(view, unit, pair):
        if stranger.standing is Standing.WRONG:
            name = quote(stranger.written)
            if stranger.key == "ANSWERS":
                message = f"{name} is not a field or variable of {quote(pair.target)}."
            else:
                message = f"Neither {quote(pair.caller)} nor {quote(pair.target)} has {name}."
            yield _unknown(UNKNOWN_TEST_NAME, stranger.place, message, stranger.guess)


def _unknown(code: Code, place: Place, message: str, guess: str | None) -> Finding:
    return code.at(place, message + did_you_mean(guess), change_to(place, guess))


def _not_among(code: Code, place: Place, name: str, complaint: str, choices: Iterable[str]) -> Finding:
    """With the choice that was meant, or else with all of them."""
    listed = sorted(choices)
    guess = nearest(name, listed)
    advice = f" Use {series(listed)}." if listed and not guess else ""
    return _unknown(code, place, complaint + advice, guess)


def _no_route(view: View, test: RouteTest, pair: Pair) -> Iterator[Finding]:
    caller, target = test.agents
    if is_missing(view, pair.caller):
        complaint = f"{quote(pair.caller)} is not an agent of this project."
        yield _not_among(UNKNOWN_TEST_ROUTE, caller.place, pair.caller, complaint, view.keys(agents))
    elif known_agent(view, pair.caller) and sees_everything(view):
        if is_missing(view, pair.target) and not view.has(links_to, pair.target):
            complaint = f"{quote(pair.target)} is not an agent of this project."
        else:
            complaint = f"{quote(pair.caller)} has no route to {quote(pair.target)}."
        yield _not_among(UNKNOWN_TEST_ROUTE, target.place, pair.target, complaint, targets_of(view, pair.caller))


def _unknown_step(view: View, test: RouteTest, pair: Pair) -> Iterator[Finding]:
    run = test.run
    if run is None or not run.value:
        return
    if all(link.is_remote for link in links_between(view, pair)):
        yield UNKNOWN_TEST_NAME.at(run.value_place, f"{quote(pair.target)} is remote, so it has no steps to run.")
    elif known_agent(view, pair.target):
        steps = view.lookup(testable, pair.target)[0].steps
        if steps is not None and run.value not in steps:
            complaint = f"{quote(run.value)} is not a step of {quote(pair.target)}."
            yield _not_among(UNKNOWN_TEST_NAME, run.value_place, run.value, complaint, steps)


def _unknown_tools(view: View, test: RouteTest, pair: Pair) -> Iterator[Finding]:
    """The caller's count too, since its ON_START may call one."""
    if not test.tools:
        return
    boxes = [scope.own.toolbox for agent in pair if (scope := scope_of_agent(view, agent))]
    for name, place, *_ in test.tools:
        if boxes and all(name not in box.mentioned and box.presence(view, name) is Presence.ABSENT for box in boxes):
            complaint = f"{quote(name)} is not a tool of {quote(pair.caller)} or {quote(pair.target)}."
            choices = {tool for box in boxes for tool in (*box.names(view), *box.mentioned)}
            yield _not_among(UNKNOWN_TEST_NAME, place, name, complaint, choices)


def _misspelt_intents(view: View, test: RouteTest, pair: Pair) -> Iterator[Finding]:
    """Any other intent is fine: a test may show that the route is closed to it."""
    for use in test.unit.occurrences(Kind.INTENT):
        intents = {intent for agent in pair for found in view.lookup(testable, agent) for intent in found.intents}
        if use.name not in intents and (guess := meant_by(use.name, intents)):
            message = f"{quote(use.name)} is not an intent of {quote(pair.caller)}."
            yield _unknown(UNKNOWN_TEST_NAME, use.place, message, guess)


def _ungranted_paths(view: View, test: RouteTest, pair: Pair) -> Iterator[Finding]:
    links = links_between(view, pair)
    if not test.refused or any(link.is_unsure for link in links):
        return
    granted = {grant.path for link in links for grant in link.grants}
    for item in test.refused:
        prefix, path = split_prefix(item.value)
        if granted.isdisjoint(ancestry(path)) and path not in with_parents(granted):
            complaint = f"{quote(pair.caller)} does not grant {quote(path)} to {quote(pair.target)}."
            yield _not_among(UNKNOWN_TEST_NAME, item.value_place.part(len(prefix), len(path)), path, complaint, granted)
