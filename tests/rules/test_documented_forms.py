"""Rarer forms that the vendor documents, or that its exports hold. None may draw a finding."""

from textwrap import indent

import pytest

from support.rules import marks


def under(head, lines):
    depth = len(head.rpartition("\n")[2]) - len(head.rpartition("\n")[2].lstrip(" -")) + 2
    return f"{head}\n{indent(lines, ' ' * depth)}\n"


def in_a_step(lines):
    return under("FLOW:\n  ask:", f"REASONING: false\n{lines}\nTHEN: COMPLETE")


@pytest.mark.parametrize(
    "lines",
    [
        "type: table\ntable: loans\nschema_version: 3\ntable_schema_versions: loans=3\noperations: get, bulkDelete",
        "type: table\ntable_name: loans\ntables: [books]\nquery_template: |\n  SELECT due FROM loans WHERE id = :id",
        "type: workflow\nworkflow_id: w1\nworkflow_version: draft\ntrigger_id: t1\nparam_mapping:\n  loan: id",
        'type: workflow\nworkflow_id: w1\ntimeout_ms: "{{config.WAIT}}"',
        "cacheable: {{env.CACHE}}\ncache_ttl_ms: {{config.TTL}}",
        "expects_pii_reply: card_number, birth_date",
        "compaction:\n  essential_fields: [loan.due]\n  summary_timeout_ms: 900\n  max_search_tokens: 2000",
        "retry_policy:\n  strategy: exponential\n  multiplier: 1.5\n  jitter: full\ncircuit_breaker:\n  resetMs: 900",
        'auth: oauth2_client\nauth_config:\n  client_id: "{{config.ID}}"\n  scopes: read write',
        "query_params:\n  - key: tag\n    value: a\n  - key: tag\n    value: b",
        'request_variants:\n  - name: old\n    when: id == "1"\n    method: GET\n  - name: new\n    default: true',
        "params:\n  id:\n    source: lookup(shelves)\n    key: main\n    visibility:\n      model: false",
        "params:\n  id:\n    source: runtime\n    visibility_trace: false\n    context_access:\n      read: [id]",
        'on_result:\n  do:\n    - RESPOND: "Done."\n      MODEL_CONTEXT: ""\n      COMPLETE:',
        "RESULT_SECRETS:\n  pin -> door_pin (consumers: [find], ttl: 60, single_use: true)",
        'process:\n  before:\n    require: [params.id != "0"]\n    on_fail: reask("Which one?")',
    ],
)
def test_tools_of_a_library(lines):
    assert marks(under("# file: tools/loans.tools.abl\nTOOLS:\n  find(id: string) -> object", lines)) == []


@pytest.mark.parametrize(
    "written", ["array<string>", "object<{a: string}>", "enum<[a, b]>", "union<[string, number]>", "nullable<date>"]
)
def test_types_of_a_signature(written):
    assert marks(f"TOOLS:\n  find(id: {written}) -> {{found: {written}}}") == []


def test_fields_of_an_object_may_be_named_like_settings():
    fields = "source: string\nvalue: Money\nkey: string\ntable: string[]\nhidden: boolean"
    assert marks(under("TOOLS:\n  pay(sum: object) -> object\n    params:\n      sum:", fields)) == []


def test_a_call_on_the_line_below():
    assert marks("TOOLS:\n  send_dtmf(digits: string)\n" + in_a_step('CALL:\n  send_dtmf(digits: "1")')) == []


@pytest.mark.parametrize(
    "source",
    [
        "RICH_CONTENT:\n  CHART:\n    type: bar\n    x_axis_title: Day\n    y_axis_title: Visits\n"
        '    show_values: true\n    tilt_labels: false\n    data: "{{session.visits}}"',
        'ACTIONS:\n  - id: pin\n    type: input\n    label: "PIN"\n    INPUT_TYPE: password',
        'TEMPLATES:\n  hello:\n    DEFAULT: "Hello."\n    VOICE_INSTRUCTIONS: "Warmly."\n'
        "    RENDERABLES:\n      - NAME: card\n        PAYLOAD_JSON:\n          size: 2\n        TARGETS: [api]",
        'ACTIONS:\n  - ROW\n    - BUTTON: "Help" -> help',
        "GUARDRAILS:\n  clean:\n    KIND: handoff\n    Check: abl.contains_pii(handoff)\n    ACTION: block",
        "GUARDRAILS:\n  clean:\n    kind: both\n    check: abl.contains_pii(text)\n    action: redact",
        "GUARDRAILS:\n  clean:\n    check: \"output NOT CONTAINS 'sorry'\"\n    action: warn",
        'COMPLETE:\n  - WHEN: agent_context.kiosk == true AND input_transcript contains "bye"',
        'COMPLETE:\n  - WHEN: input not_in ["a"] AND input is_number AND input startsWith "1"',
    ],
)
def test_sections(source):
    assert marks(source) == []


@pytest.mark.parametrize(
    "lines",
    [
        "asr_timeout_ms: 900",
        "ASR:\n  asr_timeout_ms: 900\n  vocabulary:\n    terms:\n      - { phrase: Elm, boost: 20 }\n      - Oak Hill",
        'ASR:\n  vocabulary:\n    terms:\n      es-MX: [Olmo]\n      default: "{{session_terms[0].names}}"',
        "VOICE:\n  turn_detection: { enabled: true, eou_threshold: 0.7 }\n  barge_in: disallow",
    ],
)
def test_fields_of_a_step(lines):
    assert marks(in_a_step(under("GATHER:\n  - branch: required", f'prompt: "Which?"\n{lines}').rstrip())) == []


@pytest.mark.parametrize(
    "lines",
    [
        "on_exhausted: COMPLETE",
        "on_exhausted: ESCALATE",
        "on_exhausted: 'ESCALATE WITH REASON \"silence\"'",
        'exhausted_ssml:\n  en: "<speak>Bye.</speak>"\n  fr-CA: "<speak>Salut.</speak>"',
        'enabled: true\nmode: static\nmessages:\n  - text: "Hello?"\n  - ssml: \'<speak><break time="1s"/>Hi</speak>\'',
        'messages:\n  - ssml: "<speak><break time=\\"1s\\"/><amazon:effect>{{session.name}}</amazon:effect></speak>"',
        "messages:\n  - ssml: |\n      <speak>\n        Still there?\n      </speak>",
        'enabled: true\nmode: static\nmessages: ["Hello?", { text: "Anyone?" }]',
    ],
)
def test_reminders(lines):
    assert marks(under("CONVERSATION:\n  listening:\n    on_no_input:", lines)) == []


@pytest.mark.parametrize("indicator", ["|", ">"])
@pytest.mark.parametrize(
    "lines",
    [
        'input == "a"\n# or == (this\n|| input == "#b"',
        '# first\ninput == "a"\n# last',
        "# not when x == 1\nthe caller asks about a bill",
    ],
)
def test_comment_lines_in_a_condition(indicator, lines):
    assert marks(f"HANDOFF:\n  - TO: Billing\n    WHEN: {indicator}\n{indent(lines, ' ' * 6)}") == []


def test_a_fault_below_a_comment_line_keeps_its_place():
    source = 'HANDOFF:\n  - TO: Billing\n    WHEN: |\n      # first\n      input === "a"'
    assert marks(source) == ["error INVALID_CEL_SYNTAX ==="]
