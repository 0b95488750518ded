"""What the vendor's guides say of a transfer whose target runs or returns, as route tests."""

import pytest

from support.projects import files_of
from support.route_tests import SHOP, changed, result

FERRY = files_of("""
    AGENT: Desk
    GOAL: "Book crossings"
    MEMORY:
      session:
        - home_port
        - port_known
        - berth
      persistent:
        - PATH: trip.stage
          SCOPE: execution_tree
    HANDOFF:
      - TO: Ports
        WHEN: home_port IS NOT SET
        RETURN: true
        ON_RETURN:
          MAP:
            port: home_port
            agreed: terms_agreed
          SET:
            port_known = true
            note = "Sails from {{home_port}}"
    DELEGATE:
      - TO: Fares
        PURPOSE: "Price the crossing"
        INPUT:
          berth: berth
        RETURNS:
          fare: quoted_fare
        ON_FAILURE: RESPOND "No price today."
    # file: agents/ports.agent.abl
    AGENT: Ports
    GOAL: "Find the port"
    MEMORY:
      persistent:
        - PATH: trip.stage
          SCOPE: execution_tree
    FLOW:
      ask:
        REASONING: false
        GATHER:
          - port: required
        THEN: finish
      finish:
        REASONING: false
        SET:
          trip.stage = "port chosen"
          agreed = true
        THEN: COMPLETE
    # file: agents/fares.agent.abl
    AGENT: Fares
    GOAL: "Price a crossing"
    TOOLS:
      tariff(berth: string, code?: string) -> {euros: number}
    FLOW:
      look_up:
        REASONING: false
        CALL: tariff
          WITH:
            berth: berth
            code: discount_code
          AS: rate
        THEN: answer
      answer:
        REASONING: false
        SET: fare = rate.euros
        THEN: COMPLETE
""")
WRITE = 'ANSWERS: code = 7\nTOOLS: look_up = {id: "c-2"}\nRUN: ask\n'
PORT = 'ANSWERS: port = "Oban"\nRUN: ask\n'
FARE = 'GIVEN: berth = "aft"\nTOOLS: tariff = {euros: 30}\nRUN: look_up\n'


def outcome(lines, target, files=FERRY):
    found = result(lines, files, f"Desk -> {target}")
    return found.status if found.status == "pass" else f"{found.status}: {found.message}"


def test_a_write_is_allowed_through_readwrite_and_refused_through_read():
    assert result(f'{WRITE}AFTER: workflow.customer_id == "c-2"').status == "pass"
    read_only = changed(SHOP, "access: readwrite", "access: read")
    lines = f'{WRITE}REFUSED: [workflow.customer_id]\nAFTER: workflow.customer_id == "c-1"'
    assert result(lines, read_only).status == "pass"


@pytest.mark.parametrize(
    "lines",
    [
        f'{PORT}AFTER: home_port == "Oban"',
        f"{PORT}AFTER: port_known == true",
        f'{PORT}AFTER: note == "Sails from Oban"',
        f"{PORT}AFTER: terms_agreed == true",
        f'{PORT}AFTER: trip.stage == "port chosen"',
        f"{PORT}AFTER: port IS NOT SET",
        'GIVEN: home_port = "Mull"\nANSWERS: port = ""\nRUN: ask\nAFTER: home_port == "Mull"',
    ],
    ids=["mapped", "set", "set after the map", "set by a step", "tree", "only by its new name", "empty keeps the old"],
)
def test_what_a_handoff_brings_back(lines):
    assert outcome(lines, "Ports") == "pass"


def test_a_target_that_a_model_leads_returns_its_answers():
    reasoning = {
        **FERRY,
        "agents/ports.agent.abl": 'AGENT: Ports\nGOAL: "Ask"\nGATHER:\n  port:\n    prompt: "Where?"\n',
    }
    assert outcome('ANSWERS: port = "Oban"\nAFTER: home_port == "Oban"', "Ports", reasoning) == "pass"


def test_without_a_map_the_pages_disagree():
    files = changed(FERRY, "      MAP:\n        port: home_port\n        agreed: terms_agreed\n", "")
    said = outcome(f"{PORT}AFTER: port IS SET", "Ports", files)
    assert said.startswith("unknown") and "without a map" in said


def test_a_delegate_returns_its_field():
    assert outcome(f"{FARE}AFTER: quoted_fare == 30", "Fares") == "pass"


def test_a_delegate_whose_tool_fails_returns_nothing():
    lines = 'GIVEN: berth = "aft"\nTOOLS: tariff = null\nRUN: look_up\n'
    assert outcome(f"{lines}AFTER: quoted_fare IS NOT SET AND delegate_result IS NOT SET", "Fares") == "pass"


def test_a_delegate_that_maps_no_key_has_failed():
    lines = 'GIVEN: berth = "aft"\nTOOLS: tariff = {}\nRUN: look_up\n'
    assert outcome(f"{lines}AFTER: quoted_fare IS NOT SET AND delegate_result IS NOT SET", "Fares") == "pass"


@pytest.mark.parametrize("read", ["quoted_fare == 30", "quoted_fare IS NOT SET"])
def test_a_set_beside_its_call_is_unknown(read):
    moved = changed(FERRY, "    SET: fare = rate.euros\n", "")
    files = changed(moved, "    THEN: answer\n", "    SET: fare = rate.euros\n    THEN: answer\n")
    said = outcome(f"{FARE}AFTER: {read}", "Fares", files)
    assert said.startswith("unknown") and "before or after the call" in said


def test_an_argument_with_no_value_is_left_out():
    """The optional `code` is never set, and the call goes on. Without the required `berth` it fails."""
    assert outcome(FARE, "Fares") == "pass"
    assert outcome("TOOLS: tariff = {euros: 30}\nRUN: look_up", "Fares").startswith("fail")
    wrapped = changed(
        FERRY, "        berth: berth\n        code", '        berth: COALESCE(berth, "any")\n        code'
    )
    assert outcome("TOOLS: tariff = {euros: 30}\nRUN: look_up\nAFTER: quoted_fare == 30", "Fares", wrapped) == "pass"
