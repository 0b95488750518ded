"""ON_START, HOOKS, the language actions, ON_ERROR and MESSAGES."""

from textwrap import indent

import pytest

from support.rules import fixed, marks, underlined

TOOLS = 'TOOLS:\n  load() -> {name: string}\n    description: "Load the profile"\n'
ROUTE = 'HANDOFF:\n  - TO: Billing\n    WHEN: session.page == "bills"\n'
GUARD = 'WHEN: session.page == "bills"'


def below(*heads_and_body):
    *heads, body = heads_and_body
    for head in reversed(heads):
        body = f"{head}\n{indent(body, '  ')}"
    return body + "\n"


def start(body):
    return below("ON_START:", body)


def branch(body):
    return below("ON_START:", "BRANCHES:", "- ELSE:", body)


def hook(body, name="before_turn"):
    return below("HOOKS:", f"{name}:", body)


def problems(source):
    return [mark for mark in marks(source) if mark.startswith(("error", "warning"))]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (start("SET:\n  a = 1\n  b ="), ["error E393 b"]),
        (start("SET:\n  - a"), ["error E393 a"]),
        (start('- SET: a = 1\n- RESPOND: "Hi"'), []),
        (start("- CALL: load\n  AS: who"), []),
        (start("CALL: load\nAS: who"), ["error E203 AS"]),
        (start("DO:\n  - DELEGATE: Billing"), ["warning ignored-key DELEGATE"]),
        (branch("CALL: load\nAS: who"), ["error E380 CALL"]),
        (branch("DO:\n  - CALL: load"), ["warning W381 CALL"]),
        (branch("DO:\n  - CALL: load\n    AS: who\n  - CALL: load AS again"), []),
        (branch("DO:\n  - HANDOFF: Billing\n  - HANDOFF: Billing") + ROUTE, ["warning W381 HANDOFF"]),
        (start("DO:\n  - HANDOFF: Billing\n  - HANDOFF: Billing") + ROUTE, ["warning W388 HANDOFF"]),
        (hook(f'CALL: load\n{GUARD}\n  RESPOND: "Hi"'), []),
        (hook(f"CALL: load\n{GUARD}"), ["warning W496 WHEN"]),
        (
            hook(f'{GUARD}\n  RESPOND: "Hi"', "on_caller_hold_limit"),
            ["error CALLER_HOLD_HOOK_RESPOND_UNSUPPORTED RESPOND"],
        ),
        (hook(f"{GUARD}\n  RESPOND: |\n    Hi\n  VOICE:\n    BARGE_IN: allow"), []),
        (hook(f"{GUARD}\n  RESPOND: |\n    Hi\n    VOICE:\n      BARGE_IN: allow"), ["warning misread-value VOICE"]),
        (hook(f"{GUARD}\n  VOICE:\n    BARGE_IN: allow"), ["warning HOOK_VOICE_NOT_UNDER_RESPOND VOICE"]),
        (hook('RESPOND: "Bye"\n  VOICE:\n    BARGE_IN: allow', "after_agent"), ["warning ignored-key VOICE"]),
        (hook('WHEN: input === "a"\n  RESPOND: "Hi"'), ['warning HOOK_WHEN_BRANCH_INVALID_CEL input === "a"']),
        (hook('WHEN: "input == \'a\'"\n  RESPOND: "Hi"'), []),
        (
            hook(f"{GUARD}\n  SET_INTERACTION_LANGUAGE: fr\n  CLEAR_INTERACTION_LANGUAGE"),
            ["error HOOK_WHEN_BODY_MULTIPLE_ACTIONS CLEAR_INTERACTION_LANGUAGE"],
        ),
        (
            hook("SET_INTERACTION_LANGUAGE: fr", "before_agent"),
            ["warning HOOK_LANGUAGE_ACTION_NOT_BEFORE_TURN SET_INTERACTION_LANGUAGE"],
        ),
        (hook(f'SET_INTERACTION_LANGUAGE: fr\n{GUARD}\n  RESPOND: "Hi"'), []),
        (below("ON_ERROR:", "DEFAULT: ESCALATE\ntool_error:\n  SUBTYPE: anything\n  THEN: CONTINUE"), []),
        (below("ON_ERROR:", "tool_error:", "THEN: BACKTRACK"), ["warning missing-key BACKTRACK"]),
        (below("ON_ERROR:", "tool_error:", "THEN: HANDOFF") + ROUTE, ["warning missing-key HANDOFF"]),
        (below("ON_ERROR:", "tool_error: HANDOFF Billing") + ROUTE, []),
        (below("MESSAGES:", 'filler_general: "Wait, {{user_id}}"'), ["warning misread-value {{user_id}}"]),
        (below("MESSAGES:", 'greeting: "Hi, {{user_id}}"\nof_my_own: "x"'), []),
    ],
)
def test_findings(source, expected):
    assert problems(TOOLS + source) == expected


def test_a_start_branch_reads_the_channel_from_the_session():
    source = below("ON_START:", "BRANCHES:", '- IF: channel.name == "sms"', 'RESPOND: "Hi"')
    assert problems(source) == ["warning unavailable-variable channel.name"]
    assert fixed(source, "unavailable-variable") == source.replace("channel.name", "session.channel")


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("E203", start('CALL: load\nRESPOND: "Hi"\nAS: who'), start('CALL: load\n  AS: who\nRESPOND: "Hi"')),
        ("W496", hook(f"CALL: load\n{GUARD}"), hook(f"CALL: load\n  {GUARD}")),
        ("E380", branch("SET: a = 1"), branch("DO:\n  - SET: a = 1")),
        ("E380", branch("SET: a = 1\nDO:\n  - SET: b = 2"), branch("DO:\n  - SET: a = 1\n  - SET: b = 2")),
        ("W381", branch("DO:\n  - CALL: load"), branch("DO:\n  - CALL: load\n      AS: load_result")),
        ("E395", start("CLEAR_INTERACTION_LANGUAGE: true"), start("CLEAR_INTERACTION_LANGUAGE:")),
        (
            "HOOK_VOICE_NOT_UNDER_RESPOND",
            hook('RESPOND: "Hi"\nVOICE:\n  BARGE_IN: allow'),
            hook('RESPOND: "Hi"\n  VOICE:\n    BARGE_IN: allow'),
        ),
        (
            "HOOK_LANGUAGE_CATCH_ALL_NOT_LAST",
            hook(f"CLEAR_INTERACTION_LANGUAGE\n{GUARD}\n  SET_INTERACTION_LANGUAGE: fr"),
            hook(f"{GUARD}\n  SET_INTERACTION_LANGUAGE: fr\nCLEAR_INTERACTION_LANGUAGE"),
        ),
        (
            "ON_ERROR_HANDLER_TYPE_DRIFT",
            below("ON_ERROR:", "- TYPE: tool_timeout\n  RETRY: 1"),
            below("ON_ERROR:", "- TYPE: tool_error\n  SUBTYPE: tool_timeout\n  RETRY: 1"),
        ),
        (
            "ON_ERROR_HANDLER_TYPE_DRIFT",
            below("ON_ERROR:", "invalid_input: CONTINUE"),
            below("ON_ERROR:", "validation_error: CONTINUE"),
        ),
        (
            "ON_START_HANDOFF_TARGET_INVALID",
            start("HANDOFF: Billing"),
            start("HANDOFF: Billing") + "\nHANDOFF:\n  - TO: Billing\n",
        ),
    ],
)
def test_fixes(code, before, after):
    assert fixed(TOOLS + before, code) == TOOLS + after


@pytest.mark.parametrize(
    ("target", "routes", "config", "expected"),
    [
        ("Billing", ROUTE, "", []),
        ("Desk", ROUTE, "", ["Desk"]),
        ("Billing", ROUTE + "    LOCATION: remote\n", "", ["Billing"]),
        ("Billing", "DELEGATE:\n  - TO: Billing\n", "", ["Billing"]),
        ("Billing", "HANDOFF:\n  - TO: Bil\n", "", []),
        ("Sales", "HANDOFF:\n  - TO: Sales\n", "", ["Sales"]),
        ("Sales", "HANDOFF:\n  - TO: Sales\n", '[external]\nagents = ["Sales"]', []),
    ],
)
def test_the_target_of_a_start_handoff(target, routes, config, expected):
    assert (
        underlined(start(f"HANDOFF: {target}") + routes, "ON_START_HANDOFF_TARGET_INVALID", config=config) == expected
    )


@pytest.mark.parametrize(
    ("handoff", "condition", "expected"),
    [
        (start("HANDOFF: Billing"), 'intent.category == "bills"', ["Billing"]),
        (start("HANDOFF: Billing"), 'intent.category == "bills" OR session.page == "bills"', []),
        (start("HANDOFF: Billing"), "true", []),
        (branch("DO:\n  - HANDOFF: Billing"), '"The user asks about a bill"', []),
    ],
)
def test_a_start_handoff_cannot_wait_for_a_message(handoff, condition, expected):
    source = f"{handoff}HANDOFF:\n  - TO: Billing\n    WHEN: {condition}\n"
    assert underlined(source, "start-handoff-never-fires") == expected


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (hook("SET: a = 1"), ["hook"]),
        (hook("SET: a = 1", "on_no_input_exhausted"), []),
        ("HOOKS:\n  on\n    SET: a = 1\n", []),
        (below("FLOW:", "hook:", "REASONING: false"), []),
    ],
)
def test_the_no_input_hook_may_be_a_step(rest, expected):
    source = below("CONVERSATION:", "listening:", "on_no_input:", "on_exhausted: hook") + rest
    assert underlined(source, "NO_INPUT_TARGET_NO_HOOK") == expected


def test_only_the_agents_handlers_take_voice_and_long_replies():
    handler = "ON_ERROR:\n  default:\n    RESPOND: |\n      Sorry.\n    VOICE:\n      PLAIN_TEXT: Sorry\n"
    in_step = "FLOW:\n  ask:\n    REASONING: true\n    " + handler.rstrip().replace("\n", "\n    ")
    assert problems(handler) == []
    assert problems(in_step) == ["warning misread-value RESPOND", "warning ignored-key VOICE"]


def test_an_open_quote_on_a_destination_is_only_half_typed():
    routing = "ESCALATE:\n  routing:\n    - when: {}\n      queue: late\n"
    assert "error ESCALATE_ROUTING_WHEN_PROMPT_ONLY it is late" in problems(routing.format('"it is late"'))
    assert [mark for mark in problems(routing.format('"it is la')) if "PROMPT_ONLY" in mark] == []
