"""CONSTRAINTS and GUARDRAILS."""

from abl_lsp.schema.actions import CLEAR, MESSAGE_KEY
from abl_lsp.schema.keys import Key, flagged, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    CONDITION,
    FRACTION,
    NUMBER,
    PLAIN,
    QUOTED_EXPRESSION,
    READS,
    TEMPLATE,
    Kind,
    choice,
    number,
    phrase,
    refers,
    suggest,
)

_ON_FAIL = phrase("action", "RESPOND BLOCK ESCALATE HANDOFF GOTO REDACT", None)
_NO_VOICE = [
    flagged(
        name,
        "CONSTRAINT_ON_FAIL_VOICE_ILLEGAL_PLACEMENT",
        "is not read on a constraint's refusal; the step's settings apply.",
        remove=True,
    )
    for name in ("VOICE", "BARGE_IN", "STREAMING", "LISTENING")
]
_CONSTRAINT = Key(
    "",
    "REQUIRE, LIMIT and WARN fail when the condition is false; RESTRICT when it is true.",
    phrase("constraint", "REQUIRE LIMIT RESTRICT WARN", None),
    (
        Key("WHEN", "Apply the rule only while this holds.", CONDITION),
        Key(
            "ON_FAIL",
            "What to do when the rule is broken: a message, an action or a block.",
            _ON_FAIL,
            (
                Key("RESPOND", "What the user is told.", TEMPLATE, _NO_VOICE),
                MESSAGE_KEY,
                CLEAR,
                listing("COLLECT", "Fields to ask for again.", READS),
                Key("GOTO", "The step to go to.", refers(Kind.STEP)),
                Key("RETRY", "Run the step again.", BOOLEAN),
                Key("THEN", "What follows the collecting.", suggest("continue retry")),
                Key("MAX_REPEATS", "How often the rule may fail before ON_EXHAUSTED.", number(1, integer=True)),
                Key("ON_EXHAUSTED", "What to do then. Default: ESCALATE.", _ON_FAIL),
                *_NO_VOICE,
            ),
        ),
        flagged("severity", "ignored-key", "is only read in the YAML form. Start the rule with WARN."),
    ),
    locals="tool_args response",
    tag=Tag.CONSTRAINT,
    snippet='- REQUIRE $1\n  ON_FAIL: "$2"',
)
CONSTRAINTS = Key(
    "CONSTRAINTS",
    "Business rules that the platform enforces.",
    item=_CONSTRAINT,
    named=Key("", "A heading. It does not limit when its rules run.", item=_CONSTRAINT, tag=Tag.CONSTRAINT_LABEL),
    split=True,
)

_ACTION = choice("block warn redact escalate fix reask filter")
GUARDRAILS = Key(
    "GUARDRAILS",
    "Safety checks on what goes in and out.",
    named=Key(
        "",
        "A safety check.",
        keys=(
            Key(
                "kind",
                "What is checked. Default: `output`.",
                choice("input output both tool_input tool_output handoff"),
            ),
            Key("check", "An expression that is true of a violation.", CONDITION),
            Key("action", "What a violation leads to. Default: `warn`.", _ACTION),
            Key("message", "What is shown or logged.", TEMPLATE),
            Key("priority", "Lower numbers run first. Default: 100.", NUMBER),
            Key("llm_check", "A question for a model to answer about the text.", TEMPLATE),
            Key("provider", "A moderation service set up in the project.", suggest("openai_moderation")),
            Key("category", "The provider's category.", PLAIN),
            Key("threshold", "The provider's score that counts as a violation.", FRACTION),
            Key(
                "severity_actions",
                "An action for each severity.",
                named=Key("", "A severity.", _ACTION, names=suggest("low medium high")),
            ),
            Key(
                "fix_strategy",
                "For `fix`: how to repair the text.",
                choice("truncate strip_html redact_pii normalize custom"),
            ),
            Key("fix_expression", "For `custom`: the repaired text.", QUOTED_EXPRESSION),
            Key("max_reasks", "For `reask`: how often. Default: 2.", number(1, 5, integer=True)),
            Key("reask_exhausted_message", "For `reask`: what is said in the end.", TEMPLATE),
            Key("filter_min_length", "For `filter`: a shorter remainder is blocked.", NUMBER),
            Key("streaming", "Check while the reply streams.", BOOLEAN),
            Key("streaming_interval", "How often to check then.", choice("token sentence chunk_size")),
            free_form("description", "What the check is for.", hidden=True),
        ),
        unknown="GUARDRAIL_UNKNOWN_PROPERTY",
        locals="input output response text tool_input tool_output handoff content session_state tool_results",
        tag=Tag.GUARDRAIL,
        snippet="${1:name}:\n\tkind: ${2:output}\n\tcheck: $3\n\taction: ${4:block}",
    ),
    split=True,
)
