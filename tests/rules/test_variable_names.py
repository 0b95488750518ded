import pytest

from support.rules import findings, fixed, marks, text, underlined

CODE = "misspelt-variable"
KNOWN = """\
MEMORY:
  persistent:
    - user.plan
GATHER:
  order_id:
    prompt: "Which order?"
TOOLS:
  find(key: string) -> {rows: object[], carrier: string}
COMPLETE:
  - WHEN: order_id IS SET
"""
HUB = '# file: agents/hub.agent.abl\nAGENT: Hub\nGOAL: "Route"\n'


def step(body):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return f"FLOW:\n  go:\n    REASONING: false\n{lines}    THEN: COMPLETE\n"


PLACES = [
    step('RESPOND: "Order {{NAME}}"'),
    step('RESPOND: "{{#if NAME}}Found{{/if}}"'),
    step('RESPOND: "{{UPPER(NAME)}}"'),
    step('SET: label = "#" + NAME'),
    step("CLEAR: [NAME]"),
    step("CALL: find\n  WITH:\n    key: NAME"),
    step("CALL: find(key: NAME)"),
    step("TRANSFORM: NAME AS row INTO kept"),
    step("TRANSFORM: rows AS row INTO kept\n  MAP:\n    key: NAME"),
    "FLOW:\n  go:\n    REASONING: true\n    EXIT_WHEN: NAME IS SET\n",
    "DELEGATE:\n  - TO: Billing\n    INPUT:\n      key: NAME\n",
    "HANDOFF:\n  - TO: Billing\n    CONTEXT:\n      set:\n        key: NAME\n",
    "ESCALATE:\n  context_for_human:\n    - NAME\n",
    "MEMORY:\n  remember:\n    - WHEN: true\n      STORE: NAME -> user.plan\n",
    "MEMORY:\n  recall:\n    - ON: session:start\n      PATHS: [NAME]\n",
    'PERSONA: "Knows {{NAME}}"\n',
]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("written", "meant"),
    [("ordr_id", "order_id"), ("orderId", "order_id"), ("Carrier", "carrier"), ("user.plna", "user.plan")],
)
def test_a_slip_is_found_wherever_a_name_is_read(place, written, meant):
    source = KNOWN + place.replace("NAME", written)
    assert underlined(source, CODE) == [written]
    assert f"Did you mean '{meant}'?" in findings(source, CODE)[0].message


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("usr.plan", "user.plan"),
        ("sesion.channel", "session.channel"),
        ("session.chanel", "session.channel"),
        ("session.ordr_id", "session.order_id"),
        ("execution_tree.user.pln", "execution_tree.user.plan"),
        ("last_fnd_result.rows", "last_find_result.rows"),
        ("inpt", "input"),
        ("carriers", "carrier"),
    ],
)
def test_the_fix_changes_only_the_wrong_part(written, meant):
    source = KNOWN + 'PERSONA: "{{NAME}}"\n'
    assert fixed(source.replace("NAME", written), CODE) == source.replace("NAME", meant)


@pytest.mark.parametrize(
    "body",
    [
        'RESPOND: "{{nickname}} {{session.region}} {{user.plans}} {{order_id2}}"',
        'RESPOND: "{{customer_id}} {{session.customer_id}} {{userId}} {{batch}} {{router}} {{results}}"',
        'RESPOND: "{{order_id.lenght}}"',
        'RESPOND: "{{#each rows}}{{orderId}} {{carriers}}{{/each}}"',
        'RICH_CONTENT:\n  CAROUSEL:\n    from: rows\n    template:\n      title: "{{orderId}}"',
        "SET: order_id = orderId",
        "SET: order_id = session.orderId",
        "SET:\n  note = 1\n  order_id = none",
    ],
)
def test_what_the_host_or_an_item_may_supply_is_left_alone(body):
    assert underlined(KNOWN + step(body), CODE) == []


def test_a_name_after_a_loop_is_judged_again():
    assert underlined(KNOWN + step('RESPOND: "{{#each rwos}}{{id}}{{/each}} {{carier}}"'), CODE) == ["rwos", "carier"]


def test_a_name_that_another_agent_defines_is_no_slip():
    source = 'ON_START:\n  SET: date = NOW()\n  RESPOND: "{{date}} {{data}}"\n'
    assert underlined(source, CODE) == ["data"]
    assert underlined(source + HUB + "ON_START:\n  SET: data = 1\n", CODE) == []


def test_local_names_and_constants():
    source = KNOWN + step("TRANSFORM:\n  SOURCE: rows\n  AS: row\n  INTO: kept\n  MAP:\n    id: rwo.id\n    ok: ture")
    assert underlined(source, CODE) == ["rwo", "ture"]


def test_of_two_spellings_from_the_host_the_rarer_is_wrong():
    assert underlined('PERSONA: "{{session.tier}} {{session.teir}} {{session.tier}}"\n', CODE) == ["session.teir"]
    assert underlined('PERSONA: "{{session.tier}} {{session.teir}}"\n', CODE) == []


def test_a_condition_has_one_finding():
    source = KNOWN + '  - WHEN: ordr_id == "a" AND user.pln == 1\n'
    assert marks(source) == ["warning UNDEFINED_CONDITION_VAR ordr_id", "warning misspelt-variable user.pln"]


@pytest.mark.parametrize(("written", "meant"), [("order_di", "order_id"), ("user.pan", "user.plan")])
def test_a_write_that_misses_a_known_variable(written, meant):
    source = KNOWN + step("SET: NAME = 1")
    assert fixed(source.replace("NAME", written), CODE) == source.replace("NAME", meant)


def test_one_write_against_several_reads_is_the_slip():
    source = step('SET: totl = 1\nRESPOND: "{{total}}"\nCHECK: total > 0\nON_FAIL: COMPLETE')
    assert marks(source) == ["warning misspelt-variable totl"]


@pytest.mark.parametrize("body", ["SET: orderId = order_id", "SET: order_ids = []", "SET: unrelated = 1"])
def test_other_unread_writes_are_left_alone(body):
    assert underlined(KNOWN + step(body), CODE) == []


def test_a_result_that_is_read_under_another_name():
    source = KNOWN + step('CALL: find(key: "a") AS hit\nRESPOND: "{{parcel.carrier}} {{customer.name}}"')
    assert underlined(source, CODE) == ["parcel"]
    assert fixed(source, CODE) == source.replace("parcel.", "hit.")
    assert underlined(source.replace("customer.name", "hit.rows"), CODE) == []


def test_what_a_shared_tool_assigns_is_known_to_its_caller():
    source = text("""
        TOOLS:
          file: "../tools/bank.tools.abl"
        PERSONA: "{{balance}} {{balanse}}"
        # file: tools/bank.tools.abl
        TOOLS:
          load(account: string) -> {amount: number}
            on_result:
              set:
                balance: reslt.amount
    """)
    assert underlined(source, CODE) == ["balanse", "reslt"]


def test_a_profile_names_the_variables_of_agents():
    profile = """\
# file: behavior_profiles/brief.behavior_profile.abl
BEHAVIOR_PROFILE: brief
PRIORITY: 1
WHEN: context.ordr_id IS SET AND session.turn_cont > 1
GATHER:
  FIELD_OVERRIDES:
    order_di:
      skip: true
"""
    assert underlined(KNOWN + profile, CODE) == ["ordr_id", "session.turn_cont", "order_di"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("intent.confidnce", ["confidnce"]),
        ("intent.score", ["score"]),
        ("session.languageDetection.lang", ["lang"]),
        ("intent.unclear", []),
        ("session.callerHold.holdCount", []),
    ],
)
def test_members_of_closed_objects(path, expected):
    assert marks(f"COMPLETE:\n  - WHEN: {path} IS SET\n") == [f"warning unknown-built-in {name}" for name in expected]


def test_an_agent_may_have_an_intent_of_its_own():
    assert marks('ON_START:\n  SET: intent = {score: 1}\n  RESPOND: "{{intent.score}}"\n') == []


def test_typing_a_name_draws_at_most_one_finding():
    line = '"Order {{order_id}} is with {{carrier}}."'
    for length in range(len(line) + 1):
        assert len(findings(KNOWN + step(f"RESPOND: {line[:length]}"))) <= 1


def test_two_long_spellings_that_are_read_as_often():
    (finding,) = findings('PERSONA: "{{holder_name}} {{hodler_name}} {{height}} {{weight}}"\n')
    assert finding.message.startswith("Both 'holder_name' and 'hodler_name' are read")
    assert not any(fix.preferred for fix in finding.list_fixes())


def test_the_spelling_with_more_capitals_is_the_slip():
    assert marks(step('SET: Total = 1\nRESPOND: "{{total}}"')) == ["warning misspelt-variable Total"]
    assert marks(step('SET: total = 1\nRESPOND: "{{Total}}"')) == ["warning misspelt-variable Total"]


def test_a_path_beside_a_declared_one_is_not_kept_even_if_it_is_read():
    assert underlined(KNOWN + step('SET: user.plna = 1\nRESPOND: "{{user.plna}}"'), CODE) == ["user.plna"]


def test_a_counter_that_is_written_in_another_style():
    source = "ON_START:\n  SET: failed_tries = 0\n" + step("SET: failedTries = failed_tries + 1")
    assert underlined(source, CODE) == ["failedTries"]


def test_a_misspelt_field_is_not_also_called_unused():
    source = 'GATHER:\n  citty:\n    prompt: "Which?"\nPERSONA: "{{city}}, {{city}}"\n'
    assert marks(source) == ["warning misspelt-variable citty"]


@pytest.mark.parametrize(
    ("item", "name", "expected"),
    [
        ("{sku: string}", "oder_id", ["oder_id"]),
        ("{sku: string}", "orderId", ["orderId"]),
        ("{sku: string}", "from_the_host", []),
        ("{orderId: string}", "orderId", []),
        # That is a slip for the item's field, and has another code.
        ("{order_ids: string}", "order_idss", []),
        ("object", "oder_id", ["oder_id"]),
        ("object", "orderId", []),
        ("object", "order_idx", []),
    ],
)
def test_a_bare_name_in_a_loop_is_judged_by_what_its_item_may_have(item, name, expected):
    source = KNOWN.replace("object[]", f"{item}[]") + step('RESPOND: "{{#each rows}}{{NAME}}{{/each}}"')
    assert underlined(source.replace("NAME", name), CODE) == expected


def test_a_slip_does_not_also_make_the_right_name_look_unused():
    written = 'MEMORY:\n  session:\n    - greeting\nON_START:\n  SET: greting = "Hi"\n  RESPOND: "{{greeting}}"\n'
    assert marks(written) == [f"warning {CODE} greting"]
    read = 'GATHER:\n  street:\n    prompt: "Where?"\nPERSONA: "Mention {{stret}}"\n'
    assert [mark for mark in marks(read) if "stre" in mark] == [f"warning {CODE} stret"]


def test_a_misspelt_write_of_a_granted_path_is_the_only_finding():
    source = text("""
        MEMORY:
          persistent:
            - PATH: workflow.ticket
              SCOPE: execution_tree
        ON_START:
          SET: workflow.tciket = "t1"
        HANDOFF:
          - TO: Till
            CONTEXT:
              memory_grants:
                - path: workflow.ticket
        # file: agents/till.agent.abl
        AGENT: Till
        GOAL: "Settle {{granted_memory.workflow.ticket}}"
    """)
    assert [mark for mark in marks(source) if "workflow" in mark] == [f"warning {CODE} workflow.tciket"]


def test_a_misspelt_input_is_not_also_missing_in_the_targets_conditions():
    source = text("""
        HANDOFF:
          - TO: Till
            CONTEXT:
              set:
                ridr: input
        # file: agents/till.agent.abl
        AGENT: Till
        GOAL: "Settle"
        COMPLETE:
          - WHEN: rider IS SET
    """)
    assert [mark for mark in marks(source) if " rid" in mark] == ["warning misspelt-input ridr"]
