"""Locale keys against the catalogs."""

import pytest

from support.rules import fixed, marks, underlined

CODE = "unknown-locale-key"
CATALOGS = """\
# file: locales/de/_shared.json
{"WELCOME": "Willkommen", "loan": {"due": "Fällig"}}
# file: locales/fr/desk.json
{"loan.renewed": "Prolongé"}
"""
USES = [
    'ON_START:\n  RESPOND: "{{locale.KEY}}"\n',
    'ON_START:\n  RESPOND: "Hello. {{ locale.KEY | upper }}"\n',
    'ON_START:\n  RESPOND: "Hello"\n  MESSAGE_KEY: KEY\n',
    'GATHER:\n  card:\n    prompt: "Card?"\n    message_key: "KEY"\n',
    "TOOLS:\n  say(text: string) -> object\nON_START:\n  CALL: say\n    WITH:\n      text: locale.KEY\n",
]


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("key", ["WELCOME", "loan.due", "loan.renewed"])
def test_a_key_of_any_catalog_is_known_and_a_slip_in_it_is_not(use, key):
    right, wrong = (
        use.replace(".KEY", f".{name}").replace(": KEY", f": {name}").replace('"KEY', f'"{name}')
        for name in (key, key[:-1])
    )
    assert marks(right + CATALOGS, CODE) == []
    assert [mark for mark in marks(wrong + CATALOGS) if key[:-1] in mark] == [f"warning {CODE} {key[:-1]}"]
    assert fixed(wrong + CATALOGS, CODE) == right + CATALOGS


def test_a_profile_is_checked_too():
    profile = '# file: p.abl\nBEHAVIOR_PROFILE: brief\nINSTRUCTIONS: "Say {{locale.BYE}}"\n'
    assert underlined(profile + CATALOGS, CODE) == ["BYE"]


def test_a_message_key_may_name_one_of_the_agents_messages():
    source = 'MESSAGES:\n  greeting: "Hello"\nON_START:\n  RESPOND: "Hello"\n  MESSAGE_KEY: greeting\n'
    assert marks(source + CATALOGS, CODE) == []


def test_a_variable_called_locale_is_no_catalog():
    source = 'ON_START:\n  SET: locale = session.place\n  RESPOND: "{{locale.city}}"\n'
    assert marks(source + CATALOGS, CODE) == []


def test_without_catalogs_nothing_is_known():
    assert marks(USES[0]) == []


def test_a_broken_catalog_is_reported_in_place_of_its_keys():
    source = USES[0] + CATALOGS + '# file: locales/it/_shared.json\n{"KEY": "Ciao",}\n'
    assert marks(source) == ['warning malformed-catalog {"KEY": "Ciao",}']
