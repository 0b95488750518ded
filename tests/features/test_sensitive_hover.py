"""Hover on a sensitive value lists its exits."""

from abl_lsp.features.hover import hover
from support.projects import at_cursor

PROJECT = """
    MEMORY:
      persistent:
        - PATH: case.id
          SCOPE: execution_tree
          SENSITIVE: true
        - case.topic
    HANDOFF:
      - TO: Billing
        CONTEXT:
          memory_grants:
            - path: case.id
    # file: agents/billing.agent.abl
    AGENT: Billing
    HOOKS:
      before_agent:
        LOG: "{{granted_memory.case.id}}"
"""
EXITS = """**Sensitive.** It can leave by:

- LOG in `Billing` → trace (log): **exposed**
- a grant in `Desk` → Billing (agent): unmasked"""


def shown(source):
    return hover(*at_cursor(source)[:3]).markdown


def test_on_the_declaration_and_where_the_value_is_granted():
    assert shown(PROJECT.replace("PATH: case.id", "PATH: case.i$0d")).endswith(EXITS)
    assert shown(PROJECT.replace("case.id}}", "case.i$0d}}")).endswith(EXITS)


def test_not_on_another_value():
    assert "Sensitive" not in shown(PROJECT.replace("case.topic", "case.to$0pic"))


def test_a_field_that_goes_nowhere():
    assert shown("GATHER:\n  ca$0rd:\n    sensitive: true\n").endswith("**Sensitive.** No exit was found.")


def test_many_exits_point_to_the_command():
    routes = "".join(f"  - TO: Agent{number}\n    PASS: [card]\n" for number in range(20))
    listed = shown(f"GATHER:\n  ca$0rd:\n    sensitive: true\nHANDOFF:\n{routes}")
    assert listed.count("(agent)") == 12
    assert listed.endswith("There are more: run `abl-lsp access --sensitive`.")
