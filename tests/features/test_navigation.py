import re

import pytest

from abl_lsp.features import navigation
from abl_lsp.features.hover import hover
from abl_lsp.features.outline import search_symbols
from abl_lsp.features.signature_help import signature_help
from support.projects import at_cursor
from support.rules import text

PROJECT = text("""
    SUPERVISOR: Desk
    GOAL: "Route *people*"
    MEMORY:
      persistent:
        - PATH: case.id
          SCOPE: execution_tree
          TYPE: string
          DESCRIPTION: "See [this](x) <b>"
    HANDOFF:
      - TO: Billing
        CONTEXT:
          pass: [city]
          history: last_2
          memory_grants:
            - path: case.id
              access: readwrite
    GATHER:
      city:
        prompt: "Where?"
    # file: billing.agent.abl
    AGENT: Billing
    GOAL: "Bill in {{city}}"
    TOOLS:
      file: "shop.tools.abl" [book]
    DELEGATE:
      - TO: Audit
        MEMORY_GRANTS:
          - path: granted_memory.case.id
    FLOW:
      pay:
        REASONING: false
        SET: granted_memory.case.id = UPPER(granted_memory.case.id)
        CALL: book
          WITH:
            seat: input
        THEN: pay # LOWER(
    # file: audit.agent.abl
    AGENT: Audit
    GOAL: "Check {{granted_memory.case.id}}"
    # file: shop.tools.abl
    TOOLS:
      book(seat: string, day?: date) -> {code: string}
        description: "Book a seat"
    # abl: ignore-file[E322]
""")


def at(marked):
    """The position that `$0` marks, in the first place where the project has this text."""
    assert marked.replace("$0", "") in PROJECT
    return at_cursor(PROJECT.replace(marked.replace("$0", ""), marked, 1))[:3]


def shown(place):
    line, start, _, end = place.span
    content = place.file.text.lines[line]
    return f"{content[:start]}<{content[start:end]}>{content[end:]}".strip()


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("UPPER(gran$0ted_memory", ["- path: <case.id>"]),
        ("{{granted_memory.ca$0se.id", ["- path: <granted_memory.case.id>"]),
        ("path: case.id$0", ["- PATH: <case.id>"]),
        ("TO: $0Billing", ["AGENT: <Billing>"]),
        ("THEN: p$0ay", ["<pay>:"]),
        ("CALL: b$0ook", ["<book>(seat: string, day?: date) -> {code: string}"]),
        ("se$0at: input", ["book(<seat>: string, day?: date) -> {code: string}"]),
        ("[ci$0ty]", ["<city>:"]),
        ("{{ci$0ty}}", ["pass: [<city>]"]),
        ("in$0put", []),
        ("Rou$0te", []),
    ],
)
def test_definition(marked, expected):
    assert list(map(shown, navigation.definition(*at(marked)))) == expected


def test_highlights_tell_reads_from_writes_within_the_file():
    assert [hit.use.role for hit in navigation.highlights(*at("UPPER(gran$0ted"))] == ["read", "write", "read"]


def test_references_can_leave_out_the_declaration():
    hits = navigation.references(*at("AGENT: Au$0dit"), with_declarations=False)
    assert [shown(hit.place) for hit in hits] == ["- TO: <Audit>"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("BIL", [("Billing", "agent", "")]),
        ("csid", [("case.id", "variable", "Desk")]),
        ("pay", [("pay", "step", "Billing")]),
    ],
)
def test_workspace_symbols(query, expected):
    assert [match[:3] for match in search_symbols([at("$0GOAL")[0].project], query)] == expected


@pytest.mark.parametrize("marked", ["TO: Bil$0ling", "REASON$0ING"])
def test_call_hierarchy_walks_handoffs_and_delegations(marked):
    member, *position = at(marked)
    agent = navigation.agent_at(member, *position)
    calls = navigation.incoming_calls(member, agent) + navigation.outgoing_calls(member, agent)
    assert [(call.agent.name, *map(shown, call.places)) for call in calls] == [
        ("Desk", "- TO: <Billing>"),
        ("Audit", "- TO: <Audit>"),
    ]


def test_hover_on_a_declaration_says_who_can_see_it():
    assert hover(*at("PATH: ca$0se")).markdown + "\n" == text(r"""
        `case.id` (execution\_tree, readwrite, string)

        See \[this\]\(x\) \<b\>

        | Agent | Read | Write | How |
        | --- | --- | --- | --- |
        | `Desk` | yes | **yes** | declares it |
        | `Billing` | yes | **yes** | handoff from Desk |
        | `Audit` | yes | no | delegate from Billing, onward from Desk |
    """)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("AGENT: Bil$0ling", "| `Desk` | handoff | `case.id` (**readwrite**) | `city` | last\\_2 |"),
        ("SUPERVISOR: De$0sk", "Route \\*people\\*\n\nNo route leads here."),
        ("{{granted_memory.ca$0se.id", "| `Audit` | yes | no |"),
        ("history: la$0st_2", "The target sees the last 2 messages."),
        ("access: read$0write", "The target can read the value and change it.\n\nOther values: `read`"),
        ("SCOPE: exec$0ution_tree", "Kept for this chain"),
        ("TYPE: str$0ing", "Other values: `number`"),
        ("SCO$0PE", "`user`, `project`, `execution_tree`"),
        ("UPP$0ER(", "`UPPER(text) -> string`"),
        ("CALL: b$0ook", "Book a seat"),
        ("se$0at: input", "`seat: string` (required)"),
        ("[ci$0ty]", "field `city` (string)\n\nWhere?"),
        ("in$0put", "The user's message."),
        ("[E3$022]", "**E322**"),
    ],
)
def test_hover(marked, expected):
    assert expected in hover(*at(marked)).markdown


@pytest.mark.parametrize("marked", ["Rou$0te", "# LOW$0ER("])
def test_no_hover_on_prose_or_comments(marked):
    assert hover(*at(marked)) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("SET: a = ROUND($0", "ROUND n"),
        ("SET: a = ROUND(ADD(1, 2), $0)", "ROUND decimals?"),
        ('SET: a = REPLACE("a, (b", [1, $0', "REPLACE find"),
        ('CHECK: "LENGTH($0"', "LENGTH value"),
        ('RESPOND: "It is {{MASK(a, $0}}"', "MASK pattern"),
        ("CALL: book($0", "book seat: string"),
        ("CALL: book(day: $0", "book day: date"),
        ("SET: a = ROUND(1)$0", None),
        ("SET: a = 1 # ROUND($0", None),
        ('RESPOND: "ROUND($0"', None),
    ],
)
def test_signature_help(line, expected):
    found = signature_help(*at_cursor(re.sub("THEN: pay.*", line, PROJECT))[:3])
    assert (found and f"{found.function.name} {found.function.parameters[found.active_parameter]}") == expected
