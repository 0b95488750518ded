import pytest

from support.rules import fixed, marks

CONFLICT, ORCHESTRATOR = "AGENT_EXECUTION_ROLE_CONFLICT", "AGENT_RETURNED_WORK_REQUIRES_ORCHESTRATOR"
HANDOFF, DELEGATE = "HANDOFF:\n  - TO: Billing\n", "DELEGATE:\n  - TO: Billing\n"
SUPERVISOR = 'SUPERVISOR: Desk\nGOAL: "Route"\n'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (SUPERVISOR + "BEHAVIOR:\n  role: assistant\n" + DELEGATE, [f"error {CONFLICT} assistant"]),
        ("BEHAVIOR:\n  role: router\n  canRespondDirectly: true\n" + HANDOFF, [f"error {CONFLICT} router"]),
        ("BEHAVIOR:\n  ROLE: router\n" + HANDOFF + DELEGATE, [f"error {ORCHESTRATOR} DELEGATE"]),
        ("BEHAVIOR:\n  canRespondDirectly: false\n" + DELEGATE, ["warning missing-key BEHAVIOR"]),
        ("BEHAVIOR:\n  role: rout\n" + DELEGATE, ["warning invalid-value rout"]),
        ("BEHAVIOR:\n  rol: router\n", ["warning unknown-key rol"]),
        ("BEHAVIOR:\n  role: router\n  canRespondDirectly: false\n" + HANDOFF, []),
        ("BEHAVIOR:\n  role: assistant\n" + HANDOFF, []),
        (SUPERVISOR + HANDOFF + DELEGATE, []),
    ],
)
def test_roles(source, expected):
    assert marks(source) == expected


def test_a_misspelt_section_may_hold_the_routes():
    assert marks("BEHAVIOR:\n  role: router\nHANDOF:\n  - TO: Billing\n", "AGENT_ROUTER_REQUIRES_HANDOFF") == []


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("canRespondDirectly: true", "missing-key"),
        ("role: orchestrator\n  canRespondDirectly: false", CONFLICT),
        ("role: assistant", ORCHESTRATOR),
    ],
)
def test_fixes_leave_one_role(body, code):
    assert fixed(f"BEHAVIOR:\n  {body}\n{DELEGATE}", code) == f"BEHAVIOR:\n  role: orchestrator\n{DELEGATE}"
