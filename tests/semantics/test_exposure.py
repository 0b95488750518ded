"""Where a sensitive value can end up. Each exit is written `kind to`, with `masked`, `maybe` or `!` for forbidden."""

import pytest

from abl_lsp.index.view import View
from abl_lsp.semantics import exposure
from abl_lsp.semantics.exposure import sensitive_values
from support.projects import MAIN, build
from support.rules import text

CARD = "GATHER:\n  card:\n    sensitive: true\n"
BILLING = "# file: agents/billing.agent.abl\nAGENT: Billing\n"
TREE_ID = "MEMORY:\n  persistent:\n    - PATH: case.id\n      SCOPE: execution_tree\n      SENSITIVE: true\n"


def values(*parts):
    return sensitive_values(View(build("".join(map(text, parts)))[MAIN]))


def value(*parts, name=None):
    return next(found for found in values(*parts) if found.agent == "Desk" and name in (None, found.name))


def said(found):
    flags = {"masked": found.is_masked, "maybe": found.doubt, "!": found.is_forbidden}
    return " ".join([found.outlet.kind, found.outlet.to, *(word for word, holds in flags.items() if holds)])


def exits(*parts, name=None):
    return [said(found) for found in value(*parts, name=name).exits]


def step(*lines, name="work"):
    return "".join([f"FLOW:\n  {name}:\n    REASONING: false\n", *(f"    {line}\n" for line in lines)])


def route(*lines, section="HANDOFF", to="Billing"):
    return "".join([f"{section}:\n  - TO: {to}\n", *(f"    {line}\n" for line in lines)])


def logs(name):
    return step(f'LOG: "{{{{{name}}}}}"')


@pytest.mark.parametrize(
    "expression",
    [
        "card",
        '"Card {{card}}"',
        "Card {{card}} it is",
        '"No. " + card',
        "UPPER(card)",
        "abl.trim(card)",
        'REPLACE(card, " ", "")',
        'COALESCE(other, card, "")',
        'IF(other, card, "none")',
        'other ? "none" : card',
        "[card]",
        "card.number",
        'card["number"]',
        "{a: card}.a",
        '"{{#if other}}none{{else}}{{card}}{{/if}}"',
        '"{{card | upper}}"',
    ],
)
def test_a_copy_holds_the_value(expression):
    assert exits(CARD, step(f"SET: copy = {expression}", 'LOG: "{{copy}}"')) == ["log trace !"]


@pytest.mark.parametrize(
    "expression",
    [
        'card == "1"',
        "card IS SET",
        "NOT card",
        "card > 3 AND other",
        "LENGTH(card)",
        "size(card)",
        "card.size()",
        "card.length",
        'card.startsWith("4")',
        "MATCH_SCORE(card, other)",
        "MATCHES(card, other)",
        "IS_STRING(card)",
        'IF(card IS SET, "yes", "no")',
        'card ? "yes" : "no"',
        '"card"',
        "cardinal",
        "other.card",
        "other[card]",
        "{a: card, b: 1}.b",
        'REPLACE(other, card, "***")',
        '"{{#if card}}on file{{/if}}"',
    ],
)
def test_a_fact_about_the_value_is_no_copy(expression):
    assert exits(CARD, step(f"SET: copy = {expression}", 'LOG: "{{copy}}"')) == []


@pytest.mark.parametrize(
    "expression",
    ['MASK(card, "last4")', 'UPPER(abl.mask(card, "2*4"))', "abl.redact_pii(card)", "\"{{MASK(card, 'last4')}}\""],
)
def test_a_mask_lasts_through_later_copies(expression):
    assert exits(CARD, step("SET:", f"  a = {expression}", "  b = a", 'LOG: "{{b}}"')) == ["log trace masked"]


@pytest.mark.parametrize(
    "expression",
    [
        "SUBSTRING(card, 12)",
        'REGEX_REPLACE(card, "[0-9]", "*")',
        "card % 10",
        "hash(card)",
        '"{{card | hide}}"',
        "session.card",
    ],
)
def test_what_may_be_only_a_part_is_uncertain(expression):
    assert exits(CARD, step(f"SET: copy = {expression}", 'LOG: "{{copy}}"')) == ["log trace maybe"]


@pytest.mark.parametrize(
    ("read", "expected"),
    [("b.pay.number", ["log trace !"]), ("b.pay.brand", []), ("b.city", []), ("b", ["log trace maybe"])],
)
def test_members_are_told_apart(read, expected):
    sets = ("SET:", '  a = {pay: {number: card, brand: "V"}, city: "Oslo"}', "  b = a")
    assert exits(CARD, step(*sets, f'LOG: "{{{{{read}}}}}"')) == expected


def test_an_object_that_nests_itself_comes_to_an_end():
    assert "log trace maybe" in exits(CARD, step("SET: a = {l: a, r: a, c: card}", 'LOG: "{{a}}"'))


ROWS = "MEMORY:\n  session:\n    - rows\n      SENSITIVE: true\n"


@pytest.mark.parametrize(("read", "expected"), [("kept[0].id", ["log trace !"]), ("kept[0].large", [])])
def test_a_transform_keeps_what_its_map_names(read, expected):
    transform = ("TRANSFORM: rows AS row INTO kept", "  MAP:", "    id: row.id", "    large: row.sum > 9")
    assert exits(ROWS, step(*transform, f'LOG: "{{{{{read}}}}}"')) == expected


def test_a_transform_without_a_map_keeps_the_items():
    transform = ("TRANSFORM:", "  SOURCE: rows", "  AS: row", "  INTO: kept")
    assert exits(ROWS, step(*transform, 'RESPOND: "{{#each kept}}{{this.id}}{{/each}}"')) == ["reply customer !"]


def test_a_local_name_hides_the_variable():
    assert exits(CARD, step("TRANSFORM: rows AS card INTO kept", "  MAP:", "    id: card.id", 'LOG: "{{kept}}"')) == []


@pytest.mark.parametrize(
    ("sets", "read"),
    [
        (['card = MASK(card, "last4")'], "card"),
        (["copy = card", 'copy = MASK(copy, "last4")'], "copy"),
        (["copy = card", "copy = city"], "copy"),
        (["copy = card", 'copy = "[hidden]"'], "copy"),
    ],
)
def test_a_variable_that_is_also_given_something_else_is_uncertain(sets, read):
    lines = (f"  {line}" for line in sets)
    assert exits(CARD, step("SET:", *lines, f'LOG: "{{{{{read}}}}}"')) == ["log trace maybe"]


def test_starting_resetting_and_adding_to_a_variable_replace_nothing():
    start = 'ON_START:\n  SET: note = "none"\n'
    flow = step("SET:", '  note = ""', "  note = card", '  note = note + "."', 'LOG: "{{note}}"')
    assert exits(CARD, start, flow) == ["log trace !"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (step('PRESENT: "{{card}}"'), "reply customer !"),
        (step("GATHER:", "  - ok: required", '    prompt: "Is it {{card}}?"'), "reply customer !"),
        (step('RESPOND: "Hi"', "  VOICE:", '    SSML: "{{card}}"'), "reply customer !"),
        (step('RESPOND: "Hi"', "  RICH_CONTENT:", '    MARKDOWN: "{{card}}"'), "reply customer !"),
        ('TEMPLATES:\n  thanks: "{{card}}"\n', "reply customer !"),
        ('MESSAGES:\n  greeting: "{{card}}"\n', "reply customer !"),
        ('COMPLETE:\n  - WHEN: true\n    RESPOND: "{{card}}"\n', "reply customer !"),
        ('CONSTRAINTS:\n  - REQUIRE card != "0"\n    ON_FAIL: "Not {{card}}"\n', "reply customer !"),
        (route('ON_FAILURE: RESPOND "{{card}}"'), "reply customer !"),
        (step("LOG:", '  MESSAGE: "{{card}}"'), "log trace !"),
        (step("CALL: pay", "  WITH:", "    n: card"), "tool pay"),
        (step("CALL: pay", "WITH:", '  n: "{{card}}"'), "tool pay"),
        (step("CALL: pay(n: card)"), "tool pay"),
        ("TOOLS:\n  pay() -> string\n    context_access:\n      read: [card]\n", "tool pay"),
        ('TOOLS:\n  pay() -> string\n    endpoint: "/pay/{{session.card}}"\n', "tool pay"),
        ("ESCALATE:\n  context_for_human:\n    - card\n", "human escalation task"),
        ('ESCALATE:\n  triggers:\n    - WHEN: true\n      REASON: "{{card}}"\n', "human human desk"),
        (step('THEN: ESCALATE with REASON: "{{card}}"'), "human human desk"),
        ('ESCALATE:\n  routing:\n    queue: "{{card}}"\n', "human human desk"),
        ('ESCALATE:\n  routing:\n    - metadata:\n        c: "{{card}}"\n', "human human desk !"),
        ('ESCALATE:\n  routing:\n    voice:\n      sip_headers:\n        X-C: "{{card}}"\n', "human telephone network"),
        ("COMPLETE:\n  - WHEN: true\n    STORE: calls\n", "storage calls"),
    ],
)
def test_each_exit(source, expected):
    assert exits(CARD, source) == [expected]


@pytest.mark.parametrize(
    "source",
    [
        'PERSONA: "Mind {{card}}"\n',
        step('RESPOND: "Hi"', 'MODEL_CONTEXT: "{{card}}"'),
        step('CHECK: card != "{{card}}"'),
        step("CALL: pay", "  WHEN: card IS SET"),
        step("CLEAR: [card]"),
        'TOOLS:\n  pay(card: string) -> string\n    endpoint: "/{{card}}"\n' + step('RESPOND: "Hi"'),
        "ESCALATE:\n  routing:\n    metadata:\n      c: card\n",
        route("CONTEXT:", "  PASS: [card]"),
    ],
)
def test_what_is_no_exit(source):
    assert exits(CARD, source) == []


@pytest.mark.parametrize(
    ("settings", "shown", "expected"),
    [
        ("sensitive_display: mask", "card", "reply customer masked"),
        ("sensitive_display: redact", "'No. ' + card", "reply customer masked"),
        ("sensitive_display: mask", "UPPER(card)", "reply customer !"),
        ("sensitive_display: hide", "card", "reply customer maybe"),
        ("sensitive_display: mask\n    mask_config:\n      show_last: x", "card", "reply customer maybe"),
        ("type: passcode", "card", "reply customer masked"),
    ],
)
def test_a_display_mode_masks_a_reply_by_exact_match(settings, shown, expected):
    assert exits(f"{CARD}    {settings}\n", step(f'RESPOND: "{{{{{shown}}}}}"')) == [expected]


def test_a_display_mode_does_not_mask_a_log():
    assert exits(f"{CARD}    sensitive_display: mask\n", logs("card")) == ["log trace !"]


def test_a_password_is_followed_without_a_mark():
    assert exits("GATHER:\n  pin:\n    type: password\n", logs("pin")) == ["log trace !"]


def test_a_field_inherits_its_entitys_mark():
    source = "ENTITIES:\n  iban:\n    SENSITIVE: true\nGATHER:\n  account:\n    entity_ref: iban\n"
    assert exits(source, logs("account"), name="account") == ["log trace !"]


@pytest.mark.parametrize(
    ("scope", "expected"),
    [("user", ["storage user store"]), ("project", ["storage project store !"]), ("execution_tree", [])],
)
@pytest.mark.parametrize(
    "write",
    [
        "  remember:\n    - WHEN: true\n      STORE: card -> shop.card\n",
        "  remember:\n    - WHEN: true\n      STORE:\n        value: card\n        target: shop.card\n",
        step("SET: shop.card = card"),
    ],
)
def test_storage(write, scope, expected):
    assert exits(CARD, f"MEMORY:\n  persistent:\n    - PATH: shop.card\n      SCOPE: {scope}\n{write}") == expected


def test_a_marked_project_path_is_exposed_only_where_it_is_written():
    declared = "MEMORY:\n  persistent:\n    - PATH: shop.key\n      SCOPE: project\n      SENSITIVE: true\n"
    assert exits(declared) == []
    assert exits(declared, step("SET: shop.key = input")) == ["storage project store !"]
    assert exits(declared, step('SET: shop.key = MASK(input, "last4")')) == []


def test_another_agent_may_recall_what_was_stored():
    stored = "MEMORY:\n  persistent:\n    - shop.card\n"
    recall = "  recall:\n    - ON: session:start\n      PATHS: [shop.card]\n"
    found = value(CARD, stored, step("SET: shop.card = card"), BILLING, stored + recall, logs("shop.card"))
    assert list(map(said, found.exits)) == ["storage user store", "agent Billing maybe", "log trace maybe"]
    assert [step.by for step in found.exits[-1].path] == ["field", "SET", "recall", "LOG"]


def test_a_result_may_repeat_an_argument_only_in_a_field_of_its_name():
    tool = "TOOLS:\n  pay(n: string) -> {n: string, ok: boolean}\n"
    call = ("CALL: pay(n: card) AS paid",)
    assert exits(CARD, tool, step(*call, 'LOG: "{{paid.ok}}"')) == ["tool pay"]
    assert exits(CARD, tool, step(*call, 'LOG: "{{paid.n}}"')) == ["tool pay", "log trace maybe"]


def test_a_librarys_tool_and_a_profile_read_the_variables_of_the_agents_that_have_them():
    others = """
        # file: tools/bank.tools.abl
        TOOLS:
          pay() -> string
            context_access:
              read: [card]
          unused() -> string
            context_access:
              read: [card]
        # file: brief.abl
        BEHAVIOR_PROFILE: brief
        FLOW:
          OVERRIDES:
            work:
              RESPOND: "{{card}}"
    """
    assert exits(CARD, step("CALL: pay"), others) == ["tool pay"]
    assert exits(CARD, "USE BEHAVIOR_PROFILE: brief\n", others) == ["reply customer !"]


@pytest.mark.parametrize(
    ("sending", "name"),
    [
        (route("PASS: [card]"), "card"),
        (route("CONTEXT:", "  set:", "    number: card"), "number"),
        (route("CONTEXT:", "  set:", '    number: "No. {{card}}"'), "number"),
        (route("INPUT:", "  number: card", section="DELEGATE"), "number"),
    ],
)
def test_a_route_takes_the_value_to_its_target(sending, name):
    assert exits(CARD, sending, BILLING, logs(name)) == ["agent Billing", "log trace !"]


def test_a_route_can_mask_it_or_only_ask_about_it():
    sending = route("CONTEXT:", "  set:", '    a: MASK(card, "last4")', "    b: card IS SET")
    assert exits(CARD, sending, BILLING, step('LOG: "{{a}} {{b}}"')) == ["agent Billing masked", "log trace masked"]


def test_a_routes_set_replaces_what_it_passes_under_that_name():
    sending = route("CONTEXT:", "  pass: [card]", "  set:", '    card: MASK(card, "last4")')
    assert exits(CARD, sending, BILLING, logs("card")) == ["agent Billing masked", "log trace masked"]


def test_a_gathered_field_stays_behind_and_a_copy_of_it_may_not():
    assert exits(CARD, route(), BILLING, logs("card")) == []
    assert exits(CARD, step("SET: _copy = card"), route(), BILLING, logs("_copy")) == []
    assert exits(CARD, step("SET: copy = card"), route(), BILLING, logs("copy")) == [
        "agent Billing maybe",
        "log trace maybe",
    ]


def test_a_grant_is_listed_and_followed():
    granting = route("CONTEXT:", "  memory_grants:", "    - path: case.id")
    assert exits(TREE_ID, granting, BILLING, logs("granted_memory.case.id")) == ["agent Billing", "log trace !"]


@pytest.mark.parametrize(
    ("endpoint", "expected"),
    [
        ("http://a.example", "remote Far !"),
        ("HTTP://a.example", "remote Far !"),
        ("https://a.example", "remote Far"),
        ("{{env.URL}}", "remote Far"),
    ],
)
def test_a_remote_agent(endpoint, expected):
    assert exits(CARD, route("LOCATION: remote", f'ENDPOINT: "{endpoint}"', "PASS: [card]", to="Far")) == [expected]


def test_a_remote_agent_gets_no_automatic_copy():
    assert exits(CARD, step("SET: copy = card"), route('ENDPOINT: "http://a.example"', to="Far")) == []


def from_billing(*parts):
    (found,) = values(*parts)
    return list(map(said, found.exits))


@pytest.mark.parametrize(
    "calling",
    [
        route("RETURN: true", "ON_RETURN:", "  MAP:", "    card: paid_with"),
        route("RETURNS:", "  card: paid_with", section="DELEGATE"),
    ],
)
def test_a_value_comes_back(calling):
    assert from_billing(calling, logs("paid_with"), BILLING, CARD) == ["agent Desk", "log trace !"]


def test_what_comes_back_with_no_map_is_uncertain_and_nothing_does_with_no_return():
    assert from_billing(route("RETURN: true"), logs("card"), BILLING, CARD) == ["agent Desk maybe", "log trace maybe"]
    assert from_billing(route("RETURN: false"), logs("card"), BILLING, CARD) == []


def test_on_return_may_read_it_as_a_part_of_the_result():
    calling = route("RETURN: true", "ON_RETURN:", "  MAP:", "    ok: ok", "  SET: paid_with = result.card")
    assert from_billing(calling, logs("paid_with"), BILLING, CARD) == ["agent Desk maybe", "log trace maybe"]
    assert from_billing(calling.replace("result.card", "result.ok"), logs("paid_with"), BILLING, CARD) == []


def test_a_write_through_a_grant_comes_back():
    tree = TREE_ID.replace("      SENSITIVE: true\n", "")
    granting = route("RETURN: true", "CONTEXT:", "  memory_grants:", "    - path: case.id", "      access: readwrite")
    found = from_billing(tree, granting, logs("case.id"), BILLING, CARD, step("SET: granted_memory.case.id = card"))
    assert found[:2] == ["agent Desk", "log trace !"]


def test_a_delegates_reply_goes_to_its_caller_and_not_to_the_customer():
    found = from_billing(route(section="DELEGATE"), logs("delegate_result"), BILLING, CARD, step('RESPOND: "{{card}}"'))
    assert found == ["reply customer maybe", "agent Desk maybe", "log trace maybe"]


def test_a_shared_delegate_gives_the_value_back_for_certain_only_to_the_agent_that_sent_it():
    calling = route("INPUT:", "  n: card", "RETURNS:", "  n: echo", section="DELEGATE") + logs("echo")
    found = value(CARD, calling, "# file: agents/other.agent.abl\nAGENT: Other\n", calling)
    logged = [(found.path[-1].agent, not found.doubt) for found in found.exits if found.outlet.kind == "log"]
    assert logged == [("Desk", True), ("Other", False)]


def test_two_agents_of_one_name_are_not_mixed_up():
    assert exits(CARD, "# file: old/desk.agent.abl\nAGENT: Desk\n", logs("card")) == []


def test_a_cycle_of_routes_gives_each_exit_once_by_its_shortest_path():
    passing = "PASS: [card]"
    found = value(
        CARD,
        route(passing, to="Mid") + f"  - TO: Billing\n    {passing}\n",
        "# file: agents/mid.agent.abl\nAGENT: Mid\n",
        route(passing),
        BILLING,
        route(passing, to="Desk"),
        logs("card"),
    )
    (logged,) = (found for found in found.exits if found.outlet.kind == "log")
    assert [(step.agent, step.by) for step in logged.path] == [
        ("Desk", "field"),
        ("Billing", "PASS"),
        ("Billing", "LOG"),
    ]


def test_a_certain_path_is_preferred_to_a_shorter_one_that_is_not():
    sets = ("SET:", "  a = card", "  b = a", "  c = b + SUBSTRING(card, 1)")
    (found,) = value(CARD, step(*sets, 'LOG: "{{c}}"')).exits
    assert (said(found), [step.name for step in found.path]) == ("log trace !", ["card", "a", "b", "c", "c"])


def test_a_trace_that_runs_out_of_its_budget_says_so(monkeypatch):
    source = CARD, step("SET:", "  a = card", "  b = a", "  c = b", 'LOG: "{{card}} {{c}}"')
    assert not value(*source).is_cut_short
    monkeypatch.setattr(exposure, "_BUDGET", 3)
    monkeypatch.setattr(exposure, "_BUDGET_PER_VALUE", 0)
    assert (value(*source).is_cut_short, exits(*source)) == (True, ["log trace !"])


class TestDocumentedOutcomes:
    def test_a_variable_hidden_from_the_model_is_still_in_the_targets_working_data(self):
        score = "MEMORY:\n  session:\n    - score\n      SENSITIVE: true\n      MODEL_VISIBLE: false\n"
        (found,) = value(score, route()).exits
        assert (said(found), found.outlet.by) == ("agent Billing maybe", "the automatic copy")

    @pytest.mark.parametrize("name", ["location", "user", "gender", "conversationSummary"])
    def test_four_names_reach_the_targets_prompt_without_pass(self, name):
        assert exits(CARD, step(f"SET: {name} = card"), route()) == ["agent Billing !"]

    def test_a_path_below_user_may_travel_with_it(self):
        assert exits("MEMORY:\n  persistent:\n    - user.card\n      SENSITIVE: true\n", route()) == [
            "agent Billing maybe"
        ]
        assert exits(CARD, step("SET: user = {card: card}"), route()) == ["agent Billing !"]

    def test_a_name_that_is_cleared_may_not_travel(self):
        assert exits(CARD, step("SET: location = card", "CLEAR: [location]"), route()) == ["agent Billing maybe"]

    def test_a_summary_holds_its_placeholders(self):
        assert exits(CARD, route('SUMMARY: "Pays with {{card}}"')) == ["agent Billing !"]

    def test_a_tool_gets_the_original_whatever_the_display_mode(self):
        field = f"{CARD}    sensitive_display: redact\nTOOLS:\n  pay(card: string) -> string\n"
        assert exits(field, step("CALL: pay(card: card)")) == ["tool pay"]
        assert exits(field) == ["tool pay maybe"]

    @pytest.mark.parametrize("mode", ["redact", "replace", "mask"])
    def test_each_display_mode_hides_the_value_from_the_customer(self, mode):
        assert exits(f"{CARD}    sensitive_display: {mode}\n", step('RESPOND: "{{card}}"')) == ["reply customer masked"]

    @pytest.mark.parametrize(("written", "is_marked"), [("true", True), ("yes", True), ("True", False), ("1", False)])
    def test_only_true_and_yes_mark_a_field(self, written, is_marked):
        assert bool(values(f"GATHER:\n  card:\n    sensitive: {written}\n")) == is_marked

    def test_an_escalation_forwards_the_value_as_it_is_stored(self):
        escalation = """
            ESCALATE:
              context_for_human:
                - card
              routing:
                metadata:
                  card: "{{card}}"
                user_info:
                  card: "{{card}}"
        """
        found = value(f"{CARD}    sensitive_display: mask\n", escalation).exits
        assert [(each.outlet.by, each.is_masked, each.is_forbidden) for each in found] == [
            ("context_for_human", False, False),
            ("metadata", False, True),
            ("user_info", False, True),
        ]

    @pytest.mark.parametrize("name", ["email", "phone", "customer_id"])
    def test_some_names_are_on_the_contact_card_unasked(self, name):
        field = CARD.replace("card", name)
        assert exits(field, "ESCALATE:\n  routing:\n    queue: help\n") == ["human human desk maybe"]
        assert exits(field) == []
