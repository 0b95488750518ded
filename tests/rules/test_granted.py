"""Grants, seen from both ends."""

from textwrap import indent

import pytest

from support.rules import findings, fixed, fixes, marks

MEMORY = """\
MEMORY:
  persistent:
    - user.profile
    - PATH: workflow.ticket
      SCOPE: execution_tree
      DEFAULT: "none"
"""
READ = "- path: workflow.ticket\n"
WRITE = f"{READ}  access: readwrite\n"
WRITES = 'HOOKS:\n  after_agent:\n    SET: granted_memory.workflow.ticket = "done"\n'
SCRIPTED = "FLOW:\n  only:\n    REASONING: false\n    THEN: COMPLETE\n"


def route(items):
    return "  - TO: Billing\n    CONTEXT:\n      memory_grants:\n" + indent(items, " " * 8)


def project(*grant_lists, target="", memory=MEMORY):
    billing = f'# file: agents/billing.agent.abl\nAGENT: Billing\nGOAL: "Settle"\n{target}'
    return f"{memory}HANDOFF:\n{''.join(map(route, grant_lists))}{billing}"


def saying(path):
    return f'PERSONA: "{{{{{path}}}}}"\n'


@pytest.mark.parametrize(
    ("grant_lists", "severity"),
    [([READ], "error"), ([READ, READ, "- path: user.profile\n"], "error"), ([READ, WRITE], "warning"), ([WRITE], None)],
)
def test_a_write_needs_readwrite_on_every_route(grant_lists, severity):
    expected = [f"{severity} write-to-read-only-grant granted_memory.workflow.ticket"] * bool(severity)
    assert marks(project(*grant_lists, target=WRITES), "write-to-read-only-grant") == expected


def test_a_refused_write_points_at_the_grants_and_can_widen_them():
    source = project(READ, WRITE, target=WRITES)
    (finding,) = findings(source)
    assert "Desk's handoff" in finding.message
    assert [place.file.path.rpartition("/")[2] for place, _ in finding.related] == ["desk.agent.abl"]
    assert [(fix.safe, fix.preferred) for fix in finding.list_fixes()] == [(False, False)]
    assert fixed(source, "write-to-read-only-grant") == project(WRITE, WRITE, target=WRITES)


def test_no_fix_widens_what_the_declaration_forbids():
    source = project("- path: user.profile\n", target=WRITES.replace("workflow.ticket", "user.profile.name"))
    assert fixes(source, "write-to-read-only-grant") == []


def test_a_yaml_caller_leaves_room_for_doubt():
    other = "# file: agents/other.agent.yaml\nagent: Other\nhandoff:\n  - to: Billing\n"
    source = project(READ, target=WRITES + saying("granted_memory.unheard_of")) + other
    assert marks(source) == ["warning write-to-read-only-grant granted_memory.workflow.ticket"]


@pytest.mark.parametrize(
    ("items", "path"),
    [
        ("- path: user.profile\n", "user.profile.name"),
        ("- path: execution_tree.workflow.ticket\n", "workflow.ticket"),
        ("- path: execution_tree.workflow.ticket\n", "execution_tree.workflow.ticket"),
    ],
)
def test_what_counts_as_granted(items, path):
    assert marks(project(items, target=saying(f"granted_memory.{path}"))) == []


def test_an_agent_with_no_caller_gets_one_hint_for_each_path():
    source = saying("granted_memory.workflow.ticket") + WRITES
    (finding,) = findings(source)
    assert (finding.severity, finding.place.span.line) == ("hint", 2)
    assert finding.message == "No caller grants 'workflow.ticket': no route in this project leads to Desk."
    assert marks(source, marked=False) == []


def test_a_misspelt_target_has_only_its_own_finding():
    source = project(READ, target=WRITES).replace("TO: Billing", "TO: Biling")
    assert marks(source, "ungranted-memory") == []


def test_an_ungranted_path_can_be_granted_from_the_caller():
    target = saying("granted_memory.user.profile.name")
    assert marks(project(READ, target=target)) == ["warning ungranted-memory granted_memory.user.profile.name"]
    after = project(f"{READ}- path: user.profile\n  access: read\n", target=target)
    assert fixed(project(READ, target=target), "ungranted-memory", "Grant it from Desk") == after


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (saying("workflow.ticket"), ["workflow.ticket"]),
        ("COMPLETE:\n  - WHEN: workflow.ticket.open == false\n", ["workflow.ticket.open"]),
        (WRITES.replace("granted_memory.", ""), ["workflow.ticket"]),
        (MEMORY + saying("workflow.ticket"), []),
        (saying("workflow.ticket_count"), []),
        ('PERSONA: "Minds workflow.ticket"\n', []),
    ],
)
def test_a_granted_path_needs_its_prefix(target, expected):
    assert marks(project(WRITE, target=target)) == [f"warning missing-granted-prefix {name}" for name in expected]


def test_a_passed_copy_needs_no_prefix():
    source = project(READ, target=saying("workflow.ticket")).replace(
        "    CONTEXT:", "    PASS: [workflow.ticket]\n    CONTEXT:"
    )
    assert marks(source) == []


NO_DEFAULT = MEMORY.replace('      DEFAULT: "none"\n', "")


@pytest.mark.parametrize(
    ("items", "memory", "target", "is_reported"),
    [
        (READ, NO_DEFAULT, "", True),
        (READ, NO_DEFAULT + 'ON_START:\n  SET: workflow.ticket = "a"\n', "", False),
        (READ, NO_DEFAULT, MEMORY, False),
        (WRITE, NO_DEFAULT, SCRIPTED + WRITES, False),
        (WRITE, NO_DEFAULT, "", False),
    ],
)
def test_a_granted_path_needs_a_value_from_somewhere(items, memory, target, is_reported):
    assert (
        marks(project(items, target=target, memory=memory))
        == ["hint granted-without-value workflow.ticket"] * is_reported
    )


def test_a_value_that_nothing_writes_is_a_warning_once_the_target_reads_it():
    source = project(READ, target=saying("granted_memory.workflow.ticket.id"), memory=NO_DEFAULT)
    assert marks(source) == ["warning granted-without-value workflow.ticket"]


SESSION = "MEMORY:\n  session:\n    - region\n"
READS_REGION = saying("granted_memory.region")
FRONT = '# file: agents/front.agent.abl\nAGENT: Front\nGOAL: "Greet"\nHANDOFF:\n  - TO: Desk\n'


@pytest.mark.parametrize(
    ("memory", "target", "severity"),
    [
        (SESSION, READS_REGION, "warning"),
        (SESSION, "", None),
        (SESSION, READS_REGION + FRONT, "warning"),
        (SESSION + '      INITIAL: "north"\n', READS_REGION, None),
        (SESSION + "      MODEL_WRITERS: [Desk]\n", READS_REGION, None),
        (SESSION + 'ON_START:\n  SET: region = "north"\n', READS_REGION, None),
        (SESSION + 'GATHER:\n  region:\n    prompt: "Where?"\n', READS_REGION, None),
        (SESSION + "TOOLS:\n  locate() -> {region: string}\n", READS_REGION, None),
        (SESSION + "ON_START:\n  SET region\n", READS_REGION, None),
        (SESSION, READS_REGION + FRONT + "    PASS: [region]\n", None),
        (SESSION, READS_REGION + FRONT + 'ON_START:\n  SET: region = "north"\n', None),
        (SESSION, READS_REGION + FRONT + SESSION + '      INITIAL: "north"\n', None),
    ],
)
def test_a_granted_session_variable_needs_a_value_from_somewhere(memory, target, severity):
    found = findings(project("- path: region\n", target=target, memory=memory), "granted-without-value")
    assert [finding.severity for finding in found] == ([severity] if severity else [])


@pytest.mark.parametrize(
    ("access", "expected"), [("read", []), ("readwrite", ["hint granted-without-value user.seat"])]
)
def test_a_users_memory_may_be_filled_from_outside(access, expected):
    memory = f"MEMORY:\n  persistent:\n    - PATH: user.seat\n      ACCESS: {access}\n"
    assert marks(project("- path: user.seat\n", target=saying("granted_memory.user.seat"), memory=memory)) == expected


@pytest.mark.parametrize(
    ("target", "is_reported"),
    [(SCRIPTED, True), (SCRIPTED + WRITES, False), (SCRIPTED.replace("false", "true"), False), ("", False)],
)
def test_only_a_scripted_agent_can_leave_a_write_grant_unused(target, is_reported):
    assert marks(project(WRITE, target=target)) == ["hint unused-write-grant readwrite"] * is_reported


def test_e322_leaves_fix_all_where_the_target_writes():
    source = project(READ, target=WRITES).replace(route(READ), "  - TO: Billing\n    grant_memory: [workflow.ticket]\n")
    assert marks(source) == ["error E322 grant_memory"]
    assert [(fix.safe, fix.preferred) for fix in fixes(source, "E322")] == [(False, False), (False, False)]
    assert fixed(source, "E322", "Rewrite as memory_grants, with readwrite") == project(WRITE, target=WRITES)
