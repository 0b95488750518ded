"""Grants that depend on the way by which an agent was reached."""

from textwrap import indent

import pytest

from support.rules import findings, fixed, marks, underlined

MEMORY = """\
MEMORY:
  persistent:
    - PATH: workflow.id
      SCOPE: execution_tree
      DEFAULT: "none"
    - PATH: workflow.name
      SCOPE: execution_tree
      DEFAULT: "none"
"""
ID, NAME = "granted_memory.workflow.id", "granted_memory.workflow.name"
PARTLY = "partly-granted-memory"


def route(*paths, to="Billing", access="read", more=""):
    grants = "".join(f"        - path: {path}\n          access: {access}\n" for path in paths)
    return f"  - TO: {to}\n    CONTEXT:\n      history: none\n{more}" + (
        f"      memory_grants:\n{grants}" if paths else ""
    )


def agent(name, body=""):
    return f'# file: agents/{name.lower()}.agent.abl\nAGENT: {name}\nGOAL: "Work"\n{body}'


def two_routes(target, second=None):
    routes = route("workflow.id", "workflow.name") + (second or route())
    return f"{MEMORY}HANDOFF:\n{routes}" + agent("Billing", target.replace("$ID", ID).replace("$NAME", NAME))


def flow(**steps):
    bodies = (f"  {name}:\n    REASONING: false\n{indent(body, '    ')}\n" for name, body in steps.items())
    return "TOOLS:\n  find(id: string, note?: string) -> {ok: boolean}\nFLOW:\n" + "".join(bodies)


SAYS = 'RESPOND: "{{$ID}}"\nTHEN: COMPLETE'


def branches(condition, then="THEN: known", otherwise="THEN: COMPLETE"):
    return f"ON_RESULT:\n  - IF: {condition}\n    {then}\n  - ELSE:\n    {otherwise}"


@pytest.mark.parametrize(
    "target",
    [
        'PERSONA: "On {{$ID}}"\n',
        'PERSONA: "On {{$ID.number}}"\n',
        'PERSONA: "{{#if $ID}}Known.{{/if}} On {{$ID}}"\n',
        'PERSONA: "{{#if session.channel}}On {{$ID}}{{/if}}"\n',
        'PERSONA: "{{#if handoff_from}}On {{$ID}}{{/if}}"\n',
        "COMPLETE:\n  - WHEN: $ID < 5\n",
        'COMPLETE:\n  - WHEN: $ID != "closed"\n',
        flow(only=SAYS),
        flow(only="CALL: find\n  WITH:\n    id: $ID"),
        flow(only="CALL: find(id: $ID)"),
        flow(only="SET: copy = $ID"),
        flow(only='SET: $ID = "x"'),
        flow(first=branches('input == "yes"'), known=SAYS),
        flow(known='RESPOND: "{{$ID}}"\nTHEN: later', later=branches("$ID IS SET", "THEN: COMPLETE")),
        flow(first=branches('input == "a"', "THEN: test", "THEN: known"), test=branches("$ID IS SET"), known=SAYS),
    ],
)
def test_an_unguarded_use_is_reported_once(target):
    assert [subject.removesuffix(".number") for subject in underlined(two_routes(target), PARTLY)] == [ID]


@pytest.mark.parametrize(
    "target",
    [
        'PERSONA: "{{#if $ID}}On {{$ID}}{{/if}}"\n',
        'PERSONA: "{{#if $NAME}}On {{$ID}}{{/if}}"\n',
        'PERSONA: "{{#unless $ID}}New{{else}}On {{$ID}}{{/unless}}"\n',
        'PERSONA: "{{#each $ID}}{{this}}{{/each}}"\n',
        "PERSONA: \"{{COALESCE($ID, 'none')}}\"\n",
        "PERSONA: \"{{FIRST_NON_EMPTY($ID, 'none')}}\"\n",
        "COMPLETE:\n  - WHEN: $ID IS SET AND $ID < 5\n",
        "COMPLETE:\n  - WHEN: has($ID) && $ID < 5\n",
        'COMPLETE:\n  - WHEN: $ID != null\n    RESPOND: "{{$ID}}"\n',
        'COMPLETE:\n  - WHEN: $ID IS SET AND $ID == "closed"\n',
        "COMPLETE:\n  - WHEN: NOT $ID\n",
        'CONSTRAINTS:\n  - REQUIRE $ID IS SET\n    ON_FAIL: "No case."\nPERSONA: "On {{$ID}}"\n',
        flow(only='SET: label = $ID IS SET ? UPPER($ID) : "none"'),
        flow(only='SET: label = IF($ID, $ID, "none")'),
        flow(only=f"CHECK: $ID IS SET\n{SAYS}"),
        flow(only='LOG: "{{$ID}}"'),
        flow(only="CALL: find\n  WHEN: $ID IS SET\n  WITH:\n    id: $ID"),
        flow(only='CALL: find\n  WITH:\n    id: "a"\n    note: $ID'),
        flow(only=branches("$ID IS SET", 'RESPOND: "{{$ID}}"')),
        flow(only=branches("$ID IS NOT SET", "THEN: COMPLETE", 'RESPOND: "{{$ID}}"')),
        flow(first=branches("$ID IS SET", "THEN: next"), next="THEN: known", known=SAYS),
        flow(first="CHECK: $ID IS SET\nON_FAIL: COMPLETE\nTHEN: known", known=SAYS),
        flow(first="SET: copy = $ID\nTHEN: test", test=branches("copy IS SET", "THEN: COMPLETE")),
        flow(first="SET: case = $ID\nTHEN: ask", ask="GATHER:\n  - case: required"),
    ],
)
def test_a_guarded_use_is_fine(target):
    assert marks(two_routes(target), PARTLY) == []


@pytest.mark.parametrize("test", ['$ID == "closed"', "$ID != true", '$ID IN ["a", "b"] OR $ID == "c"'])
def test_a_comparison_gets_a_hint_and_guards_its_branch(test):
    target = flow(only=branches(test, 'RESPOND: "{{$ID}}"'))
    assert marks(two_routes(target), PARTLY) == [f"hint {PARTLY} {ID}"]


def test_a_test_of_what_the_route_does_grant_is_no_guard():
    source = two_routes('PERSONA: "{{#if $NAME}}On {{$ID}}{{/if}}"\n', route("workflow.name"))
    assert underlined(source, PARTLY) == [ID]


def test_a_value_that_tells_the_routes_apart_is_a_guard():
    second = route(more='      set:\n        is_new: "true"\n')
    assert marks(two_routes('PERSONA: "{{#unless is_new}}On {{$ID}}{{/unless}}"\n', second), PARTLY) == []


def test_the_callers_name_is_a_guard_where_callers_differ():
    front = agent("Front", f"HANDOFF:\n{route()}")
    source = two_routes('PERSONA: "On {{$ID}}"\n', route("workflow.id")) + front
    assert "by Front's handoff, so" in findings(source, PARTLY)[0].message
    guarded = flow(only=branches('handoff_from == "Desk"', 'RESPOND: "{{$ID}}"'))
    assert marks(two_routes(guarded, route("workflow.id")) + front, PARTLY) == []


def test_the_finding_names_the_route_and_can_grant_there():
    target = 'PERSONA: "On {{$ID}}"\n'
    (finding,) = findings(two_routes(target), PARTLY)
    assert "'workflow.id' is not granted by Desk's second handoff to Billing" in finding.message
    assert [place.span.line for place, _ in finding.related] == [19]
    assert fixed(two_routes(target), PARTLY) == two_routes(target, route("workflow.id"))


def test_a_misspelt_grant_has_only_its_own_finding():
    source = two_routes('PERSONA: "On {{$ID}}"\n', route("workflow.idd"))
    assert [mark for mark in marks(source) if "grant" in mark.lower()] == [
        "error INVALID_HANDOFF_MEMORY_GRANT workflow.idd"
    ]


def test_typing_a_guarded_read_causes_no_flood():
    line = 'PERSONA: "{{#if $ID}}On {{$ID}}{{/if}}"'.replace("$ID", ID)
    assert [end for end in range(len(line)) if marks(two_routes(f"{line[:end]}\n"), PARTLY)] == []


def chain(first="read", second="readwrite", *, path="workflow.id", middle=MEMORY):
    billing = agent("Billing", f"{middle}HANDOFF:\n{route(path, to='Refunds', access=second)}")
    return f"{MEMORY}HANDOFF:\n{route('workflow.id', access=first)}{billing}{agent('Refunds')}"


@pytest.mark.parametrize(
    ("source", "is_reported"),
    [
        (chain(), True),
        (chain(path=ID, middle=""), True),
        (chain(path="execution_tree.workflow.id", middle=""), True),
        (chain() + agent("Front", f"{MEMORY}HANDOFF:\n{route('workflow.id', access='readwrite')}"), True),
        (chain("readwrite"), False),
        (chain(second="read"), False),
        (chain(path="workflow.name"), False),
        (chain(middle=MEMORY + 'ON_START:\n  SET: workflow.id = "mine"\n'), False),
        (chain(middle=MEMORY.replace("execution_tree", "user")), False),
        (chain() + '# file: project.json\n{"entry_agent": "Billing"}\n', False),
    ],
)
def test_a_read_is_not_granted_on_as_a_write(source, is_reported):
    assert underlined(source, "widened-grant") == (["readwrite"] if is_reported else [])


def test_a_value_that_is_handed_back_stays_its_owners():
    billing = agent("Billing", f"{MEMORY}HANDOFF:\n{route('workflow.id', to='Desk')}")
    assert marks(f"{MEMORY}HANDOFF:\n{route('workflow.id', access='readwrite')}{billing}", "widened-grant") == []


def test_either_grant_can_give_way():
    assert fixed(chain(), "widened-grant", "Change to") == chain(second="read")
    assert fixed(chain(), "widened-grant", "Grant readwrite in Desk") == chain("readwrite")
