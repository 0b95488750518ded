import re

import pytest

from abl_lsp.document.document import Document
from abl_lsp.features.completion import complete
from abl_lsp.features.cursor import nodes_of
from abl_lsp.features.hover import hover
from abl_lsp.features.signature_help import signature_help
from abl_lsp.schema.documents import AGENT_DOCUMENT, PROFILE_DOCUMENT, TOOLS_DOCUMENT
from abl_lsp.semantics.levels import reindent
from abl_lsp.text import Text
from support.projects import MAIN, at_cursor, build
from support.rules import marks, text

DESK = text("""
    AGENT: Desk
    GOAL: "Help"
    INTENTS:
      refund: "Money back"
    TEMPLATES:
      hello: "Hello"
    TOOLS:
      find(city: string, day?: date) -> {total: number}
    MEMORY:
      session:
        - region
      persistent:
        - PATH: workflow.customer_id
          SCOPE: execution_tree
          TYPE: string
          DESCRIPTION: "Who is calling"
        - PATH: user.tier
          ACCESS: read
""")
OTHERS = text("""
    # file: agents/hub.agent.abl
    SUPERVISOR: Hub
    MEMORY:
      persistent:
        - PATH: case.id
          SCOPE: execution_tree
        - user.name
    HANDOFF:
      - TO: Desk
        CONTEXT:
          memory_grants:
            - path: case.id
              access: readwrite
            - path: user.name
    # file: tools/shop.tools.abl
    TOOLS:
      book(seat: string) -> {code: string}
      cancel(code: string) -> {done: boolean}
    # file: behavior_profiles/brief.behavior_profile.abl
    BEHAVIOR_PROFILE: brief
""")
PATHS = ["region", "workflow.customer_id", "user.tier"]
GRANTED = ["granted_memory.case.id", "granted_memory.user.name"]
PASSED_ON = ["case.id", "user.name"]
IMPORT = 'TOOLS:\n  file: "../tools/shop.tools.abl" [book]\n'


def nested(frame, lines):
    margin = re.search(r"( *)\.\.\.", frame)[1]
    return frame.replace("...", lines.replace("\n", "\n" + margin))


def route(lines):
    return nested("HANDOFF:\n  - TO: Billing\n    ...\n    RETURN: true\n", lines)


def context(lines):
    return route(nested("CONTEXT:\n  ...", lines))


def grants(lines):
    return context(nested("memory_grants:\n  ...", lines))


def step(lines):
    return nested("FLOW:\n  ask:\n    REASONING: false\n    ...\n  wrap-up:\n    REASONING: true\n", lines)


def completions(source, trigger=""):
    member, line, column, _ = at_cursor(DESK + source + "\n" + OTHERS)
    return complete(member, line, column, trigger)


def labels(source, trigger=""):
    return [item.label for item in completions(source, trigger).items]


def expanded(snippet):
    """With the default of each tab stop, and a word in each empty one."""
    return re.sub(r"\$\{\d:([^}]*)\}|\$\{\d\|(\w*)[^}]*\}|\$\d", lambda stop: stop[1] or stop[2] or "x", snippet)


def accept(member, line, column, label, tab_size=2, use_tabs=False):
    """The text once an item is accepted. As VS Code does, indent a snippet's lines and normalize their indentation."""
    found = complete(member, line, column)
    item = next(item for item in found.items if item.label == label)
    margin = re.match(r"\s*", member.document.text.lines[line])[0] if item.margin is None else item.margin

    def indentation(match):
        columns = len((margin + match[1]).expandtabs(tab_size))
        return "\n" + ("\t" * (columns // tab_size) + " " * (columns % tab_size) if use_tabs else " " * columns)

    inserted = re.sub(r"\n([ \t]*)", indentation, expanded(item.snippet) or item.label)
    edits = item.edits if item.margin is None else [*item.edits, reindent(member.document, line, item.margin)]
    return member.document.text.apply([*(edit.change for edit in edits), (found.span, found.lead + inserted)])


def with_tabs(source):
    return re.sub(r"(?m)^(?:  )+", lambda margin: "\t" * (len(margin[0]) // 2), source)


@pytest.mark.parametrize(
    "save",
    [str, with_tabs, lambda source: source.replace("\n", "\r\n"), lambda source: source.partition("$0")[0] + "$0"],
    ids=["plain", "tabs", "crlf", "end of file"],
)
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (grants("- path: $0"), PATHS),
        (grants("- path:$0"), PATHS),
        (grants("- path: $0 # why"), PATHS),
        (grants("- path: workflow.cu$0st\n  access: read"), PATHS),
        (grants('- path: "$0"'), PATHS),
        (grants("- path: 'work$0"), PATHS),
        (grants("- access: read\n  path: $0"), PATHS),
        (context("memory_grants:\n- path: $0"), PATHS),
        (grants("- path: region$0"), PATHS),
        (grants('- path: "region"\n- path: execution_tree.workflow.customer_id\n- path: $0'), ["user.tier"]),
        (grants("- path: exec$0"), [*PATHS, "execution_tree.workflow.customer_id"]),
        (grants("- path: execution_tree.$0"), ["execution_tree.workflow.customer_id"]),
        ("DELEGATE:\n  - TO: Billing\n    MEMORY_GRANTS:\n      - path: $0\n", PATHS),
        (grants("- path: workflow.customer_id\n  access: $0"), ["read", "readwrite"]),
        (grants('- path: "execution_tree.workflow.customer_id"\n  access: "r$0"'), ["read", "readwrite"]),
        (grants("- path: region\n  access: $0"), ["read"]),
        (grants("- path: user.tier\n  access: $0"), ["read"]),
        (grants("$0"), ["- path:"]),
        (grants("- path: region\n$0"), ["- path:"]),
        (grants("- path: region\npa$0"), ["- path:"]),
        (grants("- path: region\n  $0"), ["access"]),
        (grants("- $0"), ["path:", "path", "access"]),
    ],
)
def test_grants(source, expected, save):
    source = save(DESK + source)
    above = Text(source.partition("$0")[0]).lines
    member = build({MAIN: source.replace("$0", "")})[MAIN]
    assert [item.label for item in complete(member, len(above) - 1, len(above[-1])).items] == expected


def test_a_path_shows_its_declaration():
    item = completions(grants("- path: $0")).items[1]
    assert (item.detail, item.documentation) == ("execution_tree, readwrite, string", "Who is calling")


def test_a_granted_path_shows_its_access_and_callers():
    found = completions(step('RESPOND: "{{granted_memory.$0}}"'))
    assert [item.detail for item in found.items] == ["readwrite from Hub", "read from Hub"]
    assert found.needs_project


def test_each_agent_of_a_file_has_its_own_paths():
    assert labels("AGENT: Other\nMEMORY:\n  session:\n    - own\n" + grants("- path: $0")) == ["own"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (grants("- {path: $0}"), PATHS + PASSED_ON),
        (grants("- {path: workflow.customer_id, access: $0}"), ["read", "readwrite"]),
        (context("memory_grants: [{path: region}, {path: $0}]"), PATHS[1:] + PASSED_ON),
        (grants("- {$0}"), ["path", "access"]),
        (grants("- {path: region, a$0}"), ["access"]),
        (grants("- {pa$0th: region, access: read}"), ["path"]),
        (context("memory_grants: [{path: region}, {$0}]"), ["path", "access"]),
        (context("history: { mode: last_n, $0 }"), ["count"]),
        (context("history: {mode: last_n,\n  $0}"), ["count"]),
        (route("CONTEXT: {history: none, $0"), ["pass", "summary", "set", "memory_grants"]),
        (route("REMOTE: {auth: {$0}}"), ["type", "header"]),
        (route("REMOTE: {protocol: $0}"), ["a2a", "rest"]),
        (step("CALL: find\n  WITH: {city: region, $0}"), ["day"]),
        (step("CALL: find\n  WITH: {city: granted_memory.$0}"), GRANTED),
        ("HANDOFF:\n  - TO: $0", ["Billing", "Hub"]),
        (route("") + step("DO:\n  - HANDOFF: $0"), ["Billing"]),
        (step("THEN: HANDOFF $0"), ["Billing", "Hub"]),
        ("MEMORY:\n  session:\n    - seat\n      MODEL_WRITERS: [Hub, $0]", ["Billing", "Desk"]),
        ("USE BEHAVIOR_PROFILE: $0", ["brief"]),
        ("USE BEH$0", ["USE BEHAVIOR_PROFILE"]),
        (step("THEN: $0"), ["ask", "wrap-up", "COMPLETE", "ESCALATE", "HANDOFF"]),
        (step('THEN: "$0"'), ["ask", "wrap-up", "COMPLETE", "ESCALATE", "HANDOFF"]),
        (step("ON_FAIL: GOTO $0"), ["ask", "wrap-up"]),
        (step("") + "  steps: [ask, $0", ["wrap-up"]),
        (step("") + "  steps:\n    - ask\n    - $0", ["wrap-up"]),
        (step("") + "  ask -> $0", ["ask", "wrap-up"]),
        (step("CALL: $0"), ["find"]),
        (IMPORT + step("CALL: $0"), ["find", "book"]),
        (IMPORT.replace("book", "book, $0"), ["cancel"]),
        (step("CALL: find\n  WITH:\n    $0"), ["city", "day"]),
        (step("CALL: find\n  WITH:\n    city: region\n    d$0"), ["day"]),
        (IMPORT + step("CALL: book\n  WITH:\n    $0"), ["seat"]),
        ("CONSTRAINTS:\n  always:\n    - REQUIRE region IS SET BEFORE calling $0", ["find"]),
        (step("RESPOND: TEMPLATE($0)"), ["hello"]),
        (route('WHEN: intent.category == "$0"'), ["refund"]),
        (route('WHEN: intent.category IN ["other", "$0'), ["refund"]),
        (route("WHEN: region IS $0"), ["SET", "NOT SET"]),
        (route("LOCATION: $0"), ["local", "remote"]),
        (step("GATHER:\n  - city: required\n  - day: $0"), ["required", "optional"]),
        (step("CORRECTIONS: $0"), ["true", "false"]),
        ("MEMORY:\n  recall:\n    - ON: session:$0", ["session:start", "session:end"]),
        ("MEMORY:\n  recall:\n    - ON: agent:$0", ["Billing", "Desk", "Hub"]),
        (context("history: none\n$0"), ["pass", "summary", "set", "memory_grants"]),
        (route("WHEN: granted_memory.$0"), GRANTED),
        (route('WHEN: "granted_memory.$0"'), GRANTED),
        (step('RESPOND: "Hi {{granted_memory.$0'), GRANTED),
        (step("RESPOND: |\n  # Title {{#if granted_memory.$0}}"), GRANTED),
        (step("SET:\n  granted_memory.$0"), GRANTED),
        (step("SET: reg$0 = 1"), ["granted_memory.case.id", "region", "workflow.customer_id"]),
    ],
)
def test_offers_exactly(source, expected):
    assert labels(source) == expected


@pytest.mark.parametrize(
    ("source", "wanted", "unwanted"),
    [
        ("$0", "FLOW HANDOFF GATHER", "AGENT GOAL MEMORY MODE"),
        ("FL$0\n" + route(""), "FLOW", "HANDOFF"),
        ("BEHAVIOR_PROFILE: terse\nWHEN: true\nP$0", "PRIORITY INSTRUCTIONS FLOW", "WHEN"),
        (route("$0"), "WHEN CONTEXT", "TO RETURN memory_grants MEMORY_GRANTS"),
        (context("mem$0"), "memory_grants", "MEMORY_GRANTS grant_memory"),
        ("DELEGATE:\n  - TO: Billing\n    M$0", "MEMORY_GRANTS", "memory_grants CONTEXT"),
        (step("TH$0\nRESPOND: Hi"), "THEN CALL", "REASONING RESPOND"),
        (route("WHEN: $0"), "region input LENGTH granted_memory.user.name", ""),
        (route("WHEN: the caller is upset AND r$0"), "region", ""),
        (route("WHEN: region IS NOT SET AND NOT (r$0"), "region", ""),
        (route("WHEN: |\n  region IS SET\n  AND r$0"), "region", ""),
        (step("SET: seat = 1\nCHECK: se$0at > 0"), "seat", ""),
        (step("SET:\n  seat = ADD(1, $0"), "region", ""),
        (step('CALL: find(city: "Oslo", $0'), "day region", "city"),
        (step("CHECK: region == t$0"), "true", ""),
        (step("CALL: find(city: $0)"), "region", "day"),
        (IMPORT + step('CALL: book\n  AS: trip\nRESPOND: "{{trip.$0}}"'), "trip.code", ""),
        ("CONSTRAINTS:\n  always:\n    - REQUIRE $0", "region", ""),
        (context("pass: [region, $0]"), "user.tier", "region LENGTH"),
        (context("pass: [\n  region,\n  $0\n]"), "user.tier", "region"),
        ("# abl: ignore[E322, unk$0", "unknown-key", ""),
        ("# abl: ignore-file[E322, $0] why", "unknown-key", ""),
        ("# abl: ignore[E322] unk$0", "", "unknown-key"),
        (step("THEN: HANDOFF Bil-$0"), "Billing", ""),
        (step("THEN: ESCALATE with REASON: HANDOFF $0"), "", "Billing"),
    ],
)
def test_offers_among_others(source, wanted, unwanted):
    offered = set(labels(source))
    assert offered >= set(wanted.split())
    assert not offered & set(unwanted.split())


@pytest.mark.parametrize(
    "source",
    [
        grants("# - path: $0"),
        grants("- path: region # $0"),
        grants("- path: region $0"),
        grants('- path: "region"$0'),
        grants('- path: ""$0'),
        grants("$0- path: region"),
        context("memory_grants: $0"),
        context("pass: [region] $0"),
        context('summary: "path: $0"'),
        "PERSONA: |\n  memory_grants:\n    - path: $0",
        "PERSONA: |\n  Kind.\n  $0",
        "LIMITATIONS:\n  - $0",
        step("RESPOND: |\n  Hello.\n  $0"),
        step("RESPOND: Hello\n  and$0 welcome"),
        step('RESPOND: "{{region}} $0"'),
        step('RESPOND: "{{#$0"'),
        step("# {{$0"),
        step("ON_FAIL: Sorry, we are calling $0"),
        step('ON_FAIL: "$0"'),
        step("CHECK: region > 1.$0"),
        step('CHECK: region == "r$0"'),
        route('WHEN: "the c$0"'),
        route("WHEN: the c$0"),
        route("WHEN: the caller wants a refund or r$0"),
        route("WHEN: caller is not r$0"),
        route('WHEN: intent.category IN ["refund"$0'),
        "AGENT: $0",
    ],
)
def test_is_silent(source):
    assert labels(source) == []


@pytest.mark.parametrize(
    ("source", "opens"),
    [
        (grants("- path: $0"), True),
        (grants("- $0"), True),
        (grants('- path: "$0"'), True),
        (step("THEN: $0"), True),
        (step("CLEAR: $0"), True),
        (context("pass: [$0]"), True),
        (route("WHEN: intent.category == $0"), True),
        (step('RESPOND: "{{$0}}"'), True),
        (step("SET:\n  granted_memory.$0"), True),
        (step("$0"), False),
        (step("SET: $0"), False),
        (step("CALL: find\n  AS: $0"), False),
        (step("SET: seat = {$0"), False),
        (step("RESPOND: $0"), False),
        (route("WHEN: $0"), False),
        (route("WHEN: region == $0"), False),
        (route("WHEN: region IN [$0"), False),
        (route("WHEN: the caller is angry.$0"), False),
        ("MEMORY:\n  session:\n    - $0", False),
        (step("GATHER:\n  - $0"), False),
    ],
)
def test_a_trigger_character_opens_a_list_only_where_it_helps(source, opens):
    assert bool(labels(source, trigger=source.partition("$0")[0][-1])) == opens


@pytest.mark.parametrize(
    ("frame", "typed", "label", "expected"),
    [
        (grants, "- path: workflow.cu$0", PATHS[1], "- path: workflow.customer_id"),
        (grants, '- path: "work$0flow.old" # why', PATHS[1], '- path: "workflow.customer_id" # why'),
        (grants, "- path:$0", "region", "- path: region"),
        (grants, "pa$0", "- path:", "- path: x\n  access: read"),
        (grants, "-$0", "path:", "- path: x\n  access: read"),
        (context, "mem$0", "memory_grants", "memory_grants:\n  - path: x"),
        (context, "hist$0x: none", "history", "history: none"),
        (route, "CONTEXT: {hi$0}", "history", "CONTEXT: {history: }"),
        (route, "CONTEXT: {hi$0: none}", "history", "CONTEXT: {history: none}"),
        (context, "mem$0\n  - path: region", "memory_grants", "memory_grants:\n  - path: region"),
        (route, "CON$0\n  history: none", "CONTEXT", "CONTEXT:\n  history: none"),
        (context, "pass:$0", "region", "pass: region"),
        (context, "pass: [region,us$0]", "user.tier", "pass: [region,user.tier]"),
        (route, "WHEN: intent.category == $0", "refund", 'WHEN: intent.category == "refund"'),
        (route, "WHEN: LEN$0", "LENGTH", "WHEN: LENGTH(x)"),
        (route, "WHEN: LEN$0(region) > 1", "LENGTH", "WHEN: LENGTH(region) > 1"),
        (step, "THEN: wrap-$0", "wrap-up", "THEN: wrap-up"),
        (step, "THEN: wr$0ap-down", "ask", "THEN: ask"),
        (step, 'RESPOND: "😀 {{granted_memory.c$0}}."', GRANTED[0], 'RESPOND: "😀 {{granted_memory.case.id}}."'),
        ("MEMORY:\n  recall:\n    - {}\n".format, "ON: session:s$0", "session:start", "ON: session:start"),
    ],
)
def test_accepting(frame, typed, label, expected):
    member, line, column, _ = at_cursor(DESK + frame(typed) + OTHERS)
    assert str(accept(member, line, column, label)) == DESK + frame(expected)


GRANT = "HANDOFF:\n  - TO: Billing\n    CONTEXT:\n      memory_grants:\n        - path: region\n"
FULL_GRANT = GRANT + "          access: read\n"


def accepted(source, label):
    member, line, column, _ = at_cursor(DESK + source + "\n" + OTHERS)
    return str(accept(member, line, column, label)).removeprefix(DESK).removesuffix("\n")


@pytest.mark.parametrize(
    ("above", "typed", "label", "expected"),
    [
        (FULL_GRANT, "          - path: $0", "user.tier", "        - path: user.tier"),
        (FULL_GRANT, "          - $0", "path", "        - path: "),
        (FULL_GRANT, "          $0", "- path:", "        - path: x\n          access: read"),
        (FULL_GRANT, "          RET$0", "RETURN", "    RETURN: "),
        (FULL_GRANT, "          hi$0", "history", "      history: "),
        (FULL_GRANT, "          FL$0", "FLOW", "FLOW:\n  x"),
        (FULL_GRANT, "        - T$0", "TO", "  - TO: "),
        (FULL_GRANT, "          RETURN: $0", "true", "    RETURN: true"),
        (GRANT, "        access: r$0", "read", "          access: read"),
        (GRANT, "WHE$0", "WHEN", "    WHEN: "),
    ],
)
def test_a_wrongly_indented_line_is_completed_and_moved(above, typed, label, expected):
    assert accepted(above + typed, label) == above + expected


def test_a_new_name_is_not_taken_for_a_key_of_another_level():
    assert "AS" not in labels(step("CALL: find\n  WITH:\n    city: region\n    a$0"))
    assert "AS" in labels(step("CALL: find\n  WITH:\n    city: region\n    A$0"))


def test_the_route_snippet_says_which_history_the_target_gets():
    (snippet,) = (item.snippet for item in completions("HANDOFF:\n  $0").items)
    assert "CONTEXT:\n    history: ${3|none,summary_only,last_5,full|}" in snippet


def test_the_route_snippet_adds_no_key_that_is_there():
    below = '    WHEN: "asks about a bill"\n    RETURN: true'
    expected = "HANDOFF:\n  - TO: x\n    CONTEXT:\n      history: none\n"
    assert accepted("HANDOFF:\n  - $0\n" + below, "TO:") == expected + below


def test_a_granted_path_is_declared_as_it_is_passed_on():
    result = accepted(grants("- path: $0"), "case.id")
    assert result.startswith("    - PATH: case.id\n      SCOPE: execution_tree\nHANDOFF:")
    assert "- path: case.id" in result
    assert marks(DESK + result + OTHERS, "INVALID_HANDOFF_MEMORY_GRANT") == []
    assert "case.id" not in labels(grants("- path: case.id\n- path: $0"))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("context:\n  memory_grants:\n    - path: $0", ["region", "user.tier"]),
        ("memory_grants:\n  - path: region\n  - path: '$0'", ["user.tier"]),
        ("memory_grants:\n  $0", ["- path:"]),
        ("$0", []),
        ("when: r$0", []),
        ("when: |\n  r$0", []),
    ],
)
def test_yaml_completes_grants_and_nothing_else(lines, expected):
    frame = text("""
        # file: agents/desk.agent.yaml
        agent: Desk
        memory:
          session:
            - name: region
          persistent:
            - path: user.tier
        handoff:
          - to: Billing
            ...
    """)
    member, line, column, _ = at_cursor(nested(frame, lines))
    assert [item.label for item in complete(member, line, column).items] == expected


def test_a_long_list_is_cut_to_what_matches():
    many = "MEMORY:\n  session:\n" + "".join(f"    - seat_{number}\n" for number in range(300))
    found = completions(many + grants("- path: seat_299$0"))
    assert ([item.label for item in found.items], found.is_partial) == (["seat_299"], True)


def snippets():
    """For each snippet of the schema: a file name, the shortest way down to where it is offered, and its row."""
    pending = [
        (MAIN, "AGENT: Desk\n", "", AGENT_DOCUMENT),
        ("brief.behavior_profile.abl", "BEHAVIOR_PROFILE: brief\n", "", PROFILE_DOCUMENT),
        ("shop.tools.abl", "", "", TOOLS_DOCUMENT),
    ]
    seen = set()
    for name, above, margin, holder in pending:
        for row in filter(None, (*holder.keys, holder.item, holder.named, holder.line)):
            if row in seen or row.hidden:
                continue
            seen.add(row)
            if row.snippet:
                yield pytest.param(name, f"{above}{margin}", row, id=f"{holder.name} {row.snippet[:12]}")
            head = f"{row.name}:" if row.name else "name:" if row is holder.named else "-"
            if row.snippet and not row.name:
                head = expanded(row.snippet).partition("\n")[0]
            pending.append((name, f"{above}{margin}{head}\n", margin + "  ", row))


def nesting(name, content):
    nodes = [node for entry in Document(name, content).entries for node in nodes_of(entry)]
    return [(node.line, node.spec, node.parent.line, node.parent.spec) for node in nodes]


@pytest.mark.parametrize(("name", "above", "row"), list(snippets()))
def test_a_snippet_nests_the_same_at_any_tab_size(name, above, row):
    results = []
    for tab_size, use_tabs in ((2, False), (4, False), (2, True), (4, True)):
        member = build({name: with_tabs(above) if use_tabs else above})[name]
        end = member.document.text.clamp(10**6, 0)
        offered = complete(member, *end).items
        label = next(item.label for item in offered if item.snippet.split() == row.snippet.split())
        results.append(nesting(name, accept(member, *end, label, tab_size, use_tabs)))
    assert results == [results[0]] * 4
    specs = [spec for line, spec, *_ in results[0] if line >= above.count("\n")]
    assert specs[0] is row
    assert None not in specs


def test_no_position_of_a_half_typed_file_breaks_a_request():
    source = grants('- {path: "reg\n- path: [') + step('SET: a = MIN(1, "{{\nCALL: find(city: \n\t- : |\n  {{#if (')
    for name in (MAIN, "agents/desk.agent.yaml"):
        member = build({name: source})[name]
        for line, content in enumerate(member.document.text.lines):
            for column in range(len(content) + 1):
                assert complete(member, line, column).span.holds(line, column)
                found = hover(member, line, column)
                assert found is None or found.span.holds(line, column)
                signature_help(member, line, column)
