"""Locale keys against the project's catalogs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.semantics.locale_keys import key_uses, message_names, needs_a_catalog
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner

UNKNOWN_LOCALE_KEY = Code(
    "unknown-locale-key",
    WARNING,
    "No locale catalog has this key.",
    """`locale.KEY` and MESSAGE_KEY name an entry of a `locales/<locale>/*.json`. Without one a reply has a hole or
    stays untranslated, and a call that takes it as an argument is stopped. A key in any one catalog will do, and
    MESSAGE_KEY may also name one of the agent's MESSAGES. A project with no catalog is not checked.""",
    """
      ON_START:
    -   RESPOND: "{{locale.WELCOM}}"
    +   RESPOND: "{{locale.WELCOME}}"
      # file: locales/de/_shared.json
      {"WELCOME": "Willkommen"}
    """,
)


@project_rule(Owner.AGENT, Owner.PROFILE, Owner.TOOLS)
def locale_keys_exist(unit: Unit, view: View) -> Iterator[Finding]:
    known = view.surroundings.locale_keys
    if known is None:
        return
    uses = key_uses(unit)
    unknown = [use for key in sorted(set(uses) - known) for use in uses[key] if needs_a_catalog(unit, use)]
    for number, use in enumerate(unknown):
        own = message_names(unit) if use.replaces_text else frozenset()
        guess = _guess(use.key, known, own) if number < MOST_GUESSES else None
        message = f"No catalog in locales/ has the key {quote(use.key)}.{did_you_mean(guess)}"
        yield UNKNOWN_LOCALE_KEY.at(use.place, message, change_to(use.place, guess if _is_a_path(guess) else None))


@lru_cache(maxsize=4 * MOST_GUESSES)
def _guess(key: str, known: frozenset[str], own: frozenset[str]) -> str | None:
    """Remembered, since the rule runs at each keystroke and catalogs are large."""
    return nearest(key, sorted(known | own))


def _is_a_path(key: str | None) -> bool:
    """Any other key could not stand behind `locale.`, or without quotes."""
    return key is not None and all(part.isidentifier() for part in key.split("."))
