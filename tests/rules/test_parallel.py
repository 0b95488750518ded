from textwrap import dedent, indent

import pytest

from support.rules import findings, fixed, marks, underlined

TOOLS = """\
TOOLS:
  loans(card?: string) -> {titles: string[]}
    effect: read_only
  fines(card?: string) -> {total: number}
    effect: read_only
  cached() -> {total: number}
    effect: read_only
"""


def step(body, tools=TOOLS):
    return f"{tools}FLOW:\n  load:\n    REASONING: false\n{indent(dedent(body).strip(), '    ')}\n"


def block(body, tools=TOOLS):
    return step("PARALLEL:\n" + indent(dedent(body).strip(), "  "), tools)


WHOLE = (
    step("""
    PARALLEL:
      WAIT: all
      FAIL_FAST: true
      MAX_CONCURRENCY: 4
      TIMEOUT: 20s
      STATUS_AS: outcome
      CALLS:
        - CALL: loans
          WITH:
            card: session.card
          AS: lent
          REQUIRED: true
          TIMEOUT: 1500
          RETRY: 2
          RETRY_DELAY: 200ms
          RETRY_BACKOFF: linear
          SET: first_title = result.titles[0]
          ERROR_AS: trouble
        - CALL: fines
          AFTER: lent
          FOR_EACH: lent.titles
          ITEM_AS: title
          INDEX_AS: at
          FILTER: at < 5
          KEY_BY: title
          MAX_ITEMS: 15
          WITH:
            card: title
          DEFAULT: {"total": 0}
          FALLBACK: loans
          AS: owed
    ON_SUCCESS:
      - IF: first_title IS SET AND outcome IS SET AND trouble == null AND owed IS SET
        THEN: COMPLETE
      - ELSE:
        THEN: COMPLETE
    ON_PARTIAL:
      THEN: sorry
    ON_FAILURE:
      THEN: ESCALATE
""")
    + "  sorry:\n    REASONING: false\n    THEN: COMPLETE\n"
)


def test_every_key_is_known_and_what_the_block_binds_has_a_source():
    assert marks(WHOLE) == []


def test_on_partial_is_a_way_on():
    assert marks(WHOLE.replace("THEN: sorry", "THEN: sory")) == ["error unknown-step sory"]


def test_the_default_item_is_local_only_to_a_list():
    assert marks(block("- CALL: loans\n  FOR_EACH: session.cards\n  FILTER: item != null")) == []
    assert marks(block("- CALL: loans\n  AS: lent\n  WHEN: item != null")) == ["warning UNDEFINED_CONDITION_VAR item"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("- CALL: loans\n  as: lent", "E581 as"),
        ("- CALL: loans\n  SET: a = 1\n  SET: b = 2", "E582 SET"),
        ("- CALL: loans\nWAIT: all", "E583 WAIT"),
        ("- CALL: loans\n  TIMEOUT: 0s", "E584 0s"),
        ("- CALL: loans\n  RETRY: 1.5", "E584 1.5"),
        ("- CALL: loans\n  REQUIRED: always", "E584 always"),
        ("- CALL: loans\n  AS: my.loans", "E584 my.loans"),
        ("- CALL: loans\n  DEFAULT: {total: 0}", "E584 {total: 0}"),
        ('- CALL: loans(card: "1")', 'E585 (card: "1")'),
        ("- AS: lent\n  CALL: loans", "E585 AS"),
        ("WAIT: all\nCALLS:", "E586 PARALLEL"),
        ("WAIT: 0\nCALLS:\n  - CALL: loans", "PARALLEL_SOURCE_INVALID 0"),
        ("- CALL: loans\n  MAX_ITEMS: 3", "PARALLEL_SOURCE_INVALID MAX_ITEMS"),
        ("- CALL: loans\n  FALLBACK: lons", "PARALLEL_TOOL_UNKNOWN lons"),
        ("- CALL: loans\n  AS: result", "PARALLEL_NAME_CONFLICT result"),
        ("- CALL: loans\n  AS: a\n- CALL: fines\n  SET: a = 1", "PARALLEL_NAME_CONFLICT a"),
        ("- CALL: loans\n  FOR_EACH: session.cards\n  ITEM_AS: a\n  INDEX_AS: a", "PARALLEL_NAME_CONFLICT a"),
        ("- CALL: loans\n  ERROR_AS: e\n- CALL: fines\n  WHEN: e == null", "PARALLEL_CROSS_CALL_READ e"),
        ("- CALL: loans\n  AS: a\n  AFTER: a", "PARALLEL_DEPENDENCY_INVALID a"),
        ("- CALL: loans\n  AS: a\n  AFTER: b\n- CALL: fines\n  AS: b\n  AFTER: a", "PARALLEL_DEPENDENCY_INVALID a"),
        (
            "- CALL: loans\n  AS: lent\n- CALL: fines\n  AFTER: lnet\n  WHEN: lent IS SET",
            "PARALLEL_DEPENDENCY_INVALID lnet",
        ),
        (
            "WAIT: 1\nCALLS:\n  - CALL: loans\n    AS: a\n  - CALL: fines\n    AFTER: a",
            "PARALLEL_DEPENDENCY_INVALID AFTER",
        ),
        ("WAIT: 2\nCALLS:\n  - CALL: loans", "PARALLEL_OPTION_CONFLICT 2"),
        ("WAIT: first\nFAIL_FAST: true\nCALLS:\n  - CALL: loans", "PARALLEL_OPTION_CONFLICT FAIL_FAST"),
        ("- CALL: loans\n  FALLBACK: loans", "PARALLEL_OPTION_CONFLICT loans"),
        ('- CALL: fines\n  WITH:\n    card: "1"\n  FALLBACK: cached', "PARALLEL_OPTION_CONFLICT cached"),
        ("- CALL: loans\n" * 10 + "- CALL: fines", "PARALLEL_LIMIT_EXCEEDED CALL"),
        ("- CALL: loans\n  FOR_EACH: session.cards\n" * 3, "PARALLEL_LIMIT_EXCEEDED PARALLEL"),
        ("- CALL: loans\n  FOR_EACH: session.cards\n  MAX_ITEMS: 30", "PARALLEL_LIMIT_EXCEEDED 30"),
        ("- CALL: loans\n  TIMEOUT: 121s", "PARALLEL_LIMIT_EXCEEDED 121s"),
        ("- CALL: loans\n  SET: a = 1 === 2", "PARALLEL_EXPRESSION_INVALID 1 === 2"),
    ],
)
def test_one_slip_gives_one_error(body, expected):
    assert marks(block(body)) == [f"error {expected}"]


@pytest.mark.parametrize(("length", "expected"), [(4, []), (5, ["r3"]), (6, ["r3"])])
def test_a_chain_is_reported_where_it_grows_too_deep(length, expected):
    calls = "".join(f"- CALL: loans\n  AS: r{at}\n  AFTER: r{at - 1}\n" for at in range(1, length))
    assert underlined(block(f"- CALL: loans\n  AS: r0\n{calls}"), "PARALLEL_DEPENDENCY_INVALID") == expected


def test_a_key_below_its_call_is_moved_with_its_block():
    wrong, right = (
        "- CALL: loans\n    WITH:\n      card: session.card",
        "- CALL: loans\n  WITH:\n    card: session.card",
    )
    assert fixed(block(wrong), "E583") == block(right)


def test_on_partial_needs_a_block():
    assert marks(step("CALL: loans\nON_PARTIAL: COMPLETE")) == ["error PARALLEL_STEP_SHAPE ON_PARTIAL"]


def test_error_handlers_do_not_run():
    source = step("PARALLEL:\n  - CALL: loans\nON_ERROR:\n  tool_error: CONTINUE")
    assert marks(source) == ["warning ignored-key ON_ERROR"]


CALLED = "- CALL: look\n  AS: seen"
LIBRARY = "# file: tools/all.tools.abl\nTOOLS:\n  look() -> object\n"


def parallel_marks(source, **options):
    return [mark for mark in marks(source, **options) if "PARALLEL" in mark]


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ("type: http\nmethod: GET", ""),
        ("side_effects: false", ""),
        ("type: table\noperations: [get]", ""),
        ("type: http\nmethod: POST", "NOT_READ_ONLY"),
        ("type: mcp", "NOT_READ_ONLY"),
        ("type: searchai", "NOT_ALLOWED"),
        ("effect: read_only\nconfirmation:\n  require: always", "NOT_ALLOWED"),
        ("effect: read_only\non_result:\n  do:\n    - LOG: seen", ""),
        ('effect: read_only\non_result:\n  do:\n    - RESPOND: "Seen."', "NOT_ALLOWED"),
    ],
)
@pytest.mark.parametrize("in_library", [False, True])
def test_a_tool_is_judged_by_all_of_its_declarations(keys, code, in_library):
    declared, keys = "TOOLS:\n  look() -> object\n", indent(keys, "    ") + "\n"
    source = block(CALLED, declared) + LIBRARY + keys if in_library else block(CALLED, declared + keys)
    assert parallel_marks(source) == ([f"error PARALLEL_TOOL_{code} look"] if code else [])


def test_a_tool_that_may_be_defined_elsewhere_is_no_error():
    source = block(CALLED, "TOOLS:\n  look() -> object\n")
    assert parallel_marks(source, marked=False) == ["warning PARALLEL_TOOL_NOT_READ_ONLY look"]
    assert parallel_marks(source, config='[external]\ntools = ["look"]') == []


def test_two_tools_map_one_variable():
    mapping = "    effect: read_only\n    on_result:\n      set:\n        latest: result\n"
    tools = f"TOOLS:\n  loans() -> object\n{mapping}  fines() -> object\n{mapping}"
    assert marks(block("- CALL: loans\n- CALL: fines", tools)) == ["warning PARALLEL_MAPPING_TARGET_OVERLAP fines"]


def test_typing_a_block_causes_no_flood():
    start, end = WHOLE.index("    PARALLEL:"), WHOLE.index("    ON_SUCCESS:")
    for at in range(start, end, 3):
        found = findings(WHOLE[:at] + "\n    THEN: COMPLETE\n")
        assert len(found) <= 2, (WHOLE[start:at], [one.message for one in found])
