"""Tool definitions, their bindings and imports, and the address of a call transfer."""

from textwrap import indent

import pytest

from support.rules import findings, fixed, marks

POST = 'type: http\nendpoint: "/renew"\nmethod: POST\n'
LIBRARY = "# file: tools/loans.tools.abl\nTOOLS:\n  find_loan(card: string) -> object\n"


def tool(lines):
    return f"TOOLS:\n  renew(loan: string) -> object\n{indent(lines, '    ')}\n"


def transfer(lines):
    return (
        f"TOOLS:\n  call_transfer(sipTransferId: string)\n    params:\n      sipTransferId:\n{indent(lines, ' ' * 8)}\n"
    )


@pytest.mark.parametrize(
    "lines",
    [
        'description: "Renews a loan"',
        "type: http",
        POST + "effect: read_only\ncacheable: true",
        POST + "hints:\n  side_effects: false",
        "side_effects: true\nconfirmation:\n  require: never",
        'description: "Renews a loan"\nconfirmation:\n  require: always\n  consent_action: "renew it"',
        "params:\n  tenant:\n    source: config",
        'type: mcp\noutput_schema: |\n  {"type": "object",\n   "title": "# 1"}',
        'type: mcp\noutput_schema: \'{"type": "object"}\'',
        'headers:\n  Authorization: "Bearer {{config.KEY}}"\n  X-Api-Key: "demo"\n  X-Trace: "0123456789abcdef01234"',
        "type: http\nSECRET_ACCESS:\n  READ: [token]",
        "idempotency_header: X-Request-Id",
        "model_context:\n  fields: [due, due_soon, loans[].title]",
    ],
)
def test_valid_tools(lines):
    assert marks(tool(lines)) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (POST, "warning SIDE_EFFECT_TOOL_WITHOUT_CONFIRMATION renew"),
        ("hints:\n  side_effects: true", "warning SIDE_EFFECT_TOOL_WITHOUT_CONFIRMATION renew"),
        ("effect: side_effect\nconfrim: always", "warning unknown-key confrim"),
        ("effect: state_write\nhints:\n  cacheable: true", "warning TOOL_CACHE_INELIGIBLE cacheable"),
        ("effect: read_only\ncache_invalidated_by: [renew, elsewhere]", "warning TOOL_CACHE_INVALID renew"),
        ("SECRET_ACCESS:\n  READ: [token]", "error SECRET_REF_UNSUPPORTED_CONSUMER_TYPE SECRET_ACCESS"),
        ("type: htp\nSECRET_ACCESS:\n  READ: [token]", "warning invalid-value htp"),
        ('params:\n  laon:\n    description: "Which"', "warning undeclared-parameter laon"),
        ('idempotency_header: "a b"', "warning HTTP_TOOL_INVALID_IDEMPOTENCY_HEADER a b"),
        ('MODEL_CONTEXT: "{{result.due}}"', "error MODEL_CONTEXT_INVALID MODEL_CONTEXT"),
        ('MODEL_CONTEXT:\n  FIELDS: [a]\n  TEMPLATE: "b"', "error MODEL_CONTEXT_INVALID MODEL_CONTEXT"),
        ("MODEL_CONTEXT:\n  FIELDS: []", "error MODEL_CONTEXT_INVALID FIELDS"),
        ("MODEL_CONTEXT:\n  FIELDS: [loans, loans[].title]", "error MODEL_CONTEXT_INVALID loans[].title"),
        ("auth: saml", "warning ignored-key saml"),
        ("business_rules: |\n  [{id: 1}]", "warning invalid-value business_rules"),
    ],
)
def test_wrong_tools(lines, expected):
    assert marks(tool(lines)) == [expected]


def test_a_library_needs_the_whole_binding_and_no_policy():
    assert marks("# file: tools/a.tools.abl\n" + tool("type: http\nmethod: POST")) == ["warning missing-key http"]


def test_a_secret_is_replaced_and_never_repeated():
    source = tool('headers:\n  Authorization: "Basic c2VjcmV0"')
    assert "c2VjcmV0" not in findings(source)[0].message
    expected = tool('headers:\n  Authorization: "Basic {{config.AUTHORIZATION}}"')
    assert fixed(source, "PLAINTEXT_HTTP_HEADER_SECRET") == expected


@pytest.mark.parametrize(
    ("elsewhere", "count"),
    [
        ("MEMORY:\n  session:\n    - due\n", 1),
        ("MEMORY:\n  session:\n    - due\n      INITIAL: 0\n", 0),
        ("ON_START:\n  SET: due = 0\n", 0),
    ],
)
def test_a_read_needs_another_writer(elsewhere, count):
    source = tool("context_access:\n  read: [due]\non_result:\n  set:\n    due: result.day") + elsewhere
    assert len(findings(source, "TOOL_CONTEXT_ACCESS_READ_BEFORE_WRITE")) == count


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('file: "../tools/loans.tools.abl"', []),
        ('file: "../../elsewhere/loans.tools.abl" [anything]', []),
        ('file: "../tools/loans.tools.abl" [find_loan, pay]', ["warning unknown-import pay"]),
        ('FROM "../tools/loans.tools.abl" USE: find_loan', ["error removed-import FROM"]),
    ],
)
def test_imports(line, expected):
    assert marks(f"TOOLS:\n  {line}\n{LIBRARY}") == expected


def test_a_wrong_path_is_led_to_the_library():
    assert fixed(f'TOOLS:\n  file: "./loans.tools.abl"\n{LIBRARY}', "unknown-import") == (
        f'TOOLS:\n  file: "../tools/loans.tools.abl"\n{LIBRARY}'
    )


@pytest.mark.parametrize(
    ("address", "is_valid"),
    [
        ("sips:desk@pbx.example.com:5061;transport=tls", True),
        ("sip:1@a?X-Case={{sip.X-Case}}&Subject=help", True),
        ("sip:1@a?User-to-User={{sip.user-to-user}};app=desk;id={{session.id}}", True),
        ("", False),
        ("tel:4100", False),
        ("sip:{{sip.x-to}}@a", False),
        ("sip:1@a?X-Case=no-{{sip.x-case}}", False),
        ("sip:1@a?X-Case={{sip.From}}", False),
        ("sip:1@a?X-Case={{session.id}}", False),
        ("sip:1@a?User-to-User={{sip.x-a}};encoding=hex", False),
    ],
)
def test_transfer_addresses(address, is_valid):
    found = findings(transfer(f'default_source: config\ndefault: "{address}"'))
    assert [finding.code.name for finding in found] == ([] if is_valid else ["INVALID_SIP_TRANSFER_DESTINATION"])


def test_the_model_gives_way_to_config():
    source = transfer('source: model\ndefault: "sip:1@a"')
    assert fixed(source, "UNTRUSTED_SIP_TRANSFER_DESTINATION") == source.replace("model", "config")


def test_a_template_needs_authorities():
    source = transfer('source: config\ntemplate: "sip:{{route.vdn}}@{{route.ip}}"')
    assert marks(source) == ["error INVALID_SIP_TRANSFER_DESTINATION template"]


@pytest.mark.parametrize(
    ("address", "is_valid"),
    [
        ("sip:{{ route.vdn }}@{{route.ip}}:{{route.port}}?X-Case={{ sip.X-Case }}", True),
        ("sip:{{route.vdn | upper}}@a", False),
        ("sip:{{#if route.vdn}}1{{/if}}@a", False),
        ("sip:{{route.vdn@a", False),
        ("{{route.vdn}}@a", False),
    ],
)
def test_a_transfer_template_takes_only_plain_facts_of_the_route(address, is_valid):
    found = findings(transfer(f'source: config\napproved_authorities: ["sip:1@a:5060"]\ntemplate: "{address}"'))
    assert [finding.code.name for finding in found] == ([] if is_valid else ["INVALID_SIP_TRANSFER_DESTINATION"])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("type: table\noperations: [get, insert]\ncacheable: true", ["TOOL_CACHE_INELIGIBLE cacheable"]),
        ("type: table\ncacheable: true", []),
        ('cacheable: "{{ config.CACHE }}"', []),
        ("cacheable: {{session.cache}}", ["TOOL_CACHE_INVALID {{session.cache}}"]),
        ('cache_ttl_ms: "{{env.TTL}}000"', ["TOOL_CACHE_INVALID {{env.TTL}}000"]),
        ("cache_invalidated_by: [renew]", ["TOOL_CACHE_INVALID renew"]),
        ("cache_invalidated_by: [return_book, kept_on_the_platform]", []),
        ("cache_invalidated_by: [retrun_book]", ["TOOL_CACHE_INVALID retrun_book"]),
        ("cache_invalidated_by: [search]", ["TOOL_CACHE_INVALID search"]),
    ],
)
def test_cache_settings(lines, expected):
    others = "  return_book(loan: string)\n  search(text: string)\n    type: searchai\n"
    assert marks(tool(lines) + others) == [f"warning {each}" for each in expected]


def test_a_built_in_tool_is_not_cached():
    assert marks("TOOLS:\n  check_hours()\n    cacheable: true") == ["warning TOOL_CACHE_INELIGIBLE cacheable"]


def test_a_library_ignores_model_context():
    assert marks(LIBRARY + "    model_context:\n      fields: [due]\n") == ["warning ignored-key model_context"]


def test_a_workflows_inputs_are_mapped_from_parameters():
    source = tool("type: workflow\nparam_mapping:\n  loan_id: laon")
    assert fixed(source, "undeclared-parameter") == source.replace("laon", "loan")
