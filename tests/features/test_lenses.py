"""Where code lenses go."""

from abl_lsp.features.lenses import flow_lenses, route_lenses
from abl_lsp.text import Text
from support.projects import MAIN, build


def lenses(document):
    """Each as the text of its line and the names that it carries."""
    found = [*route_lenses(document), *flow_lenses(document)]
    return [(document.text.lines[place.span.line].strip(), *names) for place, *names in found]


def lenses_in(source, name=MAIN):
    return lenses(build(source)[name].document)


def test_each_route_has_one_on_its_first_line():
    assert lenses_in("""
        HANDOFF:
          - TO: Billing
            WHEN: input == "pay"
          - WHEN: input == "owe"
            TO: Billing
        DELEGATE:
          - AGENT: Checker
    """) == [
        ("- TO: Billing", "Desk", "Billing"),
        ('- WHEN: input == "owe"', "Desk", "Billing"),
        ("- AGENT: Checker", "Desk", "Checker"),
    ]


def test_a_route_that_leads_to_no_agent_has_none():
    assert lenses_in("HANDOFF:\n  - TO:\n  - TO: __return_to_parent__\n") == []


def test_each_agent_of_a_file_has_one_on_its_flow_and_none_on_an_action():
    assert lenses_in("""
        AGENT: Desk
        FLOW:
          greet:
            HANDOFF: Billing
        AGENT: Idle
        GOAL: "Wait"
        AGENT: Porter
        FLOW:
          carry:
            THEN: COMPLETE
    """) == [("FLOW:", "Desk"), ("FLOW:", "Porter")]


def test_the_yaml_form_has_none():
    name = "desk.agent.yaml"
    assert lenses_in(f"# file: {name}\nagent: Desk\nhandoff:\n  - to: Billing\nflow:\n  steps: []\n", name) == []


def test_they_follow_edits():
    document = build("HANDOFF:\n  - TO: Billing\nFLOW:\n  greet:\n    THEN: COMPLETE\n")[MAIN].document
    before = lenses(document)
    document.update(Text(str(document.text).replace("HANDOFF:", "# Routes\n\nHANDOFF:")))
    assert lenses(document) == before == [("- TO: Billing", "Desk", "Billing"), ("FLOW:", "Desk")]
    document.update(Text(str(document.text).partition("FLOW:")[0]))
    assert lenses(document) == before[:1]
