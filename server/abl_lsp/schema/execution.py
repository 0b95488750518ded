"""EXECUTION: models, limits and the routing pipeline."""

from abl_lsp.schema.keys import Key, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    COUNT,
    FRACTION,
    NUMBER,
    PLAIN,
    STRICT_BOOLEAN,
    TEMPLATE,
    choice,
    number,
    suggest,
)
from abl_lsp.schema.voice import IGNORED_DELIVERY, LISTENING, SPEECH, TURN_TAKING

_OPERATIONS = suggest(
    "extraction validation tool_selection response_gen summarization reasoning realtime_voice coordination "
    "embedding title"
)
_ENABLED = Key("enabled", "Turns it on.", BOOLEAN)


def _stage(name: str, help: str, *keys: Key) -> Key:
    return Key(name, help, keys=keys, miscased="ignored-key")


_PIPELINE = _stage(
    "pipeline",
    "Classify each message before the model sees it. Its keys are camelCase.",
    _ENABLED,
    Key("mode", "Run beside the model or before it.", choice("parallel sequential")),
    Key("model", "Ignored: the project's settings choose the classifier.", PLAIN, hidden=True),
    _stage(
        "shortCircuit",
        "Route at once when the classifier is sure.",
        _ENABLED,
        Key("confidenceThreshold", "How sure. Default: 0.85.", FRACTION),
    ),
    _stage(
        "toolFilter",
        "Offer the model only the likely tools.",
        _ENABLED,
        Key("maxTools", "How many. Default: 6.", COUNT),
    ),
    _stage("keywordVeto", "Words that always go to the model.", _ENABLED, listing("keywords", "The words.")),
    _stage(
        "intentBridge",
        "How the classifier's verdict steers routing.",
        _ENABLED,
        Key("programmaticThreshold", "Above this it routes by itself. Default: 0.85.", FRACTION),
        Key("guidedThreshold", "Above this it advises the model. Default: 0.5.", FRACTION),
        Key("outOfScopeDecline", "Decline what no intent covers.", BOOLEAN),
        Key("multiIntentSignal", "Tell the model of further intents.", BOOLEAN),
    ),
    _stage(
        "parentReturn",
        "When a message sends the conversation back to the caller.",
        Key("minConfidence", "How sure the classifier must be.", FRACTION),
        Key("ignoreAmbiguous", "Stay when it is unclear.", BOOLEAN),
    ),
)
_COMPACTION = free_form(
    "compaction",
    "How a long context is shortened.",
    (
        free_form(
            "tool_results",
            "For tool results.",
            (Key("strategy", "The method.", choice("none truncate structured summarize")),),
        ),
        free_form(
            "prior_turns",
            "For earlier turns.",
            (Key("strategy", "The method.", choice("none placeholder compact summarize")),),
        ),
        free_form(
            "prompt_context",
            "For variables.",
            (Key("projection_strategy", "The method.", choice("preview summary metadata")),),
        ),
    ),
)
_VOICE = Key(
    "voice",
    "How the agent behaves on calls.",
    keys=(
        *(key.but(key.name.lower()) for key in (*SPEECH, *TURN_TAKING)),
        Key(
            "grounding_guards",
            "Checks that spoken facts have a source.",
            keys=(
                Key("tool_arguments", "Refuse arguments that have no source.", BOOLEAN),
                Key("reply_figures", "Drop figures that have no source.", BOOLEAN),
                Key("reply_repairs", "Make a call that was promised and not made.", BOOLEAN),
            ),
        ),
        Key(
            "coordinator_policy",
            "The delivery of realtime voice.",
            keys=(
                Key("language", "The language spoken.", PLAIN),
                Key("tone", "The manner.", choice("neutral warm formal energetic")),
                Key("pace", "The rate.", choice("slow normal fast")),
                Key("brevity", "The length of replies.", choice("concise standard")),
                Key(
                    "interruption", "How to go on after being cut off.", choice("resume_latest acknowledge_then_resume")
                ),
                Key("greeting_style", "The opening.", choice("brief warm none")),
                Key(
                    "accessibility",
                    "Help for callers who need it.",
                    keys=(
                        Key("confirm_critical_values", "Read important values back.", BOOLEAN),
                        Key("spell_sensitive_values", "Spell sensitive values out.", BOOLEAN),
                    ),
                ),
            ),
        ),
        *IGNORED_DELIVERY,
        LISTENING,
    ),
)

EXECUTION = Key(
    "EXECUTION",
    "The model that runs this agent, and its limits.",
    keys=(
        Key("model", "The model's id.", TEMPLATE),
        Key("fallback_model", "The model used when the first fails.", TEMPLATE),
        Key(
            "models",
            "A model for each kind of work.",
            named=Key("", "The model for this kind of work.", TEMPLATE, names=_OPERATIONS, tag=Tag.MODEL_OPERATION),
        ),
        Key("temperature", "How much replies vary.", number(0, 2)),
        *(
            Key(name, "A sampling setting, passed to the model.", NUMBER)
            for name in ("top_p", "top_k", "frequency_penalty", "presence_penalty", "seed")
        ),
        listing(
            "stop_sequences", "Text at which the model stops. Four is safe with every provider.", tag=Tag.STOP_SEQUENCES
        ),
        Key("reasoning_effort", "How hard the model thinks.", choice("none minimal low medium high xhigh max")),
        Key("verbosity", "How much the model says.", choice("low medium high")),
        Key("max_tokens", "The longest reply.", COUNT),
        Key("token_budget", "The tokens allowed for a whole run.", COUNT),
        Key("enable_thinking", "Let the model think before it answers.", BOOLEAN),
        Key("thinking_budget", "The tokens allowed for thinking.", COUNT),
        Key("tool_timeout", "Milliseconds to wait for a tool.", NUMBER),
        Key("llm_timeout", "Milliseconds to wait for the model.", NUMBER),
        Key("session_idle_timeout", "Milliseconds of silence that end a session.", NUMBER),
        Key("voice_latency_target", "The delay to aim for on calls, in milliseconds.", NUMBER),
        Key("max_reasoning_iterations|max_iterations", "How many rounds the model gets in a turn.", COUNT),
        Key("max_flow_iterations", "How many steps may run in a turn.", COUNT),
        Key("inline_gather", "Collect fields in the course of the conversation.", STRICT_BOOLEAN),
        Key("conversation_history_window", "How many earlier messages the model sees.", COUNT),
        Key("concurrency", "What a message does to the one in progress.", choice("serial preemptive parallel")),
        Key("max_queue_depth", "How many messages may wait. Default: 10.", COUNT),
        Key("max_concurrent_messages", "For `parallel`: how many run at once.", COUNT),
        Key(
            "guardrail_builtins", "Let checks read `content`, `session_state`, `tool_results` and `tool_args`.", BOOLEAN
        ),
        Key("escalation_recheck_after_tools", "Test escalation triggers again after each tool.", BOOLEAN),
        Key("compaction_threshold", "The share of the context at which it is shortened.", FRACTION),
        _COMPACTION,
        _VOICE,
        _PIPELINE,
    ),
)
