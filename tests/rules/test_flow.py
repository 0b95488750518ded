"""Steps, the ways between them, their branches and their digressions."""

from textwrap import indent

import pytest

from support.rules import findings, fixed, marks, underlined


def step(name, *lines, reasoning="false"):
    return f"  {name}:\n" + indent("\n".join([f"REASONING: {reasoning}", *lines]), "    ") + "\n"


def flow(*parts):
    return "FLOW:\n" + "".join(parts)


def digression(*lines):
    return flow(step("ask", "DIGRESSIONS:", "  - INTENT: help", indent("\n".join(lines), "    ")))


LAST = step("last", "THEN: COMPLETE")
FIRST = step("first", "THEN: last")


@pytest.mark.parametrize(
    ("header", "body", "cause"),
    [
        ("   last:", 5, "not indented by two spaces"),
        (" last:", 4, "not indented by two spaces"),
        ("    last:", 6, "not indented by two spaces"),
        ("    last:", 4, "not indented by two spaces"),
        ("  last:  ", 4, "spaces after the colon"),
    ],
)
def test_a_missed_header_is_one_finding_with_a_fix(header, body, cause):
    source = flow(FIRST, f"{header}\n", indent("REASONING: false\nTHEN: COMPLETE\n", " " * body))
    assert marks(source) == ["warning W217 last"]
    assert cause in findings(source)[0].message
    assert fixed(source, "W217") == flow(FIRST, LAST)


def test_a_headers_comment_moves_above_it():
    source = flow(FIRST, "last: # ends\n  REASONING: false\n")
    assert fixed(source, "W217") == flow(FIRST, "# ends\nlast:\n  REASONING: false\n")


@pytest.mark.parametrize(
    "source",
    [
        flow(FIRST, "last:  \n  REASONING: false\n"),
        flow(FIRST, LAST).replace("  ", "\t"),
        flow(FIRST, LAST.replace("  ", "\t")),
        flow("  steps:\n", indent(FIRST + LAST, "  ")),
    ],
)
def test_headers_that_the_platform_reads(source):
    assert marks(source) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (['RESPOND: "a"', 'RESPOND: "b"'], ["warning W218 RESPOND"]),
        (["THEN: COMPLETE", "REASONING: false", "THEN: COMPLETE"], ["warning W218 REASONING"]),
        (["SET: a = 1", "SET: b = 2", 'LOG: "a"', 'LOG: "b"', "ON_FAIL: ask", "ON_FAIL: ask"], []),
        (['GOAL: "Advise"'], ["warning W200 GOAL"]),
        (["AVAILABLE_TOOLS: []"], ["warning W201 AVAILABLE_TOOLS"]),
        (["MAX_TURNS: 3"], ["warning ignored-key MAX_TURNS"]),
        (["CONTEXT_UPDATES: false"], []),
        (["CONTEXT_UPDATES: [plan]"], ["error REASONING_CONTEXT_UPDATES_INVALID CONTEXT_UPDATES"]),
        (["ON_EXHAUSTED: COMPLETE"], ["error INVALID_FLOW_STEP_ATTEMPT_CONTRACT ON_EXHAUSTED"]),
        (["MAX_ATTEMPTS: 2", "ON_EXH"], ["error syntax-error ON_EXH"]),
        (['RESPOND: "a"', 'MODEL_CONTEXT: ""'], []),
        (['RESPOND: "a"', "MODEL_CONTEXT: |", "  Shown: a list"], []),
        (['RESPOND: "a"', "MODEL_CONTEXT:", "  FIELDS: [a]"], ["error MODEL_CONTEXT_INVALID MODEL_CONTEXT"]),
    ],
)
def test_the_keys_of_a_scripted_step(lines, expected):
    assert marks(flow(step("ask", *lines))) == expected


@pytest.mark.parametrize(
    ("top", "own", "expected"),
    [("", "", ["ask"]), ("", 'GOAL: "Advise"', []), ('IDENTITY:\n  role: "Adviser"\n', "", []), ("GO\n", "", [])],
)
def test_a_reasoning_step_needs_some_goal(top, own, expected):
    assert underlined("AGENT: Desk\n" + top + flow(step("ask", own, reasoning="true")), "E201") == expected


@pytest.mark.parametrize(
    ("listed", "expected"),
    [("[plan]", []), ("[]", []), ("true", []), ("[plan, Plan]", ["Plan"]), ("[user.tier]", ["user.tier"]), ("[pl", [])],
)
def test_context_updates_list_session_memory(listed, expected):
    memory = "MEMORY:\n  session:\n    - plan\n  persistent:\n    - user.tier\n"
    source = memory + flow(step("ask", f"CONTEXT_UPDATES: {listed}", reasoning="true"))
    assert underlined(source, "REASONING_CONTEXT_UPDATES_INVALID") == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (step("ask", "GATHER: size", "CHECK: size > 1"), ["size"]),
        (step("ask", "CALL: load", "  AS: found", "CHECK: found.ok"), ["found.ok"]),
        (step("ask", "SET: size = 2", "GATHER: size", "CHECK: size > 1"), []),
        (step("ask", "GATHER: size", "CHECK: size IS NOT SET"), []),
        (step("ask", "GATHER: size") + step("verify", "CHECK: size > 1"), []),
    ],
)
def test_check_runs_before_the_steps_own_values(steps, expected):
    assert underlined(flow(steps), "check-before-value") == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([], ["ON_INPUT"]),
        (['RESPOND: "Ready?"'], []),
        (["  - ELSE:", "    THEN: wait"], []),
        (["  - THEN: wait"], []),
        (["  - EL"], []),
    ],
)
def test_a_silent_step_needs_an_else(lines, expected):
    source = flow(step("wait", "ON_INPUT:", '  - IF: input == "go"', "    THEN: COMPLETE", *lines))
    assert underlined(source, "FLOW_PROMPTLESS_ON_INPUT_UNMATCHED_TRAP") == expected


def test_an_early_else_moves_to_the_end():
    fallback, branch = "  - ELSE:\n    THEN: ask", '  - IF: input == "go"\n    THEN: COMPLETE'
    source = flow(step("ask", "ON_RESULT:", fallback, branch))
    assert fixed(source, "unreachable-branch") == flow(step("ask", "ON_RESULT:", branch, fallback))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        *((f"THEN: {word}", []) for word in ("ask", "complete", "end", "ESCALATE", 'ESCALATE with REASON: "x"')),
        ("THEN: Ask", ["error unknown-step Ask"]),
        ("ON_FAIL: nowhere", ["error unknown-step nowhere"]),
        ('ON_FAIL: "Sorry"', []),
        ("ON_FAIL:\n  THEN: retry", []),
        ("AWAIT_ATTACHMENT:\n  ON_TIMEOUT: nowhere", ["warning unknown-step nowhere"]),
        ("VOICE:\n  ON_NO_INPUT:\n    on_exhausted: hangup", []),
    ],
)
def test_step_references(line, expected):
    assert marks(flow(step("ask", line)), "unknown-step") == expected


def test_a_misspelt_step_is_corrected():
    assert fixed(flow(step("first", "THEN: lasr"), LAST), "unknown-step") == flow(FIRST, LAST)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (flow(LAST, step("a", "THEN: b"), step("b", "THEN: COMPLETE")), ["a"]),
        (flow(LAST, step("b", "THEN: COMPLETE"), step("a", "THEN: b")), ["a"]),
        (flow(LAST, step("a", "THEN: b"), step("b", "THEN: a")), ["a"]),
        (flow("  steps: [last, first]\n", FIRST, LAST), ["first"]),
        (flow("  entry_point: first\n", LAST, FIRST), []),
        (flow("  last -> first\n", FIRST, LAST), []),
        (flow(step("open"), LAST), []),
        (flow(LAST, FIRST) + "ACTION_HANDLERS:\n  again:\n    GOTO: first\n", []),
        (
            flow(
                LAST, FIRST, "# file: p.behavior_profile.abl\nFLOW:\n  OVERRIDES:\n    last:\n      transition: first\n"
            ),
            [],
        ),
    ],
)
def test_steps_that_nothing_reaches(source, expected):
    assert underlined(source, "unreachable-step") == expected


@pytest.mark.parametrize("length", range(1, len("THEN: confirm")))
def test_a_half_typed_transition_is_one_finding(length):
    source = flow(step("first", "THEN: confirm"[:length]), step("confirm", "THEN: last"), LAST)
    assert [finding.place.span.line for finding in findings(source)] == [5]


@pytest.mark.parametrize("header", ["l", "las", "last"])
def test_a_half_typed_header_is_one_finding(header):
    assert marks(flow(FIRST, LAST.replace("last:", header))) == [f"error syntax-error {header}"]


def test_two_steps_with_one_name():
    assert marks(flow(FIRST, LAST, LAST)) == ["warning duplicate-step last"]


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ('- RESPOND: "a"\n- RESUME', []),
        ('- RESUME: false\n- RESPOND: "a"', []),
        ("- GOTO: ask\n- RESUME", ["error DIGRESSION_TERMINAL_NOT_LAST GOTO"]),
        ("- GOTO: complete", ["error DANGLING_STEP_REF complete"]),
        ("- DELEGATE: Billing\n  RETURN: true\n- RESUME", []),
        ("- DELEGATE: Billing\n    RETURN: true\n- RESUME", []),
        ("- DELEGATE: Billing\n- RESUME", ["error DIGRESSION_DELEGATE_MUST_RETURN DELEGATE"]),
        *(
            (f"- DELEGATE: Billing\n  RETURN: {word}", ["error DIGRESSION_DELEGATE_MUST_RETURN DELEGATE"])
            for word in ("false", "no", "yes")
        ),
        ("- DELEGATE: Billing\n  RETURN: tr", []),
        ("- HANDOFF: Billing\n  RETURN: false", []),
        ("- HANDOFF: Billing\n  RETURN: true", ["error DIGRESSION_HANDOFF_MUST_BE_TERMINAL RETURN"]),
        ('- RESPOND: "a"\nRESUME', ["error E260 RESUME"]),
        ("- DELEGATE: Billing\nRETURN: true", ["error E260 RETURN"]),
    ],
)
def test_the_actions_of_a_digression(actions, expected):
    route = 'HANDOFF:\n  - TO: Billing\n    WHEN: "Bills"\n' * ("HANDOFF" in actions)
    source = digression("DO:", indent(actions, "  ")) + route
    assert [mark for mark in marks(source) if mark.startswith("error")] == expected


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("E260", "SET:\n  a = 1", "- SET:\n    a = 1"),
        ("DIGRESSION_TERMINAL_NOT_LAST", '- RESUME\n- RESPOND: "a"', '- RESPOND: "a"\n- RESUME'),
        ("DIGRESSION_DELEGATE_MUST_RETURN", "- DELEGATE: Billing", "- DELEGATE: Billing\n  RETURN: true"),
    ],
)
def test_digression_fixes(code, before, after):
    assert fixed(digression("DO:", indent(before, "  ")), code) == digression("DO:", indent(after, "  "))


def test_an_intent_becomes_a_name():
    source = digression("RESUME: true")
    assert fixed(source.replace("help", '"I\'m lost, help"'), "W260") == source.replace("help", "im_lost_help")
    assert marks(source.replace("help", '"help"')) == []


def test_an_intent_takes_no_comment():
    assert marks(digression("RESUME: true").replace("help", "help # common")) == ["warning misread-value help"]


def test_intents_are_unique_across_steps_but_sub_intents_are_free():
    listed = '  - INTENT: help\n    RESPOND: "a"'
    source = flow(step("a", "DIGRESSIONS:", listed, "SUB_INTENTS:", listed), step("b", "DIGRESSIONS:", listed))
    assert underlined(source, "DUPLICATE_DIGRESSION_INTENT") == ["help"]


@pytest.mark.parametrize(
    ("target", "entry", "expected"),
    [("Billing", "", ["Billing"]), ("Billing", "Billing", []), ("Billing", "Bil", []), ("Nobody", "", [])],
)
def test_a_delegate_action_needs_an_entry(target, entry, expected):
    section = f"DELEGATE:\n  - TO: {entry}\n" if entry else ""
    assert underlined(flow(step("ask", "DO:", f"  - DELEGATE: {target}")) + section, "undeclared-delegate") == expected
