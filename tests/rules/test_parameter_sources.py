from textwrap import indent

import pytest

from support.rules import findings, fixed, marks

ACCESS = "    context_access:\n      read: [user.card, member]\n"
UNREADABLE = "TOOL_PARAM_CONTEXT_KEY_NOT_READABLE"
UNRESOLVED = "TOOL_PARAM_EXPRESSION_UNRESOLVED"


def parameter(lines, access=ACCESS):
    head = "TOOLS:\n  loans(card: string, limit: number) -> object\n    params:\n      card:\n"
    return f"{head}{indent(lines, ' ' * 8)}\n{access}"


def computed(expression):
    return parameter(f'source: computed\nvalue: "{expression}"')


@pytest.mark.parametrize(
    "source",
    [
        parameter("source: runtime\nvalue: user.card"),
        parameter("default_source: System\nvalue: member.card"),
        parameter('source: system\ndefault: "1"'),
        parameter("source: lookup(cards)\nkey: main"),
        parameter("source: runtime\ncontext_access:\n  read: [card]", access=""),
        computed("COALESCE(context.member.card, session.callerContext.card, limit)"),
        computed("context.member.cards.filter(each, each.active)[0]"),
        computed("'fixed'"),
    ],
)
def test_valid_sources(source):
    assert marks(source) == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (parameter("source: session\nvalue: member"), "TOOL_PARAM_SOURCE_UNKNOWN session"),
        (parameter("source: string"), "TOOL_PARAM_SOURCE_UNKNOWN string"),
        (parameter("source: config\nvalue: member"), "TOOL_PARAM_VALUE_IGNORED value"),
        (parameter("value: member"), "TOOL_PARAM_VALUE_IGNORED value"),
        (parameter("source: runtime"), f"{UNREADABLE} card"),
        (computed("TRIM(context.other)"), f"{UNREADABLE} context.other"),
        (computed("TRIM(member)"), f"{UNRESOLVED} member"),
        (computed("card"), f"{UNRESOLVED} card"),
    ],
)
def test_one_mistake_gives_one_warning(source, expected):
    assert marks(source) == [f"warning {expected}"]


@pytest.mark.parametrize(
    ("source", "code", "wrong", "right"),
    [
        (parameter("source: session\nvalue: member"), "TOOL_PARAM_SOURCE_UNKNOWN", "session", "runtime"),
        (parameter("source: runtime\nvalue: session.member"), UNREADABLE, "session.member", "member"),
        (parameter("source: runtime\nvalue: membr"), UNREADABLE, "membr", "member"),
        (computed("context.membr"), UNREADABLE, "membr", "member"),
        (computed("session.member"), UNRESOLVED, "session.member", "context.member"),
        (computed("contxt.member"), UNRESOLVED, "contxt", "context"),
        (computed("session.userID"), UNRESOLVED, "userID", "userId"),
    ],
)
def test_the_near_choice_is_offered(source, code, wrong, right):
    assert fixed(source, code, "Change") == source.replace(wrong, right)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (ACCESS, ACCESS.replace("member", "member, card")),
        ("", "    context_access:\n      read: [card]\n"),
        ("    context_access:\n      write: [a]\n", "    context_access:\n      write: [a]\n      read: [card]\n"),
    ],
)
def test_the_key_can_be_added_to_the_tool(before, after):
    assert fixed(parameter("source: runtime", before), UNREADABLE, "Let") == parameter("source: runtime", after)


@pytest.mark.parametrize(
    ("lines", "held", "expected"),
    [
        ("source: runtime\nvalue: member", "number", ["member"]),
        ("source: runtime\nvalue: member", "date", []),
        ('source: expr\nvalue: "context.member"', "array", ["context.member"]),
        ('source: expr\nvalue: "TO_STRING(context.member)"', "number", []),
    ],
)
def test_a_variable_is_not_converted(lines, held, expected):
    source = parameter(lines) + f"MEMORY:\n  session:\n    - member\n      TYPE: {held}\n"
    assert [found.subject for found in findings(source, "TOOL_PARAM_CONTEXT_TYPE_MISMATCH")] == expected


def test_typing_a_parameter_draws_no_flood():
    source = computed("TRIM(context.member)")
    start = source.index("source:")
    for end in range(start, source.index("    context_access")):
        typed = source[:end] + "\n" + ACCESS
        assert len(findings(typed)) <= 1, typed


def call(signature, details, argument):
    tool = f"TOOLS:\n  loans({signature}) -> object\n{indent(details, '    ')}"
    return f"{tool}\nON_START:\n  CALL: loans\n    WITH:\n      {argument}"


@pytest.mark.parametrize(
    ("signature", "details", "argument", "is_stopped"),
    [
        ("card: string", "", 'card: ""', True),
        ("user_id: string", "", "user_id: ''", True),
        ("card: string", "", 'card: " "', False),
        ("card?: string", "", 'card: ""', False),
        ('card: string = "1"', "", 'card: ""', False),
        ("session_id: string", "", 'session_id: ""', False),
        ("card: string", "params:\n  card:\n    source: config", 'card: ""', False),
        ("card: string", "params:\n  card:\n    hidden: true", 'card: ""', False),
        ("card: string", "params:\n  card:\n    visibility:\n      model: false", 'card: ""', False),
        ("card: string", 'process:\n  before:\n    params:\n      card: "1"', 'card: ""', False),
    ],
)
def test_an_empty_text_for_a_required_parameter(signature, details, argument, is_stopped):
    expected = [f"warning CALL_WITH_REQUIRED_PARAM_EMPTY {argument[-2:]}"] if is_stopped else []
    assert marks(call(signature, details, argument)) == expected
