"""The names that the platform reports while an agent runs, in a trace or as the cause of a failure."""

from typing import NamedTuple


class Term(NamedTuple):
    name: str
    meaning: str
    # The codes and keys that bear on it.
    see: tuple[str, ...]


_BY_NAME = " This is read from its name alone."
_PARALLEL = "FLOW.PARALLEL"
_TERMS = (
    (
        "granted_memory_read_only",
        "A write to `granted_memory.<path>` was refused, since the route grants that path as `read`. It compiles, and "
        "fails only when it runs. Remove the write, or grant the path as `readwrite`.",
        "write-to-read-only-grant HANDOFF.CONTEXT.memory_grants",
    ),
    (
        "granted_memory",
        "The prefix under which a target reads what a route grants it. A grant lasts for that one transfer.",
        "HANDOFF.CONTEXT.memory_grants DELEGATE.MEMORY_GRANTS",
    ),
    (
        "execution_tree",
        "The scope of memory that lasts for one conversation across its agents, and the prefix of a path in it.",
        "MEMORY.persistent.SCOPE",
    ),
    (
        "set_context_readonly_refused",
        "A model tried to write a session field that is READONLY. SET, a tool's `on_result` and hooks still can.",
        "MEMORY.session.READONLY",
    ),
    (
        "RETURN_MODEL_WRITER_UNTRUSTED_SOURCE",
        "A returned value was dropped: its field has MODEL_WRITERS, and no tool or authored action produced it.",
        "MEMORY.session.MODEL_WRITERS",
    ),
    (
        "_handoff_summary",
        "The variable in which a handoff's target finds the route's summary, filled in from the caller's values.",
        "HANDOFF.CONTEXT.summary",
    ),
    ("remote_target_unsafe", f"A remote agent was refused as unsafe.{_BY_NAME}", "HANDOFF.ENDPOINT"),
    ("target_waiting_for_input", f"The target of a transfer is waiting for an answer.{_BY_NAME}", "DELEGATE"),
    (
        "call_argument_unresolved",
        "An argument of a CALL had no value, or could not be computed. Such an argument is left out.",
        "FLOW.CALL",
    ),
    ("value_expression_unresolved", f"An expression gave no value.{_BY_NAME}", "FLOW.SET"),
    (
        "pii_pattern_ref_unresolved",
        "A field names a PII pattern that the project lacks, so its `pii_type` is used. The compiler cannot see this.",
        "GATHER.pii_pattern_ref",
    ),
    ("__errorCode", "In the failure branch of a CALL: why it failed.", "TOOL_REQUIRED_INPUT_MISSING"),
    (
        "TOOL_REQUIRED_INPUT_MISSING",
        "A call was stopped, since a required parameter had no value. The failure branch finds this in `__errorCode`.",
        "missing-argument",
    ),
    ("TOOL_RESPONSE_PARSE_FAILED", f"A tool's response could not be parsed.{_BY_NAME}", "TOOLS"),
    ("TOOL_SCHEMA_MISMATCH", f"A tool's data does not fit its schema.{_BY_NAME}", "TOOLS"),
    ("AUTHORED_MODEL_CONTEXT_CAPACITY_EXCEEDED", f"A `model_context` is too large.{_BY_NAME}", "TOOLS"),
    ("LOCALE_KEY_MISSING", "A call was stopped, since it needs a locale key that no fallback catalog has.", "TOOLS"),
    ("GATHER_INCOMPLETE", f"A tool's result when fields have yet to be gathered.{_BY_NAME}", "GATHER"),
    ("INVALID_ESCALATION_PRIORITY", "An escalation's priority is not low, medium, high or critical.", "ESCALATE"),
    ("INVALID_ESCALATION_REASON", "An escalation's reason has fewer than 5 characters.", "ESCALATE"),
    (
        "ESCALATION_TRIGGER_NOT_MATCHED",
        "The model's escalation was refused. This happens where one list of triggers mixes expressions and prose.",
        "ESCALATE.triggers",
    ),
    (
        "ESCALATION_VOICE_NOT_CONFIGURED",
        "A voice call was to be escalated, and `voice.call_transfer_type` is neither `sip` nor `pstn`.",
        "ESCALATE",
    ),
    ("ESCALATION_ALREADY_IN_PROGRESS", f"An escalation began while another was open.{_BY_NAME}", "ESCALATE"),
    ("ESCALATION_ALREADY_RESOLVED", f"An escalation was resolved twice.{_BY_NAME}", "ESCALATE"),
    ("ESCALATION_NOT_RESOLVABLE", f"An escalation could not be resolved.{_BY_NAME}", "ESCALATE"),
    (
        "NON_TERMINAL_COMPLETION_NO_PROGRESS",
        "A completion with `TERMINAL: false` fired again, since no SET made its condition false. The session ends.",
        "COMPLETE.TERMINAL",
    ),
    ("INVALID_INTERACTION_LANGUAGE", f"The language to switch to is not valid.{_BY_NAME}", ""),
    ("VOICE_LANGUAGE_NOT_CONFIGURED", f"The voice channel is not set up for the language.{_BY_NAME}", ""),
    ("VOICE_LANGUAGE_OVERRIDE_UNAVAILABLE", f"The voice channel's language cannot be changed.{_BY_NAME}", ""),
    ("too_many_items", "A parallel call failed: its FOR_EACH list is longer than MAX_ITEMS.", _PARALLEL),
    ("auth_required", "A parallel call failed: its tool needs a sign-in.", _PARALLEL),
    ("constraint_blocked", "A constraint stopped a parallel call. It is also a key of MESSAGES.", _PARALLEL),
    ("result_too_large", "A parallel call failed: its result is larger than 2 MB.", _PARALLEL),
    (
        "max_retries_exceeded",
        "The SUBTYPE of a `validation_error` when a field's `max_retries` are used up. A step's handler never sees it.",
        "ON_ERROR",
    ),
    *(
        (f"{kind}_error", f"The type of error that an ON_ERROR handler names to catch {what}.", "ON_ERROR")
        for kind, what in {
            "llm": "a failed call to a model",
            "tool": "a tool's failure",
            "routing": "a failed transfer",
            "validation": "an answer that is not valid",
            "timeout": "a timeout",
            "unknown": "what has no other type",
        }.items()
    ),
    *(
        (subtype, f"The SUBTYPE of {kind} when {cause}.", "ON_ERROR")
        for subtype, kind, cause in (
            ("rate_limit", "a `tool_error`", "the tool is called too often"),
            ("auth_failure", "a `tool_error`", "the tool's credentials are refused"),
            ("network_error", "a `tool_error`", "the tool cannot be reached"),
            ("tool_timeout", "a `tool_error`", "the tool does not answer in time"),
            ("content_filter", "an `llm_error`", "the provider's filter blocks the text"),
            ("rate_limited", "an `llm_error`", "the model is called too often"),
            ("context_exceeded", "an `llm_error`", "the prompt is too long for the model"),
            ("api_error", "an `llm_error`", "the provider fails"),
        )
    ),
)
TERMS = {name: Term(name, meaning, tuple(see.split())) for name, meaning, see in _TERMS}
