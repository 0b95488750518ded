"""What a grant may name, on a handoff and on a delegation alike."""

from textwrap import indent

import pytest

from support.rules import findings, marks, text

MEMORY = """\
MEMORY:
  session:
    - region
  persistent:
    - user.seat
    - PATH: project.rate
      SCOPE: project
    - PATH: workflow.ticket
      SCOPE: execution_tree
      DEFAULT: "none"
    - PATH: workflow.audit
      SCOPE: execution_tree
      ACCESS: read
      DEFAULT: "none"
    - workflow.loose
ON_START:
  SET: region = "north"
"""
HANDOFF = "HANDOFF:\n  - TO: Billing\n    CONTEXT:\n      memory_grants:\n", 8
DELEGATE = "DELEGATE:\n  - TO: Billing\n    MEMORY_GRANTS:\n", 6
on_both_routes = pytest.mark.parametrize("route", [HANDOFF, DELEGATE], ids=["handoff", "delegate"])


def granting(items, route=HANDOFF):
    return route[0] + indent(items, " " * route[1]) + "\n"


def grant(path, access=""):
    return f"- path: {path}" + f"\n  access: {access}" * bool(access)


@on_both_routes
@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (grant("region"), []),
        (grant('"user.seat"', "'read'"), []),
        (grant("workflow.ticket", "readwrite"), []),
        (grant("execution_tree.workflow.ticket", '"readwrite"'), []),
        (grant("workflow.audit", "read"), []),
        ("- access: read\n  path: user.seat  # a comment", []),
        ("- { path: user.seat, access: read }", []),
        (grant("user.name"), ["error INVALID_HANDOFF_MEMORY_GRANT user.name"]),
        (grant('"user.name"', "readwrite"), ["error INVALID_HANDOFF_MEMORY_GRANT user.name"]),
        (grant('""'), ['error INVALID_HANDOFF_MEMORY_GRANT ""']),
        ("- path:", ["error INVALID_HANDOFF_MEMORY_GRANT path"]),
        ("- access: read", ["error INVALID_HANDOFF_MEMORY_GRANT access"]),
        (grant("region", "readwrite"), ["error INVALID_HANDOFF_MEMORY_GRANT_ACCESS readwrite"]),
        (grant("user.seat", '"readwrite"'), ["error INVALID_HANDOFF_MEMORY_GRANT_ACCESS readwrite"]),
        (grant("project.rate", "readwrite"), ["error INVALID_HANDOFF_MEMORY_GRANT_ACCESS readwrite"]),
        (grant("execution_tree.workflow.audit", "readwrite"), ["error INVALID_HANDOFF_MEMORY_GRANT_ACCESS readwrite"]),
        (grant("execution_tree.other", "readwrite"), ["warning undeclared-tree-memory execution_tree.other"]),
        (grant("execution_tree.user.seat"), ["warning undeclared-tree-memory execution_tree.user.seat"]),
        (grant("workflow.loose", "readwrite"), ["warning INVALID_HANDOFF_MEMORY_GRANT_ACCESS readwrite"]),
        (grant("user.seat.row"), ["warning INVALID_HANDOFF_MEMORY_GRANT user.seat.row"]),
        (grant("user"), ["warning INVALID_HANDOFF_MEMORY_GRANT user"]),
        (grant("granted_memory.user.seat"), ["warning INVALID_HANDOFF_MEMORY_GRANT granted_memory.user.seat"]),
        (grant("user.seat", "write"), ["warning invalid-value write"]),
        ("- user.seat", ["warning invalid-value user.seat"]),
        (
            f"{grant('workflow.ticket')}\n{grant('execution_tree.workflow.ticket')}",
            ["warning duplicate-grant execution_tree.workflow.ticket"],
        ),
    ],
)
def test_verdicts(route, items, expected):
    assert marks(MEMORY + granting(items, route)) == expected


@pytest.mark.parametrize(
    ("path", "cause"),
    [("region", "its scope is session"), ("user.seat", "its scope is user"), ("workflow.audit", "its ACCESS is read")],
)
def test_illegal_access_names_its_cause_and_the_declaration(path, cause):
    (finding,) = findings(MEMORY + granting(grant(path, "readwrite")))
    assert cause in finding.message
    ((place, _),) = finding.related
    assert place.file.text.lines[place.span.line][place.column : place.end_column] == path


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("head", ["a.b", "PATH: a.b", "path: a.b", "NAME: a.b", 'name: "a.b"', "a.b:"])
@pytest.mark.parametrize(
    "group", ["session", "SESSION", "persistent", "PERSISTENT", "READS", "WRITES", "persistent:\n    READS", ""]
)
def test_every_form_of_declaration_counts(group, head, after):
    memory = f"MEMORY:\n  {group}:\n      - {head}\n" if group else f"MEMORY:\n  - {head}\n"
    route = granting(grant("a.b"))
    assert marks(route + memory if after else memory + route) == []


@pytest.mark.parametrize("memory", ["READS: [a.b, c.d]", "WRITES: a.b", "persistent:\n  - a.b"])
def test_other_list_styles_count_too(memory):
    assert marks(f"MEMORY:\n  {memory}\n" + granting(grant("a.b"))) == []


def test_comments_and_blocks_are_never_structure():
    assert marks("""
        PERSONA: |
          MEMORY:
            persistent:
              - user.seat
        MEMORY:
          persistent:
            # - user.seat
            - user.other
              DESCRIPTION: |
                - user.seat
        HANDOFF:
          - TO: Billing
            CONTEXT:
              summary: |
                grant_memory: [nothing]
              # grant_memory: [nothing]
              memory_grants:
                - path: user.seat
    """) == ["error INVALID_HANDOFF_MEMORY_GRANT user.seat"]


def test_each_agent_of_a_file_has_its_own_memory():
    source = f'AGENT: Desk\nGOAL: "a"\n{MEMORY}\nAGENT: Other\nGOAL: "b"\n{granting(grant("user.seat"))}'
    (finding,) = findings(source, "INVALID_HANDOFF_MEMORY_GRANT")
    assert finding.message.startswith("'user.seat' is not declared in Other's MEMORY. Desk declares it")


def test_a_misspelt_section_still_declares():
    assert marks("MEMORI:\n  persistent:\n    - user.seat\n" + granting(grant("user.seat"))) == ["error E105 MEMORI"]


def test_the_retired_keys_items_are_checked():
    source = MEMORY + "HANDOFF:\n  - TO: Billing\n    CONTEXT:\n      grant_memory: [region, 'user.name']\n"
    assert marks(source) == ["error E322 grant_memory", "error INVALID_HANDOFF_MEMORY_GRANT user.name"]


@pytest.mark.parametrize(
    ("route", "key"),
    [
        (("HANDOFF:\n  - TO: Billing\n    memory_grants:\n", 6), "memory_grants"),
        (("HANDOFF:\n  - TO: Billing\n    MEMORY_GRANTS:\n", 6), "MEMORY_GRANTS"),
        (("HANDOFF:\n  - TO: Billing\n    CONTEXT:\n      MEMORY_GRANTS:\n", 8), "MEMORY_GRANTS"),
        (("DELEGATE:\n  - TO: Billing\n    CONTEXT:\n      memory_grants:\n", 8), "memory_grants"),
    ],
)
def test_misplaced_grants_compile_so_nothing_in_them_is_an_error(route, key):
    assert marks(MEMORY + granting(grant("user.name"), route)) == [
        f"warning misplaced-memory-grants {key}",
        "warning INVALID_HANDOFF_MEMORY_GRANT user.name",
    ]


YAML = text("""
    # file: agents/desk.agent.yaml
    agent: Desk
    novelty: 3
    memory:
      persistent:
      - path: user.seat
    handoff:
    - to: Nobody
      context:
        memory_grants:
        - path: user.seat
          access: readwrite
        - path: user.name
        grant_memory: [user.seat]
""")


def test_yaml_gets_grant_warnings_and_nothing_else():
    assert marks(YAML) == [
        "warning INVALID_HANDOFF_MEMORY_GRANT_ACCESS readwrite",
        "warning INVALID_HANDOFF_MEMORY_GRANT user.name",
        "warning E322 grant_memory",
    ]
    assert {fix.safe for finding in findings(YAML) for fix in finding.list_fixes()} == {False}


def test_a_yaml_agent_can_be_routed_to():
    assert marks("HANDOFF:\n  - TO: Night_Desk\n# file: agents/night.agent.yaml\nagent: Night_Desk\n") == []
