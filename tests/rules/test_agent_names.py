import pytest

from support.rules import findings, fixed, marks, text, underlined

HANDOFF, DELEGATE = "INVALID_HANDOFF_TARGET", "INVALID_DELEGATE_TARGET"
CONSTRAINT = "CONSTRAINTS:\n  - REQUIRE session.identityTier > 0\n    ON_FAIL: HANDOFF {}\n"
STEP = "FLOW:\n  start:\n    REASONING: false\n    DO:\n      - {}\n"
NEEDING_A_ROUTE = [
    "ON_ERROR:\n  tool_error:\n    THEN: HANDOFF Billing\n",
    "ON_ERROR:\n  tool_error:\n    THEN: HANDOFF\n    HANDOFF_TARGET: Billing\n",
    "ACTION_HANDLERS:\n  pay:\n    HANDOFF: Billing\n",
    "HOOKS:\n  on_caller_hold_limit:\n    HANDOFF: Billing\n",
    "FLOW:\n  global_digressions:\n    - INTENT: pay\n      DO:\n        - HANDOFF: Billing\n",
]


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("HANDOFF:\n  - TO: Gone\n", HANDOFF),
        ("HANDOFF:\n  - TO: Gone\n    LOCATION: local\n", HANDOFF),
        (CONSTRAINT.format("Gone"), HANDOFF),
        (STEP.format("HANDOFF: Gone"), HANDOFF),
        (STEP.format("HANDOFF: Gone") + "HANDOFF:\n  - TO: Gone\n", HANDOFF),
        ("ON_ERROR:\n  tool_error:\n    THEN: HANDOFF Gone\n", HANDOFF),
        ("DELEGATE:\n  - AGENT: Gone\n", DELEGATE),
        (STEP.format("DELEGATE: Gone"), DELEGATE),
        ("ON_START:\n  DELEGATE: Gone\n", DELEGATE),
        ("AGENTS:\n  old: Gone\n", "unknown-agent"),
        ("AGENTS:\n  old: Gone\nHANDOFF:\n  - TO: old\n", "unknown-agent"),
    ],
)
def test_an_unknown_agent_is_reported_once(source, code):
    assert [found.code.name for found in findings(source) if "No agent" in found.message] == [code]
    assert underlined(source, code) == ["Gone"]


@pytest.mark.parametrize(
    "source",
    [
        "HANDOFF:\n  - TO: Gone\n    LOCATION: REMOTE\n",
        'HANDOFF:\n  - TO: Gone\n    ENDPOINT: "https://a.example"\n' + CONSTRAINT.format("Gone"),
        "HANDOFF:\n  - TO: Gone\n    REMOTE:\n      location: remote\n",
        "HANDOFF:\n  - TO: Gone\n    LOCATION: rem\n",
        "HANDOFF:\n  - TO: Gone\n    ENDPO\n",
        "AGENTS:\n  money: Billing\nHANDOFF:\n  - TO: money\n",
        "AGENTS:\n  - REF: ./billing.agent.abl\n    ALIAS: money\nHANDOFF:\n  - TO: money\n",
        'HANDOFF:\n  - TO: "{{session.desk}}"\n',
        "HANDOFF:\n  - TO: __return_to_parent__\n",
        "HANDOFF:\n  - TO: Gone\n# file: agents/gone.agent.yaml\nagent: Gone\n",
        "HANDOFF:\n  - TO: Gone\n# file: agents/gone.agent.abl\n<<<<<<< ours\nAGENT: Went\n=======\n>>>>>>> theirs\n",
        "ON_START:\n  HANDOFF: Gone\n",
        CONSTRAINT.format("Billing"),
        STEP.format("HANDOFF: Billing"),
        CONSTRAINT.format("Billing") + NEEDING_A_ROUTE[0],
    ],
)
def test_a_target_that_may_exist_is_left_alone(source):
    assert marks(source, HANDOFF) == []


def test_severity_follows_the_project_and_its_settings():
    source = "HANDOFF:\n  - TO: Gone\n"
    assert marks(source, marked=False) == [f"warning {HANDOFF} Gone"]
    assert marks(source, config='[external]\nagents = ["Gone"]') == []


def test_offers_the_nearest_agent_but_never_the_caller():
    assert fixed("HANDOFF:\n  - TO: billing\n", HANDOFF) == "HANDOFF:\n  - TO: Billing\n"
    assert findings("DELEGATE:\n  - TO: Desks\n", DELEGATE)[0].list_fixes() == []


@pytest.mark.parametrize("source", NEEDING_A_ROUTE)
def test_some_handoffs_need_a_route(source):
    assert marks(source, HANDOFF) == [f"error {HANDOFF} Billing"]
    assert fixed(source, HANDOFF) == source + "\nHANDOFF:\n  - TO: Billing\n"


@pytest.mark.parametrize("line", ["- TO: Bil", "- TO:", "- T"])
def test_a_half_typed_route_is_the_only_finding(line):
    assert len(marks(f"{NEEDING_A_ROUTE[0]}HANDOFF:\n  {line}\n    RETURN: false\n")) == 1


def test_each_of_two_agents_with_one_name_points_at_the_other():
    source = text("""
        # file: agents/a.agent.abl
        AGENT: Twin
        GOAL: "One"
        # file: agents/b.agent.abl
        SUPERVISOR: Twin
        GOAL: "Two"
    """)
    pointed_at = [found.related[0].place.file.path[-11:] for found in findings(source, "duplicate-agent")]
    assert pointed_at == ["b.agent.abl", "a.agent.abl"]
    assert marks(source, "duplicate-agent", marked=False) == ["warning duplicate-agent Twin"] * 2


def test_two_agents_with_one_name_in_one_file():
    assert underlined('AGENT: Desk\nGOAL: "One"\nAGENT: Desk\nGOAL: "Two"\n', "duplicate-agent") == ["Desk", "Desk"]
