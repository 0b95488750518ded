import pytest

from support.rules import fixed, marks, text


@pytest.mark.parametrize(
    "source",
    [
        "# file: a.agent.abl\n",
        "# file: a.agent.abl\n# only a note\n",
        'AGENT: Desk\nIDENTITY:\n  role: "Help"\n',
        "SUPERVISOR: Desk\nHANDOFF:\n  - TO: Billing\n    WHEN: true\n",
        'INSTRUCTIONS: "Be brief"\nIDENTITY:\n  persona: "Calm"\n',
        'LIMITATIONS: []\nSYSTEM_PROMPT: "Help"\n',
        'LIMITATIONS:\n  - "No refunds"\nSYSTEM_PROMPT: "Help. {{ limitations }}"\n',
        "EXECUTION:\n  models:\n    embedding: small\n    translation: small\n",
        'AGENT: Desk\nBEHAVIOR_PROFILE: brief\nPRIORITY: 1\nWHEN: true\nINSTRUCTIONS: "Short"\nGOAL: "Help"\n',
    ],
)
def test_valid_documents(source):
    assert marks(source) == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("AGENT: Desk\n", "error E124 Desk"),
        ('AGENT: Desk\nGAOL: "Help"\n', "error E105 GAOL"),
        ('# file: a.agent.abl\nGOAL: "Help"\nPERSONA: "Calm"\n', "error missing-header GOAL"),
        ('# file: a.agent.abl\nAGNET: Hours\nGOAL: "Help"\n', "error E105 AGNET"),
        ("# file: a.behavior_profile.abl\nPRIORITY: 1\nWHEN: true\n", "error missing-header PRIORITY"),
        ('AGENT: 2nd_Desk\nGOAL: "Help"\n', "warning invalid-agent-name 2nd_Desk"),
        ('IDENTITY:\n  role: "Other"\n', "warning overwritten-identity GOAL"),
        ('IDENTITY:\n  persona: "Calm"\nPERSONA: "Brisk"\n', "warning overwritten-identity persona"),
        ("EXECUTION:\n  models:\n    summarisation: small\n", "warning unknown-key summarisation"),
    ],
)
def test_one_mistake_gives_one_finding(source, expected):
    assert marks(source) == [expected]


@pytest.mark.parametrize("typed", ["G", "GO", "GOAL", "GOAL:", 'GOAL: "He'])
def test_a_half_typed_goal_is_not_missing(typed):
    assert marks(f'AGENT: Desk\n{typed}\nPERSONA: "Calm"\n', "E124") == []


def test_instructions_move_below_the_goal():
    source = """
        AGENT: Desk
        INSTRUCTIONS: |
          # Steps
          Ask first.
        GOAL: |
          Help
        PERSONA: "Calm"
    """
    assert fixed(source, "instructions-before-goal") == text("""
        AGENT: Desk
        GOAL: |
          Help
        INSTRUCTIONS: |
          # Steps
          Ask first.
        PERSONA: "Calm"
    """)


@pytest.mark.parametrize(
    ("prompt", "expected"), [('"Help."', '"Help. {{limitations}}"'), ("|\n  Help.", "|\n  Help.\n  {{limitations}}")]
)
def test_the_prompt_gets_the_limitations(prompt, expected):
    head = 'LIMITATIONS:\n  - "No refunds"\nSYSTEM_PROMPT: '
    assert fixed(f"{head}{prompt}\n", "SYSTEM_PROMPT_LIMITATIONS_APPENDED") == f"{head}{expected}\n"
