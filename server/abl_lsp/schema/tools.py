"""TOOLS, in an agent and in a tool library."""

from abl_lsp.schema import actions
from abl_lsp.schema.keys import Key, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    CONDITION,
    COUNT,
    NUMBER,
    PLAIN,
    QUOTED_EXPRESSION,
    READS,
    SIGNATURE,
    TEMPLATE,
    WRITES,
    Kind,
    choice,
    condition,
    declares,
    number,
    phrase,
    refers,
    suggest,
)
from abl_lsp.schema.voice import TOOL_VOICE

BUILT_IN_TOOLS = frozenset(
    "call_transfer transfer_to_agent check_hours check_availability set_queue ivr_menu ivr_digit_input send_dtmf "
    "deflect_to_chat get_attachment_url route_attachment check_workflow_status __return_to_parent__".split()
)

# All that a parameter of the source `expr` finds under `session.`.
EXPRESSION_SESSION_MEMBERS = tuple(
    "sessionId tenantId projectId userId callerContext source environment workflowToolVersions".split()
)

# Fields of an object stand among these keys, under any name, so a rule judges the values.
_SOURCE = choice("model system runtime config auth expr lookup", None, also="computed")._replace(may_name_a_table=True)
_FLAG = BOOLEAN._replace(code=None)
_CONTEXT_ACCESS = Key(
    "context_access",
    "The variables that the tool itself may use.",
    keys=(
        listing("read", "Variables that it reads.", READS, item_tag=Tag.CONTEXT_READ),
        listing("write", "Variables that it writes.", WRITES, item_tag=Tag.CONTEXT_WRITE),
    ),
)
_PARAMETER = free_form(
    "",
    "More about one parameter.",
    (
        Key("description", "What it means, for the model.", PLAIN),
        Key("required", "Whether a call must give it.", _FLAG),
        free_form("default", "Its value when none is given."),
        Key("source|default_source", "Where its value comes from.", _SOURCE),
        Key("value", "For `runtime` and `system`, a session key; for `expr`, an expression.", QUOTED_EXPRESSION),
        Key("table", "For `lookup`: the lookup table.", refers(Kind.LOOKUP_TABLE, None)),
        Key("key", "For `lookup`: the entry of that table.", PLAIN),
        Key("hidden", "Keep it from the model and the trace.", _FLAG),
        free_form(
            "visibility",
            "Who sees it.",
            (Key("model", "The model sees it.", _FLAG), Key("trace", "The trace shows it.", _FLAG)),
        ),
        Key("visibility_model", "The model sees it. Default: `true`.", _FLAG),
        Key("visibility_trace", "The trace shows it. Default: `true`.", _FLAG),
        _CONTEXT_ACCESS.but(hidden=True),
        free_form("properties", "The fields of an object."),
        free_form("items", "The elements of a list."),
        Key("template", "For a SIP address: built from `{{route.*}}`.", TEMPLATE),
        listing("approved_authorities", "For a SIP template: the only addresses allowed.", item_tag=Tag.SIP_AUTHORITY),
    ),
    value=PLAIN,
    tag=Tag.PARAMETER,
)
_CONFIRM = choice("always never when_side_effects", otherwise="The tool then runs with no confirmation.")
_BRANCHING = [
    Key(name, "Run this item only if the condition holds.", condition(None), unknown=None) for name in ("IF", "WHEN")
]
_TOOL_ACTION = actions.ACTION.extended(
    *_BRANCHING, free_form("ELSE", "Runs when no branch above does.", bare=True), unknown=None
)
_BRANCH_BODY = (*_TOOL_ACTION.keys, actions.DO.but(item=_TOOL_ACTION))
_REACTION = (
    actions.SET.but("set"),
    Key(
        "do",
        "Actions, run in order.",
        item=_TOOL_ACTION.extended(
            _BRANCH_BODY[-1],
            *(
                key.but(keys=_BRANCH_BODY, item=_TOOL_ACTION)
                for key in _TOOL_ACTION.keys
                if key.name in ("IF", "WHEN", "ELSE")
            ),
        ),
    ),
)
_COMPUTED = Key("", "A name and the expression that gives its value.", QUOTED_EXPRESSION)
_PROCESS_FAILURE = Key("on_fail", "`block`, `reask`, `warn` or `fallback` with a message, or `use_original`.", TEMPLATE)

_ANY_TOOL = (
    Key("description", "What the tool is for. The model chooses by this.", TEMPLATE),
    Key(
        "type",
        "What runs it. Leave it out for a tool that the project defines.",
        choice("http mcp sandbox lambda async_webhook workflow searchai table", also="connector platform"),
    ),
    Key("params|parameters", "More about the parameters.", named=_PARAMETER, item=free_form("", "A parameter.")),
    free_form("returns", "The type of the result, where there is no signature.", hidden=True),
    Key("effect", "Whether it changes anything.", choice("read_only state_write side_effect")),
    Key("side_effects", "Whether it changes anything.", BOOLEAN),
    Key("confirm", "When the user must agree first.", _CONFIRM),
    listing("immutable", "Parameters that may not change once the user has agreed."),
    Key(
        "confirmation",
        "When and how the user must agree first.",
        keys=(
            Key("require", "When to ask.", _CONFIRM),
            listing("immutable_params", "Parameters that may not change once the user has agreed."),
            Key("consent_required_in", "Where the agreement must be given.", choice("conversation explicit_prompt")),
            listing("consent_scope", "What the agreement covers."),
            Key("consent_action", "The action, as the question names it.", TEMPLATE),
            Key("consent_fallback", "What to do without an agreement.", choice("explicit_prompt block")),
        ),
    ),
    Key(
        "hints",
        "What the platform may assume.",
        keys=(
            Key("cacheable", "Results may be reused.", BOOLEAN),
            Key("latency", "How long it usually takes.", choice("fast medium slow")),
            Key("side_effects", "Whether it changes anything.", BOOLEAN),
            Key("requires_auth", "It needs a signed-in user.", BOOLEAN),
            Key("timeout", "Milliseconds to wait.", NUMBER),
        ),
    ),
    Key("cacheable", "Results may be reused.", BOOLEAN),
    Key(
        "cache_ttl_ms",
        "How long a result is reused. Default: 60000.",
        number(1000, 3_600_000, "TOOL_CACHE_INVALID", integer=True),
    ),
    listing(
        "cache_invalidated_by", "The tools whose use clears the cache.", refers(Kind.TOOL), item_tag=Tag.PROJECT_TOOL
    ),
    listing("provides", "The session variables that this tool is the authority for.", WRITES),
    *(Key(name, "A profile kept in the project.", TEMPLATE) for name in ("auth_profile", "tls_profile")),
    Key("auth_jit", "Sign in at the moment of use.", BOOLEAN),
    Key("consent", "When the user is asked to connect an account.", choice("preflight inline")),
    Key("connection", "Whose account is used.", suggest("per_user shared")),
    Key("on_result", "What follows a result, readable as `result`.", keys=_REACTION, tag=Tag.TOOL_REACTION),
    Key("on_error", "What follows a failure, readable as `error`.", keys=_REACTION, tag=Tag.TOOL_REACTION),
    Key(
        "MODEL_CONTEXT",
        "The part of the result that the model sees: FIELDS or a TEMPLATE.",
        PLAIN,
        (listing("FIELDS", "Paths into the result."), Key("TEMPLATE", "Text made from `result`.", TEMPLATE)),
        tag=Tag.RESULT_CONTEXT,
    ),
    free_form(
        "compaction",
        "How a long result is shortened.",
        (
            listing("essential_fields", "Paths that are always kept."),
            Key("max_description_length", "The longest description that is kept.", NUMBER),
            Key("summary_timeout_ms", "How long to wait for a summary.", NUMBER),
            Key("max_search_tokens", "The most tokens of a search's results that are kept.", NUMBER),
        ),
    ),
    Key(
        "process",
        "Checks and changes around the call.",
        keys=(
            Key(
                "before",
                "Runs on the arguments.",
                keys=(
                    Key("params", "Arguments to compute.", named=_COMPUTED),
                    listing("require", "Conditions that must hold.", CONDITION),
                    _PROCESS_FAILURE,
                    Key("use", "A named transform.", PLAIN),
                ),
            ),
            Key(
                "after",
                "Runs on the result.",
                keys=(Key("result", "Fields to compute.", named=_COMPUTED), _PROCESS_FAILURE),
            ),
        ),
    ),
    Key("pii_access", "The form in which it receives personal data.", choice("original tools user logs llm")),
    Key("scrub_secrets", "Remove secrets from the result. Default: `true`.", BOOLEAN),
    listing("expects_pii_reply", "The project's patterns of personal data that the next reply is expected to hold."),
    _CONTEXT_ACCESS,
    Key("store_result", "Keep the result as `last_<tool>_result`.", BOOLEAN),
    TOOL_VOICE,
    Key(
        "RESULT_SECRETS",
        "Parts of the result to put in the vault.",
        line=Key("", "`path -> key`.", phrase("secret", otherwise="Write `path -> key`.")),
    ),
    Key(
        "SECRET_ACCESS",
        "The vault keys that an HTTP tool may read.",
        keys=(listing("READ", "The keys.", refers(Kind.VAULT_KEY, None)),),
    ),
)

# A tool library may give these once for all of its tools.
_HTTP_DEFAULTS = (
    Key("auth", "How to sign in.", choice("none bearer api_key oauth2_client oauth2_user custom", also="saml")),
    Key("timeout", "Milliseconds to wait.", NUMBER),
    Key("retry", "How often to try again.", COUNT),
    Key("retry_delay", "Milliseconds before trying again.", NUMBER),
    Key("rate_limit", "The highest rate of calls.", NUMBER),
    free_form("headers", "Headers sent with each request.", tag=Tag.HTTP_HEADERS),
)


def _settings(names: str, help: str) -> list[Key]:
    return [free_form(name, help) for name in names.split()]


_ENDPOINT = Key("endpoint", "The URL. `{name}` stands for a parameter.", TEMPLATE._replace(placeholders="url"))
_BINDINGS = (
    _ENDPOINT,
    Key("method", "The HTTP method.", choice("GET POST PUT PATCH DELETE HEAD OPTIONS")),
    *_HTTP_DEFAULTS,
    free_form(
        "auth_config",
        "For `http`: the details of `auth`.",
        (
            *_settings("token_url client_id client_secret scopes provider", "For OAuth: how a token is obtained."),
            Key("header_name", "For `api_key`: the header that carries it.", TEMPLATE),
            free_form("custom_headers", "For `custom`: the headers that sign in."),
        ),
    ),
    free_form("query_params", "For `http`: the query, as a map or as items with `key` and `value`."),
    free_form(
        "retry_policy",
        "For `http`: how a failed request is repeated.",
        (
            Key("strategy", "Whether the wait grows.", choice("fixed exponential")),
            Key("max_retries", "How often to try again.", COUNT),
            Key("initial_delay_ms", "The first wait.", NUMBER),
            Key("multiplier", "How much each wait grows.", NUMBER),
            Key("max_delay_ms", "The longest wait.", NUMBER),
            Key("jitter", "Whether the waits vary at random.", choice("none full")),
        ),
    ),
    free_form(
        "circuit_breaker",
        "For `http`: when to stop calling a service that fails.",
        (Key("threshold", "How many failures stop it.", NUMBER), Key("resetMs", "How long it stays stopped.", NUMBER)),
    ),
    *_settings("body_template|body body_schema use_body_schema", "For `http`: what the request carries."),
    Key(
        "request_variants",
        "For `http`: other requests, each with its condition.",
        item=free_form("", "A request.", (Key("when", "When to use it.", CONDITION), _ENDPOINT)),
    ),
    Key("idempotency_header", "The header that makes a repeated request harmless.", PLAIN, tag=Tag.IDEMPOTENCY_HEADER),
    Key("body_type", "How the body is encoded.", choice("json form xml text")),
    Key("body_mode", "Whether a body is made from the arguments.", choice("auto none")),
    Key("protocol", "The style of the service.", choice("rest soap")),
    Key("soap_version", "The SOAP version.", choice('"1.1" "1.2"', also="1.1 1.2")),
    Key("on_soap_fault", "Whether a fault is an error or a result.", choice("error data")),
    *_settings(
        "soap_action soap_headers wsdl_asset wsdl_version wsdl_operation wsdl_asset_id wsdl_version_id wsdl_service "
        "wsdl_port wsdl_binding wsdl_target_namespace wsdl_element wsdl_response_arrays",
        "For `soap`: which operation is called.",
    ),
    *_settings("server server_tool", "For `mcp`: the server, and the tool's name there."),
    Key("output_schema", "For `mcp`: the result's JSON Schema.", PLAIN, verbatim=True, tag=Tag.OUTPUT_SCHEMA),
    Key("runtime", "For `sandbox` and `lambda`: what runs the code.", suggest("javascript python")),
    Key("code", "For `sandbox`: the program.", PLAIN, verbatim=True),
    Key("memory_mb", "For `sandbox`: its memory.", NUMBER),
    Key("function", "For `lambda`: the function's name.", TEMPLATE),
    *_settings("callback_url_field timeout_seconds", "For `async_webhook`: how the answer comes back."),
    *_settings("workflow_id param_mapping", "For `workflow`: which one, and how it gets its input."),
    Key("mode", "For `workflow`: whether to wait for it.", choice("sync async")),
    Key("timeout_ms", "For `workflow`: how long to wait.", number(0, 300_000)),
    # The platform's exports write these, so they are no slip of the author's.
    *(free_form(name, "Retired, and ignored.", hidden=True) for name in ("workflow_version", "trigger_id")),
    *(
        free_form(name, "For `table`: the version of its schema, which the platform records.", hidden=True)
        for name in ("schema_version", "table_schema_versions")
    ),
    *_settings(
        "index_id kb_name search_instructions retrieval_profile business_rules tenant_id",
        "For `searchai`: what is searched, and how.",
    ),
    Key("kb_fast_path", "For `searchai`: search before the model is asked.", choice("on off")),
    *_settings("table|table_name tables", "For `table`: what is queried."),
    free_form(
        "query_template",
        "For `table`: the SQL. `:name` stands for a parameter.",
        value=TEMPLATE._replace(placeholders="sql"),
    ),
    Key("scope", "For `table`: whose rows.", choice("project end_user session")),
    listing(
        "operations",
        "For `table`: what it may do.",
        suggest("get query count insert update delete upsert bulkInsert bulkUpsert"),
    ),
)

TOOL = Key(
    "",
    "A tool.",
    # A rule reports an unreadable one, since it may be the removed `FROM ... USE`.
    SIGNATURE._replace(code=None),
    (*_ANY_TOOL, *_BINDINGS),
    locals="result error params input",
    tag=Tag.TOOL,
    snippet='${1:name}(${2:parameter}: string) -> {${3:field}: string}\n\tdescription: "$4"',
)
TOOLS = Key(
    "TOOLS",
    "What this agent can call.",
    keys=(
        Key(
            "file",
            'Import tools from a library: `"./x.tools.abl" [a, b]`.',
            phrase("import"),
            tag=Tag.TOOL_IMPORT,
            repeats=True,
        ),
        Key("base_url", "What relative endpoints start with.", TEMPLATE, hidden=True),
        *(key.but(hidden=True) for key in _HTTP_DEFAULTS),
    ),
    line=TOOL,
    item=TOOL.but(snippet=""),
    named=TOOL.but(value=PLAIN, names=declares(Kind.TOOL), snippet=""),
    split=True,
)
LIBRARY_TOOLS = TOOLS.but(help="Tools that agents can import.", keys=[key.but(hidden=False) for key in TOOLS.keys])
DESTINATIONS = Key(
    "DESTINATIONS",
    "Services that this agent may send data to.",
    named=Key(
        "",
        "A service.",
        keys=(
            Key("url", "Its address.", TEMPLATE, required="missing-key"),
            Key("method", "The HTTP method.", suggest("GET POST PUT")),
            Key("auth", "A way to sign in that the project defines.", PLAIN),
            free_form("headers", "Headers sent with each request."),
        ),
    ),
)
