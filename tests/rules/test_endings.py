"""ESCALATE and COMPLETE, with their routing and SIP headers."""

from textwrap import indent

import pytest

from support.rules import fixed, fixes, marks, underlined

TRIGGER = '  triggers:\n    - WHEN: input == "help"\n      REASON: "Asked for help"\n'
COMPLETION = 'COMPLETE:\n  - WHEN: input == "bye"\n'


def routing(lines, on_trigger=""):
    return f"ESCALATE:\n{TRIGGER}{indent(on_trigger, ' ' * 6)}  routing:\n{indent(lines, ' ' * 4)}\n"


def headers(line):
    return f"{COMPLETION}    VOICE:\n      sip_headers:\n        {line}\n"


@pytest.mark.parametrize(
    "lines",
    [
        '- when: system.locale == "de"\n  queue: a\n- WHEN: always\n  connection: b',
        '- when: system.channel == "voice" || system.channel == "slack"\n  queue: a',
        '- when: system.channel != "voice"\n  queue: a',
        '- when: system.channel == "korevg"\n  voice:\n    call_transfer_type: pstn',
        '- when: "*"\n  connection: a',
        "voice:\n  call_transfer_type: custom\n  custom_tools: [open_case, crm.v2]",
        "userInfo: {}\nuserInfoInCustomData: true",
        'user_info:\n  said: "{{input}}"\n  tier: 2\n  note: null',
        "genesys_sip_headers:\n  reason_header_key: X-Transfer-Metadata\n  metadata_header_key: X-Data",
    ],
)
def test_valid_routing(lines):
    assert marks(routing(lines)) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("- when: always\n  queue: a\n- queue: b", "error invalid-escalation-routing always"),
        ("- whe\n  queue: a\n- queue: b", "error syntax-error whe"),
        ("voice:\n  call_transfer_type: fax", "error invalid-escalation-routing fax"),
        ("voice:\n  call_transfer_type: custom", "error invalid-escalation-routing custom"),
        ("voice:\n  call_transfer_type: custom\n  custom_tools: [a, a]", "error invalid-escalation-routing a"),
        (
            'voice:\n  call_transfer_type: pstn\n  sip_transfer_id: "sip:1@a"',
            "error invalid-escalation-routing sip_transfer_id",
        ),
        ('- when: "the caller is upset"\n  queue: a', "error ESCALATE_ROUTING_WHEN_PROMPT_ONLY the caller is upset"),
        ("- when: the caller is upset\n  queue: a", "error ESCALATE_ROUTING_WHEN_PROMPT_ONLY the caller is upset"),
        (
            "- when: system.isVoice == false\n  queue: a",
            "warning ESCALATE_ROUTING_DIGITAL_ENTRY_NEEDS_CONNECTION system.isVoice == false",
        ),
        ('user_info: "gold"', "error ESCALATE_ROUTING_USER_INFO_NOT_MAP user_info"),
        ("user_info:\n  plan:\n    tier: 2", "error ESCALATE_ROUTING_USER_INFO_NON_SCALAR plan"),
        ("genesys_sip_headers:\n  metadata: [a]", "error invalid-genesys-header metadata"),
        ('genesys_sip_headers:\n  reason: "a\\nb"', "error invalid-genesys-header reason"),
        ("flow_policy_ref: patient", "warning unknown-transfer-policy patient"),
    ],
)
def test_wrong_routing(lines, expected):
    assert marks(routing(lines)) == [expected]


def test_a_triggers_header_collides_with_that_of_the_routing():
    source = routing(
        "genesys_sip_headers:\n  queue_header_key: X-Why", "GENESYS_SIP_HEADERS:\n  reason_header_key: x-why\n"
    )
    assert marks(source) == ["error GENESYS_SIP_HEADER_KEY_COLLISION x-why"]


@pytest.mark.parametrize(("flag", "expected"), [("true", ["door"]), ("false", [])])
def test_user_info_shows_no_sensitive_memory(flag, expected):
    source = f"MEMORY:\n  session:\n    - NAME: door\n      SENSITIVE: {flag}\n" + routing(
        'user_info:\n  a: "{{door}}"'
    )
    assert underlined(source, "ESCALATE_ROUTING_USER_INFO_SENSITIVE_REFERENCE") == expected


def test_a_sensitive_entity_makes_its_field_sensitive():
    source = (
        "ENTITIES:\n  code:\n    TYPE: string\n    SENSITIVE: true\nGATHER:\n  door:\n    entity_ref: code\n"
        + routing('user_info:\n  door: "Door {{door}}"')
    )
    assert underlined(source, "ESCALATE_ROUTING_USER_INFO_SENSITIVE_REFERENCE") == ["door"]


@pytest.mark.parametrize("priority", ["0", "-1", "7", "critical", '"low"'])
def test_valid_priorities(priority):
    assert marks(routing("connection: a", f"PRIORITY: {priority}\n")) == []


@pytest.mark.parametrize("item", ["IF always: COMPLETE", "IF *: CONTINUE", 'IF decision != "no": CONTINUE'])
def test_valid_outcomes(item):
    assert marks(routing("connection: a") + f"  on_human_complete:\n    - {item}\n") == []


def test_a_pair_becomes_its_variable():
    head = routing("connection: a") + "  context_for_human:\n    - "
    assert fixed(head + 'said: "{{input}}"\n', "W357") == head + "input\n"


def test_a_block_set_moves_to_one_line():
    assert fixed(f'{COMPLETION}    SET:\n      mood: "done"\n', "W360") == f'{COMPLETION}    SET: mood = "done"\n'


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('X-Said: "{{input}}"', []),
        ('X-Path: "C:\\\\new"', []),
        ("X-Said: {{input}}", ["warning misread-value {{input}}"]),
        ('X-ArtemisReason: "done"', ["warning ignored-key X-ArtemisReason"]),
        ("X-Said: {a: 1}", ["error COMPLETE_SIP_HEADERS_WRONG_TYPE X-Said"]),
        (f'{"X" * 65}: "a"', [f"error COMPLETE_SIP_HEADERS_INVALID_NAME {'X' * 65}"]),
    ],
)
def test_headers_of_a_completion(line, expected):
    assert marks(headers(line)) == expected


@pytest.mark.parametrize(
    ("value", "titles"),
    [
        ("user.tier", ["Change to 'user.tier'"]),
        ('"{{ user.tier }}"', ["Change to 'user.tier'"]),
        ("{{user.tier}}", ["Change to 'user.tier'"]),
        ('"Tier {{user.tier}}"', []),
        ('"two words"', []),
        ("(" * 70 + "a" + ")" * 70, []),
    ],
)
def test_a_pair_for_the_person_is_cut_to_its_variable(value, titles):
    source = f"ESCALATE:\n  context_for_human:\n    - tier: {value}\n"
    assert [fix.title for fix in fixes(source, "W357")] == titles


@pytest.mark.parametrize(("when", "expected"), [('"it is late"', ["it is late"]), ('"it is la', [])])
def test_a_destination_is_not_chosen_by_words(when, expected):
    source = routing(f"- when: {when}\n  connection: a\n- connection: b")
    assert underlined(source, "ESCALATE_ROUTING_WHEN_PROMPT_ONLY") == expected


@pytest.mark.parametrize("margin", ["  ", "    "])
def test_a_shallow_key_joins_the_completion_above(margin):
    source = f'COMPLETE:\n    - WHEN: done == true\n{margin}SET: done = true\n    - WHEN: input == "bye"\n'
    assert marks(source) == ["warning W363 SET"]
    assert fixed(source, "W363") == source.replace(f"\n{margin}SET", "\n      SET")
