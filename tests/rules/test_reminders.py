from textwrap import indent

import pytest

from support.rules import fixed, marks

STATIC = "enabled: true\nmode: static\n"


def listening(lines):
    return f"CONVERSATION:\n  listening:\n    on_no_input:\n{indent(lines, ' ' * 6)}\n"


@pytest.mark.parametrize("messages", ["", "messages: []", "messages:"])
def test_fixed_reminders_need_a_message(messages):
    assert marks(listening(STATIC + messages)) == ["error invalid-reminder on_no_input"]


@pytest.mark.parametrize(
    "lines", ["enabled: false\nmode: static", "enabled: true\nmode: dynamic", "mode: static", STATIC + "messa"]
)
def test_no_message_is_due(lines):
    assert marks(listening(lines)) == []


def test_a_step_may_take_its_messages_from_the_agent():
    step = "FLOW:\n  ask:\n    REASONING: false\n    THEN: COMPLETE\n    VOICE:\n      ON_NO_INPUT:\n"
    assert marks(step + indent(STATIC, " " * 8)) == ["warning invalid-reminder ON_NO_INPUT"]


@pytest.mark.parametrize(
    "ssml",
    [
        "Hello?",
        "<speak>Hello?",
        "<speak>Q & A</speak>",
        "<p>Hello?</p>",
        "<speak><speak>Hello?</speak></speak>",
        "<speak>One</speak><speak>Two</speak>",
        "<?xml version='1.0'?><speak>Hello?</speak>",
        "<!DOCTYPE speak [<!ENTITY a 'b'>]><speak>&a;</speak>",
    ],
)
def test_ssml_is_one_speak_element(ssml):
    assert marks(listening(f'messages:\n  - ssml: "{ssml}"')) == ["error invalid-reminder ssml"]
    assert marks(listening(f'exhausted_ssml:\n  en: "{ssml}"')) == ["error invalid-reminder en"]


def test_ssml_whose_quote_is_open_is_not_judged():
    assert marks(listening('exhausted_ssml: "<speak>Hel'), "invalid-reminder") == []


def test_on_overlap_stands_in_for_barge_in():
    source = "CONVERSATION:\n  listening:\n    mode: background\n    on_overlap: talk_over\n"
    assert fixed(source, "CONVERSATION_BACKGROUND_DISALLOW_DEFAULT") == source.replace("talk_over", "stop_and_listen")
    assert marks(source + "    barge_in: allow\n") == []
