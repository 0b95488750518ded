"""The codes that are never reported, each with the reason."""

# An earlier release reported these. They stay valid in settings, ignore comments and flags, where they do nothing.
RETIRED: dict[str, str] = {}

# The vendor has these, and no release reported them.
LEFT_OUT = (
    ("E264", "The parser's twin of `DIGRESSION_TERMINAL_NOT_LAST`, which is reported."),
    ("E265", "The parser's twin of `DIGRESSION_DELEGATE_MUST_RETURN`, which is reported."),
    ("HOOK_LANGUAGE_ACTION_UNSUPPORTED_HOOK", "A twin of `HOOK_LANGUAGE_ACTION_NOT_BEFORE_TURN`, which is reported."),
    ("W382 W383 W384 W385 W386 W387", "The triggers are not published. A dropped start action is reported as `W381`."),
    ("RESERVED_VARIABLE_NAME", "The reserved names are not published."),
    ("STEP_BEHAVIOR_PROFILE_APPLIED", "A passing notice of the vendor's editor on correct code."),
    ("STEP_EXECUTION_MODEL_CAPABILITY", "It depends on the platform's registry of models."),
    ("UNSUPPORTED_AGENT_IR_FEATURE", "It depends on the version of the runtime that is deployed."),
    ("W480", "The size at which a fuzzy table counts as large is not stated."),
    (
        "UNKNOWN_STEP DUPLICATE_STEP INVALID_EXPRESSION",
        "Named on one page only, whose samples match no other. See `unknown-step` and `duplicate-step`.",
    ),
    ("E396 HOOK_LANGUAGE_ENTRY_INVALID ENABLED_WHEN_LINE_COMMENT", "YAML form only, where only grants are checked."),
    (
        "UNKNOWN_SURVEY_TEMPLATE REALTIME_TOOL_EFFECT_REQUIRED LISTENING_KEY_NEEDS_NEWER_RUNTIME "
        "CALLER_HOLD_TRANSFER_TARGET_MISSING GATHER_ASR_PROVIDER_UNRESOLVED",
        "It depends on state that is kept on the platform, not in the files.",
    ),
    (
        "AUTHORED_MODEL_CONTEXT_CAPACITY_EXCEEDED LOCALE_KEY_MISSING RETURN_MODEL_WRITER_UNTRUSTED_SOURCE "
        "INVALID_ESCALATION_PRIORITY INVALID_ESCALATION_REASON TOOL_RESPONSE_PARSE_FAILED TOOL_SCHEMA_MISMATCH "
        "ESCALATION_ALREADY_IN_PROGRESS ESCALATION_ALREADY_RESOLVED ESCALATION_NOT_RESOLVABLE GATHER_INCOMPLETE "
        "ESCALATION_TRIGGER_NOT_MATCHED ESCALATION_VOICE_NOT_CONFIGURED NON_TERMINAL_COMPLETION_NO_PROGRESS "
        "INVALID_INTERACTION_LANGUAGE VOICE_LANGUAGE_NOT_CONFIGURED VOICE_LANGUAGE_OVERRIDE_UNAVAILABLE",
        "It arises at run time, not in the compiler.",
    ),
    (
        "TOOL_REQUIRED_INPUT_MISSING",
        "It arises at run time. See `missing-argument` and `CALL_WITH_REQUIRED_PARAM_EMPTY`.",
    ),
)
