"""In these sources `~` marks each place where the symbol stands. A rename from any of them changes all and no other."""

import random
import re
from pathlib import Path

import pytest

from abl_lsp.features.navigation import references, symbol_at
from abl_lsp.features.rename import RefusedError, prepare_rename, rename
from abl_lsp.rules import trials
from abl_lsp.schema.values import Kind
from support.projects import at_cursor, build, edited, files_of
from support.rules import findings_in

BIKE_SHOP = Path(__file__).parents[2] / "examples" / "bike-shop"

PERSISTENT_PATH = """
    AGENT: Desk
    GOAL: "Keep case.id safe: {{~case.id}}"
    TOOLS:
      find(id: string) -> {total: number}
        context_access:
          read: [~case.id]
          write: [~case.id]
    MEMORY:
      persistent:
        - PATH: "~case.id"  # case.id
          SCOPE: execution_tree
        - case.id_old
      remember:
        - WHEN: ~case.id IS NOT SET
          STORE: input -> ~case.id
      recall:
        - ON: session:start
          ACTION: inject_context
          PATHS: [case.id_old, ~case.id]
    HANDOFF:
      - TO: Billing
        WHEN: execution_tree.~case.id != "case.id"
        CONTEXT:
          pass: [~case.id]
          memory_grants:
            - path: ~case.id
              access: readwrite
        RETURN: true
        ON_RETURN:
          MAP:
            total: ~case.id
    DELEGATE:
      - TO: Audit
        INPUT:
          number: ~case.id
        RETURNS:
          verdict: ~case.id
        MEMORY_GRANTS:
          - path: execution_tree.~case.id
    FLOW:
      ask:
        REASONING: false
        SET: ~case.id = UPPER(~case.id)
        CALL: find
          WITH:
            id: ~case.id
        RESPOND: |
          About case.id: {{#if ~case.id}}{{MASK(~case.id, "last4")}} {{~case.id.length}}{{/if}}
        CLEAR: [~case.id]
        THEN: COMPLETE
    # file: billing.agent.abl
    AGENT: Billing
    ON_START:
      SET: granted_memory.~case.id = granted_memory.~case.id + 1
    HANDOFF:
      - TO: Audit
        CONTEXT:
          memory_grants:
            - path: granted_memory.~case.id
    # file: audit.agent.abl
    AGENT: Audit
    GOAL: "Check {{granted_memory.execution_tree.~case.id}}"
    # file: archive.agent.abl
    AGENT: Archive
    MEMORY:
      READS:
        - ~case.id
    # file: store.agent.yaml
    agent: Store
    memory:
      persistent:
        - path: ~case.id
"""
SESSION_VARIABLE = """
    TOOLS:
      find(region: string) -> {total: number}
    MEMORY:
      session:
        - NAME: ~region
    ON_START:
      SET: place = {region: ~region}
      CALL: find
        WITH:
          region: ~region
    DELEGATE:
      - TO: Billing
        INPUT:
          area: ~region
        MEMORY_GRANTS:
          - path: ~region
    # file: billing.agent.abl
    AGENT: Billing
    GOAL: "Bill {{granted_memory.~region}}, not {{region}}"
    MEMORY:
      session:
        - region
    # file: other.agent.abl
    AGENT: Other
    MEMORY:
      session:
        - region
"""
RETURNED_FIELD = """
    AGENT: Desk
    GOAL: "Ask for a verdict"
    DELEGATE:
      - TO: Audit
        RETURNS: [~verdict]
      - TO: Audit
        RETURNS:
          ~verdict: verdict
    # file: audit.agent.abl
    AGENT: Audit
    GOAL: "Judge"
    ON_START:
      SET: ~verdict = "fine"
"""

PASSED_FIELD = """
    GATHER:
      ~city:
        prompt: "Which city?"
    MESSAGES:
      gather_field_label_~city: "City"
    HANDOFF:
      - TO: Billing
        CONTEXT:
          pass: [~city]
    # file: billing.agent.abl
    AGENT: Billing
    GOAL: "Bill in {{~city}}"
"""
AGENT = """
    SUPERVISOR: Desk
    GOAL: "Send people to Billing"
    # The first agent: Billing
    AGENTS:
      - ~Billing
    MEMORY:
      session:
        - total
          MODEL_WRITERS: [Desk, ~Billing]
      recall:
        - ON: agent:~Billing:before
          ACTION: prompt_llm
    HANDOFF:
      - TO: "~Billing"
      - TO: Billing_Two
    DELEGATE:
      - AGENT: ~Billing
    CONSTRAINTS:
      always:
        - REQUIRE total > 0
          ON_FAIL: HANDOFF ~Billing
    ON_ERROR:
      tool_error:
        THEN: HANDOFF
        HANDOFF_TARGET: ~Billing
    FLOW:
      ask:
        REASONING: false
        DO:
          - DELEGATE: ~Billing
          - HANDOFF: ~Billing
        THEN: HANDOFF ~Billing
    # file: billing.agent.abl
    AGENT: ~Billing
    # file: store.agent.yaml
    agent: Store
    handoff:
      - to: ~Billing
"""
STEP = """
    USE BEHAVIOR_PROFILE: brief
    FLOW:
      entry_point: ~ask
      steps: [~ask, done]
      ~ask -> done
      ~ask:
        REASONING: false
        RESPOND: "I ask"
        ON_INPUT:
          - IF: input == "ask"
            THEN: ~ask
        ON_FAIL: GOTO ~ask
        THEN: done
      done:
        REASONING: true
    # file: brief.behavior_profile.abl
    BEHAVIOR_PROFILE: brief
    FLOW:
      SKIP: [~ask]
    # file: other.agent.abl
    AGENT: Other
    FLOW:
      ask:
        REASONING: true
"""
TOOL = """
    TOOLS:
      file: "../shop.tools.abl" [~find]
    CONSTRAINTS:
      always:
        - REQUIRE input IS SET BEFORE calling ~find
    FLOW:
      find:
        REASONING: true
        AVAILABLE_TOOLS: [~find]
        CALL: ~find(city: "find")
        RESPOND: "{{~find.total}} {{last_~find_result.total}}"
    # file: shop.tools.abl
    TOOLS:
      ~find(city: string) -> {total: number}
"""
RETURN_CALL = """
    TOOLS:
      ~find() -> {total: number}
    HANDOFF:
      - TO: Billing
        RETURN: true
        ON_RETURN:
          CALL: ~find
    COMPLETE:
      - WHEN: _~find_result.total > 0
"""
PARALLEL_RESULT = """
    TOOLS:
      find() -> {total: number}
        effect: read_only
    FLOW:
      load:
        REASONING: false
        PARALLEL:
          - CALL: find
            AS: ~hit
          - CALL: find
            AFTER: ~hit
            WHEN: ~hit.total > 0
"""
READ_BY_A_PROFILE = """
    ON_START:
      SET: ~plan = session.chosen
    # file: behavior_profiles/brief.behavior_profile.abl
    BEHAVIOR_PROFILE: brief
    APPLIES_TO: all_agents
    PRIORITY: 1
    WHEN: ~plan == "student" OR context.~plan == "child"
"""
INTENT = """
    INTENTS:
      ~refund: "A refund"
    HANDOFF:
      - TO: Billing
        WHEN: intent.category == "~refund" OR intent.category IN ["~refund"] OR input == "refund"
"""
PROFILE = """
    USE BEHAVIOR_PROFILE: ~brief
    # file: brief.behavior_profile.abl
    BEHAVIOR_PROFILE: ~brief
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (PERSISTENT_PATH, "case.id", "ticket.main.number"),
        (SESSION_VARIABLE, "region", "zone"),
        (PASSED_FIELD, "city", "town"),
        (RETURNED_FIELD, "verdict", "ruling"),
        (AGENT, "Billing", "Accounts"),
        (STEP, "ask", "question"),
        (TOOL, "find", "search"),
        (RETURN_CALL, "find", "search"),
        (PARALLEL_RESULT, "hit", "found"),
        (READ_BY_A_PROFILE, "plan", "tier"),
        (INTENT, "refund", "money_back"),
        (PROFILE, "brief", "terse"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_renames_every_place_from_every_place(source, old, new, newline):
    files = {name: content.replace("\n", newline) for name, content in files_of(source).items()}
    members = build({name: content.replace("~", "") for name, content in files.items()})
    expected = {name: content.replace(f"~{old}", new) for name, content in files.items()}
    starts = [
        (members[name], number, mark.start() - earlier)
        for name, content in files.items()
        for number, line in enumerate(content.split("\n"))
        for earlier, mark in enumerate(re.finditer("~", line))
        if "gather_field_label" not in line
    ]
    assert edited(members, rename(*starts[0], new)) == expected
    renamed, (first, *position) = build(expected), starts[0]
    again = next(member for member in renamed.values() if member.document.path == first.document.path)
    assert edited(renamed, rename(again, *position, old)) == edited(members, [])
    for start in starts:
        assert prepare_rename(*start)[1] == old
        found = {(hit.place.file.path, *hit.place.span[:2]) for hit in references(*start)}
        assert found == {(member.document.path, line, column) for member, line, column in starts}


REGION = "MEMORY:\n  session:\n    - reg$0ion\n    - total\n"


def test_a_prefix_in_the_new_name_is_dropped():
    member, line, column, _ = at_cursor(REGION)
    assert [edit.text for edit in rename(member, line, column, "granted_memory.zone")] == ["zone"]


@pytest.mark.parametrize(
    ("source", "new", "reason"),
    [
        (REGION, "total", "clashes with 'total' in agents/desk.agent.abl, line 6"),
        (REGION, "total.net", "clashes"),
        (
            "MEMORY:\n  READS:\n    - user.t$0\n# file: b.agent.abl\nAGENT: B\nMEMORY:\n  READS:\n    - user.id\n",
            "user.id",
            "clashes with 'user.id' in b.agent.abl",
        ),
        (
            REGION + "DELEGATE:\n  - TO: B\n    PASS: [region]\n# file: b.agent.abl\nAGENT: B\nGOAL: Use {{zone}}\n",
            "zone",
            "clashes with 'zone' in b.agent.abl",
        ),
        (REGION, "two words", "not a valid name"),
        (REGION, "", "not a valid name"),
        (REGION, "input", "reserved"),
        (REGION + "COMPLETE:\n  - WHEN: region == (\n", "zone", "line 8, on a line that could not be understood"),
        (
            REGION + "# file: big.agent.abl\nAGENT: Big\n<<<<<<< a\n=======\n>>>>>>> b\n",
            "zone",
            "big.agent.abl may use",
        ),
        (
            REGION + "TOOLS:\n  locate() -> {region: string}\nON_START:\n  CALL: locate\n",
            "zone",
            "field of the result of 'locate'",
        ),
        ("AGENT: De$0sk\nHANDOFF:\n  - TO: Biling\n", "Billing", "clashes"),
        ("AGENT: De$0sk\n", "front-desk", "not a valid name"),
        ("FLOW:\n  a$0sk:\n    REASONING: true\n", "COMPLETE", "reserved"),
        ("FLOW:\n  a$0sk:\n    REASONING: true\n", "RETRY", "reserved"),
        ("GATHER:\n  ci$0ty:\n    prompt: Where\n", "trip.city", "not a valid name"),
        ("HANDOFF:\n  - TO: Nob$0ody\n", "Somebody", "not defined in this project"),
        ("DELEGATE:\n  - TO: Nobody\n    INPUT:\n      ci$0ty: input\n", "town", "not defined in this project"),
        ("ON_START:\n  CALL: find(ci$0ty: 1)\n", "town", "A parameter belongs"),
        ("PERSONA: Ki$0nd\n", "Nice", "no name here"),
        (
            "MEMORY:\n  persistent:\n    - work$0flow.id\nDELEGATE:\n  - TO: Billing\n    MEMORY_GRANTS:\n"
            "      - path: workflow.id\n        access: readwrite\n",
            "user.id",
            "would cause INVALID_HANDOFF_MEMORY_GRANT_ACCESS in agents/desk.agent.abl, line 10",
        ),
    ],
)
def test_refuses_with_the_reason(source, new, reason):
    member, line, column, _ = at_cursor(source)
    with pytest.raises(RefusedError, match=reason):
        rename(member, line, column, new)


def test_renaming_each_symbol_of_the_example_and_back_restores_every_byte():
    files = {str(path.relative_to(BIKE_SHOP)): path.read_bytes().decode() for path in BIKE_SHOP.rglob("*.abl")}
    members, chance = build(files), random.Random(4)
    symbols = {}
    for name, member in sorted(members.items()):
        for use in (use for unit in member.document.units for kind in Kind for use in unit.occurrences(kind)):
            symbol = symbol_at(member, *use.place.span[:2]).symbol
            symbols.setdefault(frozenset(hit.place for hit in symbol.hits), []).append((name, use.place.span, symbol))
    refused = set()
    for name, span, symbol in map(chance.choice, symbols.values()):
        new = f"{symbol.name}_{chance.randrange(1000)}"
        try:
            edits = rename(members[name], *span[:2], new)
        except RefusedError:
            refused.add(symbol.name)
            continue
        renamed = build(edited(members, edits))
        assert findings_in(renamed) == []
        first = min(edit.span for edit in edits if edit.file is members[name].document)
        assert edited(renamed, rename(renamed[name], *first[:2], symbol.name)) == files
    parameters, built_in = {"rider", "fault"}, {"input", "intent.category", "channel.name", "session.customerId"}
    assert refused == parameters | built_in


@pytest.mark.parametrize(
    "source",
    [
        "AGENT: Bil$0ling\n# file: b.abl\nAGENT: Billing\n# file: c.abl\nAGENT: C\nHANDOFF:\n  - TO: Billing\n",
        "FLOW:\n  ask:\n    THEN: done\n  done:\n    THEN: ask\n  a$0sk:\n    THEN: done\n",
        "TOOLS:\n  fi$0nd() -> object\n  find(id: string) -> object\nON_START:\n  CALL: find\n",
        "MEMORY:\n  session:\n    - plan\n    - pl$0an\nON_START:\n  SET: plan = 1\n",
        "GATHER:\n  city:\n    prompt: Where\n  ci$0ty:\n    prompt: And {{city}}\n",
    ],
)
def test_one_of_two_declarations_is_renamed_alone(source):
    member, line, column, _ = at_cursor(source)
    (edit,) = rename(member, line, column, "Other")
    assert (edit.file, edit.span.holds(line, column)) == (member.document, True)


def test_a_use_of_a_name_that_is_declared_twice_is_refused():
    member, line, column, _ = at_cursor(
        "HANDOFF:\n  - TO: T$0ill\n# file: a.abl\nAGENT: Till\n# file: b.abl\nAGENT: Till\n"
    )
    with pytest.raises(RefusedError, match="declared twice"):
        rename(member, line, column, "Other")


def test_only_the_files_that_a_rename_touches_are_checked(monkeypatch):
    bystanders = "".join(f"# file: {number}.agent.abl\nAGENT: Idle_{number}\nGOAL: Wait\n" for number in range(20))
    member, line, column, members = at_cursor("AGENT: Desk\nFLOW:\n  a$0sk:\n    THEN: COMPLETE\n" + bystanders)
    for other in member.project.members.values():
        trials.check_fully(other)
    checked, check = set(), trials.check_fully
    monkeypatch.setattr(trials, "check_fully", lambda one: checked.add(one) or check(one))
    assert len(rename(member, line, column, "greet")) == 1
    assert checked == {member} and len(members) == 21
