import pytest

from support.rules import fixed, fixes, marks, underlined

DENIED = "memory-access-denied"
PLAN = "MEMORY:\n  session:\n    - plan\n"
ROUTE = "HANDOFF:\n  - TO: Billing\n"
CALLER = '# file: agents/door.agent.abl\nAGENT: Door\nGOAL: "Greet"\n'
LIMITED = "MEMORY:\n  persistent:\n    - user.tier\n      ACCESS: read\n  WRITES:\n    - user.audit\n"


@pytest.mark.parametrize(
    "writer",
    [
        "ON_START:\n  SET: plan.level = 1\n",
        "ON_START:\n  SET: pla\n",
        'GATHER:\n  plan:\n    prompt: "Which?"\n',
        "TOOLS:\n  look_up() -> {plan: string}\n",
        'TOOLS:\n  file: "../tools/crm.tools.abl"\n',
        "DELEGATE:\n  - TO: Billing\n    RETURNS:\n      response: plan\n",
        ROUTE + "    PASS: [plan]\n",
        ROUTE + "    CONTEXT:\n      memory_grants:\n        - path: plan\n",
        CALLER + "HANDOFF:\n  - TO: Desk\n    CONTEXT:\n      set:\n        plan: 1\n",
        CALLER + "DELEGATE:\n  - TO: Desk\n    INPUT:\n      plan: session.plan\n",
        "# file: agents/door.agent.yaml\nagent: Door\nhandoff:\n  - to: Desk\n",
    ],
)
def test_a_variable_that_may_have_a_writer(writer):
    assert marks(PLAN + writer, "W801") == []


@pytest.mark.parametrize("other", ["ON_START:\n  CLEAR: [plan]\n", CALLER + "HANDOFF:\n  - TO: Desk\n    PASS: [a]\n"])
def test_a_variable_that_has_none(other):
    assert underlined(PLAN + "    - user_id\n  persistent:\n    - user.tier\n" + other, "W801") == ["plan"]


def test_the_declaration_is_removed_only_if_nothing_reads_it():
    assert fixed(PLAN + "      TYPE: string\n    - user_id\n", "W801") == "MEMORY:\n  session:\n    - user_id\n"
    assert fixes(PLAN + 'ON_START:\n  RESPOND: "{{plan.name}}"\n', "W801") == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("HOOKS:\n  before_turn:\n    SET:\n      tenant_id.region: 1\n", ["tenant_id.region"]),
        ("HOOKS:\n  before_turn:\n    CLEAR: [session_id]\n", ["session_id"]),
        (ROUTE + "    RETURN: true\n    ON_RETURN:\n      MAP: { response: user_id }\n", ["user_id"]),
        ("DELEGATE:\n  - TO: Billing\n    RETURNS:\n      response: project_id\n", ["project_id"]),
        ("DELEGATE:\n  - TO: Billing\n    INPUT:\n      user_id: user_id\n", []),
        ("ON_START:\n  SET: crm.user_id = user_id\n", []),
        ('GATHER:\n  user_id:\n    prompt: "Who?"\n', []),
    ],
)
def test_system_identifiers(source, expected):
    assert underlined(source, "IMMUTABLE_SYSTEM_IDENTIFIER") == expected


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("ON_START:\n  SET: user.tier.level = 1\n", ["warning user.tier.level"]),
        ("  remember:\n    - WHEN: true\n      STORE: input -> user.tier\n", ["warning user.tier"]),
        ('ON_START:\n  RESPOND: "{{user.audit}}"\n', ["warning user.audit"]),
        ("TOOLS:\n  log() -> object\n    context_access:\n      read: [user.audit, user.tier]\n", ["error user.audit"]),
        ("TOOLS:\n  log() -> object\n    context_access:\n      write: [user.audit, user.tier]\n", ["error user.tier"]),
        ("ON_START:\n  SET: user.audit = user.tier\n  SET: granted_memory.user.tier = 1\n", []),
        (ROUTE + "    CONTEXT:\n      memory_grants:\n        - path: user.audit\n", []),
    ],
)
def test_access(use, expected):
    assert [mark.replace(f" {DENIED}", "") for mark in marks(LIMITED + use, DENIED)] == expected
