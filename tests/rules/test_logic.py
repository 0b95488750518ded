"""Hidden routes and branches, constant conditions, dead ends, endless loops, and what nothing uses."""

import pytest

from support.rules import findings, fixed, marks, underlined

CODES = ("hidden-route", "hidden-branch", "hidden-completion", "constant-condition", "dead-end", "endless-loop")


def routes(*entries):
    return "HANDOFF:\n" + "".join(
        "  - TO: Billing\n    WHEN: " + entry.replace("; ", "\n    ") + "\n" for entry in entries
    )


def flow(**steps):
    bodies = (f"{name}:\nREASONING: false\n{body}".replace("\n", "\n    ") for name, body in steps.items())
    return "FLOW:\n" + "".join(f"  {body}\n" for body in bodies)


def branches(key, *pairs):
    return f"{key}:" + "".join(f"\n  - {head}\n    {body}" for head, body in pairs)


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["a == 1", "a == 1"], ["a == 1"]),
        (["a > 1", "b", "a > 5 AND c"], ["a > 5 AND c"]),
        (['a IN ["x", "y"]', 'a == "y"'], ['a == "y"']),
        (['a == "x"', 'a == "y"', 'a IN ["x", "y"]'], ['a IN ["x", "y"]']),
        (["a IS SET", 'a == "x"', 'a == "y"'], ['a == "x"']),
        (['a != "x"', 'a == "y"'], ['a == "y"']),
        (['"asks for a bill"', '"asks for a bill"'], ["asks for a bill"]),
        (["true", "a == 1", '"anything else"'], ["true"]),
        (["a > 1; PRIORITY: 1", "a > 5; PRIORITY: 2"], ["a > 5"]),
        (["a > 1; ENABLED_WHEN: env.b", "a > 5; ENABLED_WHEN: env.b"], ["a > 5"]),
        (["a > 5", "a > 1", "true"], []),
        (["a == true", "a != true", "true"], []),
        (["a > 1; PRIORITY: 2", "a > 5; PRIORITY: 1"], []),
        (["a > 5; PRIORITY: 2", "a > 1; PRIORITY: 1"], []),
        (["a > 1", "a > 5; PRIORITY: 1"], []),
        (["true; ENABLED_WHEN: env.b", "a > 5"], []),
        (['a == 1 AND "sounds upset"', "a == 1"], []),
        (['"sounds upset"', 'intent.category == "a"'], []),
        (["true", "false"], []),
    ],
)
def test_a_route_is_hidden_only_under_every_reading(entries, expected):
    assert underlined(routes(*entries), "hidden-route") == expected


def test_a_route_that_an_action_takes_is_not_hidden():
    assert underlined(routes("true", "a == 1") + "ON_START:\n  HANDOFF: Billing\n", "hidden-route") == []


def test_the_pipeline_takes_plain_language_as_true():
    pipeline, entries = "EXECUTION:\n  pipeline:\n    enabled: true\n", ['"sounds upset"', 'intent.category == "a"']
    assert underlined(pipeline + routes(*entries), "hidden-route") == ["sounds upset"]
    assert underlined(pipeline + routes(*reversed(entries)), "hidden-route") == []


def test_the_broader_route_moves_below_all_that_it_hides():
    assert fixed(routes("true # the rest", "a == 1", "a == 2"), "hidden-route") == routes(
        "a == 1", "a == 2", "true # the rest"
    )


def test_a_completion_that_keeps_the_session_open_hides_nothing():
    source = "COMPLETE:\n  - WHEN: a IS SET\n    TERMINAL: {}\n  - WHEN: a IS SET AND b\n"
    assert underlined(source.format("true"), "hidden-completion") == ["a IS SET AND b"]
    assert underlined(source.format("false"), "hidden-completion") == []


@pytest.mark.parametrize("key", ["ON_RESULT", "ON_INPUT", "ON_SUCCESS"])
def test_a_wider_range_hides_a_narrower_one(key):
    wide, narrow = ("IF: n >= 10", "THEN: COMPLETE"), ("IF: n >= 50", "THEN: ESCALATE")
    assert fixed(flow(a=branches(key, wide, narrow)), "hidden-branch") == flow(a=branches(key, narrow, wide))


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('b OR (a == "x" AND a == "y")', ['a == "x" AND a == "y"']),
        ('a != "x" OR a != "y"', ['a != "x" OR a != "y"']),
        ("a > 5 AND a < 2 AND b", ["a > 5 AND a < 2"]),
        ("a >= 1 AND a <= 5", []),
        ("a IS SET OR a IS NOT SET", []),
        ("false AND a > 1 AND a < 5", []),
    ],
)
def test_a_constant_part_is_underlined(condition, expected):
    assert underlined(routes(condition), "constant-condition") == expected


@pytest.mark.parametrize(("condition", "code"), [("true", "hidden-branch"), ("n != 1 OR n != 2", "constant-condition")])
def test_a_branch_that_always_holds_above_an_else_is_one_finding(condition, code):
    source = flow(a=branches("ON_RESULT", (f"IF: {condition}", "THEN: COMPLETE"), ("ELSE:", "THEN: ESCALATE")))
    assert [found.code.name for found in findings(source) if found.code.name in CODES] == [code]


def test_a_route_that_cannot_hold_is_not_also_hidden():
    assert underlined(routes("a > 1", "a > 5 AND a < 2"), "hidden-route") == []


END = "THEN: COMPLETE"
SAY = 'RESPOND: "Hello."'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (flow(a="GATHER: x", b=END), ["a"]),
        (flow(a=SAY, b=END), ["a"]),
        (flow(a="THEN: b", b=SAY, c=SAY), ["b"]),
        (flow(a="CALL: find\nON_FAIL: b", b=END), ["a"]),
        (flow(a=f"CALL: find\nON_SUCCESS:\n  {END}\nON_FAIL:\n  SET: x = 1"), ["ON_FAIL"]),
        (flow(a=branches("ON_INPUT", ("IF: x", SAY), ("ELSE:", END))), ["IF"]),
        (flow(a=branches("ON_RESULT", ("IF: x", END))), ["ON_RESULT"]),
        (flow(a=branches("ON_RESULT", ("IF: x > 5", END), ("IF: x < 5", END))), ["ON_RESULT"]),
        (flow(a=branches("ON_RESULT", ("IF: x > 5", END), ("IF: x <= 5", END))), []),
        (flow(a=f"CALL: find\nON_SUCCESS:\n  {END}\nON_FAIL:\n  {SAY}"), ["ON_FAIL"]),
        (flow(a="THEN: b", b="GATHER: x"), ["b"]),
        (flow(a="THEN: b", b="GATHER: x") + "COMPLETE:\n  - WHEN: x IS SET\n", []),
        (flow(a="THEN: b", b=SAY), []),
        (flow(a=f'{SAY}\n  ACTIONS:\n    - BUTTON: "Go" -> go', b=END), []),
        (flow(a=f"{SAY}\nDIGRESSIONS:\n  - INTENT: go\n    GOTO: b", b=END), []),
        (flow(a="DO:\n  - DELEGATE: Billing\n    RETURN: true", b=END), ["a"]),
        (flow(a=f"CALL: find\nON_SUCCESS:\n  {SAY}\nON_FAIL:\n  {END}"), ["ON_SUCCESS"]),
        (flow(a="SET: done = true", b=END) + "COMPLETE:\n  - WHEN: done\n", []),
        (flow(a=branches("ON_RESULT", ("IF: x", "THEN: b"), ("ELSE:", "THEN: c")), b=SAY, c=SAY), []),
        (flow(a=branches("ON_RESULT", ("IF: x", SAY), ("ELSE:", END)) + f"\n{END}"), []),
        (flow(a=branches("ON_INPUT", ("IF: x", END), ("ELSE:", SAY))), []),
        (flow(a="GATHER: x", b=END) + "  a -> b\n", []),
        (flow(a="GATHER: x", b="GATHER: y", c=END) + "  steps: [a, b, c]\n", []),
        (flow(a="CALL: call_transfer", b=END), []),
        (flow(a="GATHER: x\nTHE", b=END), []),
    ],
)
def test_a_missing_way_on_is_reported_unless_it_may_be_meant(source, expected):
    assert underlined(source, "dead-end") == expected


def until(condition, again):
    return branches("ON_RESULT", (f"IF: {condition}", END), ("ELSE:", f"THEN: {again}"))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (flow(a="THEN: b", b=f"{SAY}\nTHEN: a"), ["a"]),
        (flow(a="CALL: find\nON_SUCCESS: b\nON_FAIL: a", b="THEN: a"), ["a"]),
        (flow(a="SET: m = n + 1\nTHEN: b", b=until("n > 3", "a")), ["a"]),
        (flow(a="GATHER: n\nTHEN: b", b=until("n > 3", "b")), ["b"]),
        (flow(a="SET: n = n + 1\nTHEN: b", b=until("n > 3", "a")), []),
        (flow(a="CALL: find\nTHEN: b", b=until("ready", "a")), []),
        (flow(a="GATHER: n\nTHEN: b", b="CLEAR: [n]\nTHEN: a"), []),
        (flow(a="MAX_ATTEMPTS: 3\nON_EXHAUSTED: COMPLETE\nTHEN: a"), []),
        (flow(a=f"CALL: find\nON_FAIL: a\n{END}"), []),
        (flow(a="SET: n = n + 1\nTHEN: a") + "COMPLETE:\n  - WHEN: n > 3\n", []),
        (flow(a="THEN: a").replace("false", "true"), []),
    ],
)
def test_a_loop_is_endless_if_nothing_in_it_waits_or_changes_its_way_out(source, expected):
    assert underlined(source, "endless-loop") == expected


def test_typing_a_flow_draws_at_most_one_such_finding():
    typed = flow(ask="GATHER: n\nTHEN: asked", asked=until("n > 3 AND n < 30", "ask")) + routes("n > 30", "n > 3")
    for end in range(len(typed)):
        assert len([found for found in findings(typed[:end] + "\n") if found.code.name in CODES]) <= 1, typed[:end]


def project(entry, **targets):
    manifest = f'# file: project.json\n{{"format_version": "2.0", "entry_agent": "{entry}"}}\n' if entry else ""
    return manifest + "".join(
        f'# file: agents/{name}.agent.abl\nAGENT: {name}\nGOAL: "Help"\n' + (f"HANDOFF:\n  - TO: {to}\n" if to else "")
        for name, to in targets.items()
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (project("Front", Front="Billing", Billing="Vault", Vault=""), []),
        (project("Front", Front="", Billing="Audit", Audit=""), ["Billing"]),
        (project("Front", Front="", Billing="Vault", Vault="Billing"), ["Billing"]),
        (project("Front", Front="Biling", Billing=""), []),
        (project("Front", Front='"{{config.NEXT}}"', Billing=""), []),
        (project("Gone", Front="", Billing=""), []),
        (project("", Front="", Billing=""), []),
        (project("", Front="", Billing="").replace("AGENT: Front", "SUPERVISOR: Front"), ["Billing"]),
        (project("", Front="Hub", Hub="Billing", Billing="").replace("AGENT: Hub", "SUPERVISOR: Hub"), []),
    ],
)
def test_the_first_agent_that_is_cut_off_gets_a_hint(source, expected):
    assert underlined(source, "unreachable-agent") == expected


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (['intent.category == "invoice"'], ["hint unrouted-intent refund"]),
        (['intent.category == "invoice"', "tier == 1"], ["hint unrouted-intent refund"]),
        (['intent.category == "invoice"', "true"], []),
        (['intent.category == "invoice"', '"wants money back"'], []),
        (['intent.category != "invoice"'], []),
        (['intent.category IN ["invoice", "refnd"]'], []),
        (["tier == 1"], []),
    ],
)
def test_an_intent_that_no_route_can_take_gets_a_hint(entries, expected):
    assert marks("INTENTS:\n  invoice\n  refund\n  greeting\n" + routes(*entries), "unrouted-intent") == expected
