"""The fixes for grants, by the text that they leave."""

from textwrap import indent

import pytest

from support.rules import findings, fixed, fixes, text

MEMORY = "MEMORY:\n  persistent:\n    - user.a\n    - user.b\n"
UNDECLARED, ILLEGAL = "INVALID_HANDOFF_MEMORY_GRANT", "INVALID_HANDOFF_MEMORY_GRANT_ACCESS"
A = "- path: user.a\n  access: read\n"
B = "- path: user.b\n  access: read\n"


def under(key, body):
    return f"{key}\n{indent(body, '  ')}"


def handoff(body):
    return f"HANDOFF:\n  - TO: Billing\n{indent(body, '    ')}"


def delegate(body):
    return f"DELEGATE:\n  - TO: Billing\n{indent(body, '    ')}"


def context(body):
    return handoff(under("CONTEXT:", body))


def grants(items):
    return under("memory_grants:", items)


def rewritten(route, code="E322"):
    return fixed(MEMORY + route, code).removeprefix(MEMORY)


@pytest.mark.parametrize(
    ("value", "items"),
    [
        (" [user.a, user.b]", A + B),
        (""" ["user.a", 'user.b']""", A + B),
        (" [ user.a , user.b, ]", A + B),
        ("\n  - user.a\n  - 'user.b'", A + B),
        (" [\n  user.a,\n  user.b\n]", A + B),
        (" user.a", A),
        (' "user.a"', A),
        (" user.a, user.b", A + B),
        (" [user.a, user.a]", A),
        ("\n  - path: user.a\n    access: read", A),
    ],
)
def test_e322_takes_every_way_to_write_the_list(value, items):
    assert rewritten(context(f"grant_memory:{value}\nhistory: none\n")) == context(f"{grants(items)}history: none\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (context("history: none\ngrant_memory: []\n"), context("history: none\n")),
        (context("grant_memory: []\n"), handoff("")),
        (handoff("grant_memory: [user.a]\nRETURN: true\n"), context(grants(A)) + "    RETURN: true\n"),
        (handoff("grant_memory: [user.a]\nCONTEXT:\n  history: none\n"), context(f"history: none\n{grants(A)}")),
        (handoff("CONTEXT:\n  history: none\ngrant_memory: [user.a]\n"), context(f"history: none\n{grants(A)}")),
        (context(f"grant_memory: [user.a, user.b]\n{grants(A)}"), context(grants(A + B))),
        (context(f"{grants(B)}grant_memory: [user.a, user.b]\n"), context(grants(B + A))),
        (context(f"{grants(A)}grant_memory: [user.a]\n"), context(grants(A))),
        (context("memory_grants: []\ngrant_memory: [user.a]\n"), context(grants(A))),
        (handoff("CONTEXT: { history: none, grant_memory: [user.a] }\n"), context(f"history: none\n{grants(A)}")),
        (delegate("grant_memory: [user.a]\n"), delegate(under("MEMORY_GRANTS:", A))),
        (delegate("CONTEXT:\n  grant_memory: [user.a]\n"), delegate(under("MEMORY_GRANTS:", A))),
        (delegate(f"grant_memory: [user.b]\n{under('MEMORY_GRANTS:', A)}"), delegate(under("MEMORY_GRANTS:", A + B))),
        (
            "DELEGATE:\n  - grant_memory: [user.a]\n    TO: Billing\n",
            f"DELEGATE:\n  - MEMORY_GRANTS:\n{indent(A, ' ' * 6)}    TO: Billing\n",
        ),
        (
            "HANDOFF:\n  - grant_memory: [user.a]\n    TO: Billing\n    CONTEXT:\n      history: none\n",
            context(f"history: none\n{grants(A)}"),
        ),
    ],
)
def test_e322_puts_the_grants_where_they_take_effect(before, after):
    assert rewritten(before) == after
    (fix,) = fixes(MEMORY + before, "E322")
    assert fix.safe and fix.preferred


def test_e322_keeps_comments():
    before = context("grant_memory: # shared\n  # first\n  - user.a # seat\n  - user.b\n")
    assert rewritten(before) == context(
        under("memory_grants: # shared", "# first\n- path: user.a # seat\n  access: read\n" + B)
    )


def test_e322_follows_tabs():
    before = "MEMORY:\n\t- user.a\nHANDOFF:\n\t- TO: Billing\n\t\tCONTEXT:\n\t\t\tgrant_memory: [user.a]\n"
    assert fixed(before, "E322").endswith("\t\t\tmemory_grants:\n\t\t\t\t- path: user.a\n\t\t\t\t  access: read\n")


def test_a_half_typed_list_is_not_rewritten_unasked():
    assert [fix.safe for fix in fixes(MEMORY + context("grant_memory: [user.a, user\n"), "E322")] == [False]


def test_a_key_that_was_only_renamed_gets_the_same_rewrite():
    assert rewritten(context("memory_grants: [user.a, user.b]\n"), "invalid-value") == context(grants(A + B))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (handoff(grants(A)), context(grants(A))),
        (context(under("MEMORY_GRANTS:", "- path: user.a\n")), context(grants("- path: user.a\n"))),
        (handoff(f"{under('MEMORY_GRANTS:', A + B)}CONTEXT:\n{indent(grants(A), '  ')}"), context(grants(A + B))),
        (delegate(under("CONTEXT:", grants(A))), delegate(under("MEMORY_GRANTS:", A))),
    ],
)
def test_a_misplaced_list_is_moved_but_not_unasked(before, after):
    assert rewritten(before, "misplaced-memory-grants") == after
    assert not fixes(MEMORY + before, "misplaced-memory-grants")[0].safe


@pytest.mark.parametrize(("again", "is_safe"), [(A, True), ("- path: user.a\n  access: readwrite\n", False)])
def test_a_duplicate_is_removed(again, is_safe):
    assert rewritten(context(grants(A + again + B)), "duplicate-grant") == context(grants(A + B))
    assert fixes(MEMORY + context(grants(A + again)), "duplicate-grant")[0].safe == is_safe


def test_a_slip_is_changed_to_the_near_path():
    memory = "MEMORY:\n  persistent:\n    - user.country\n    - user.customer_id\n"
    source = memory + context(grants('- path: "user.customer"\n'))
    assert findings(source)[0].message.endswith("MEMORY. Did you mean 'user.customer_id'?")
    assert fixed(source, UNDECLARED) == memory + context(grants('- path: "user.customer_id"\n'))


def test_a_shared_namespace_does_not_make_a_path_near():
    source = "MEMORY:\n  - workflow.age\n" + context(grants("- path: workflow.tax\n"))
    assert [fix.title for fix in fixes(source, UNDECLARED)] == ["Declare 'workflow.tax' in MEMORY"]


@pytest.mark.parametrize(
    ("memory", "item", "after"),
    [
        (MEMORY, "user.seat", f"{MEMORY}    - PATH: user.seat\n      SCOPE: user\n"),
        (MEMORY, "region", f"{MEMORY}  session:\n    - region\n"),
        ("", "workflow.x", "\nMEMORY:\n  persistent:\n    - PATH: workflow.x\n      SCOPE: execution_tree\n"),
        ("MEMORY:\n", "n\n  access: readwrite", "MEMORY:\n  persistent:\n    - PATH: n\n      SCOPE: execution_tree\n"),
        ("MEMORY:\n  session: []\n", "region", "MEMORY:\n  session: [region]\n"),
    ],
)
def test_a_path_is_declared(memory, item, after):
    route = context(grants(f"- path: {item}\n"))
    assert fixed(memory + route, UNDECLARED, "Declare") == after + route


def test_another_agents_declaration_is_copied():
    declaration = '    - PATH: user.seat\n      TYPE: string\n      DESCRIPTION: "Where they sit"\n'
    other = f'# file: agents/other.agent.abl\nAGENT: Other\nGOAL: "b"\nMEMORY:\n  persistent:\n{declaration}'
    route = context(grants("- path: user.seat\n"))
    assert (
        fixed(MEMORY + route + other, UNDECLARED, "Declare 'user.seat' as Other")
        == MEMORY + declaration + route + other
    )


GATHER = 'GATHER:\n  city:\n    prompt: "Where?"\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (context(grants("- path: city\n")), handoff("PASS: [city]\n")),
        (context("pass: [input]\n" + grants("- path: city\n")), context("pass: [input, city]\n")),
        (context(grants("- path: city\n") + "pass:\n  - input\n"), context("pass:\n  - input\n  - city\n")),
        (delegate(under("MEMORY_GRANTS:", "- path: city\n")), delegate("INPUT:\n  city: city\n")),
    ],
)
def test_a_gathered_field_is_passed_instead(before, after):
    assert "PASS" in findings(GATHER + before, UNDECLARED)[0].message
    assert fixed(GATHER + before, UNDECLARED) == GATHER + after


WANTS_WRITE = context(grants("- path: x.y\n  access: readwrite\n"))
WRITABLE = "    - PATH: x.y\n      SCOPE: execution_tree\n"


def test_illegal_access_prefers_read():
    source = "MEMORY:\n  - x.y\n" + WANTS_WRITE
    assert [(fix.preferred, fix.safe) for fix in fixes(source, ILLEGAL)] == [(True, False), (False, False)]
    assert fixed(source, ILLEGAL) == source.replace("readwrite", "read")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  persistent:\n    - PATH: x.y\n", f"  persistent:\n{WRITABLE}"),
        (
            "  persistent:\n    - PATH: x.y\n      SCOPE: user\n      ACCESS: read\n",
            f"  persistent:\n{WRITABLE}      ACCESS: readwrite\n",
        ),
        ("  session:\n    - x.y\n      INITIAL: 0\n", f"  persistent:\n{WRITABLE}      DEFAULT_VALUE: 0\n"),
        ("  READS: [a.b, x.y]\n", f"  READS: [a.b]\n  persistent:\n{WRITABLE}"),
    ],
)
def test_illegal_access_can_change_the_declaration(before, after):
    assert fixed(f"MEMORY:\n{before}{WANTS_WRITE}", ILLEGAL, "Declare") == f"MEMORY:\n{after}{WANTS_WRITE}"


def test_yaml_is_fixed_in_lower_case():
    source = "# file: desk.agent.yaml\nagent: Desk\ndelegate:\n  - agent: Billing\n    grant_memory: [user.a]\n"
    assert fixed(source, "E322").endswith(
        text("""
        delegate:
          - agent: Billing
            memory_grants:
              - path: user.a
                access: read
    """)
    )
    assert "\nmemory:\n  persistent:\n    - path: user.a\n      scope: user\n" in fixed(source, UNDECLARED)
