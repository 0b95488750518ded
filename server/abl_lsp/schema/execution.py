"""EXECUTION: models, limits and the routing pipeline."""

from abl_lsp.schema.keys import Key, flagged, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    COUNT,
    FRACTION,
    NUMBER,
    PLAIN,
    STRICT_BOOLEAN,
    TEMPLATE,
    boolean,
    choice,
    number,
    phrase,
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
        Key("answerFirst", "The active agent gets each reply before any check for a change of topic.", BOOLEAN),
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

_STOP_SEQUENCES = listing(
    "stop_sequences", "Text at which the model stops. Four is safe with every provider.", tag=Tag.STOP_SEQUENCES
)
_SWITCH = boolean("W497")
_SAMPLING = "A sampling setting, passed to the model."

# A step may have these too.
_MODEL_SETTINGS = (
    Key("model", "The model's id.", TEMPLATE),
    Key("temperature", "How much replies vary.", number(0, 2)),
    *(Key(name, _SAMPLING, NUMBER) for name in ("top_p", "top_k", "frequency_penalty", "presence_penalty", "seed")),
    _STOP_SEQUENCES,
    Key("reasoning_effort", "How hard the model thinks.", choice("none minimal low medium high xhigh max")),
    Key("verbosity", "How much the model says.", choice("low medium high")),
    Key("max_tokens", "The longest reply.", COUNT),
    Key("enable_thinking", "Let the model think before it answers.", BOOLEAN),
    Key("thinking_budget", "The tokens allowed for thinking.", COUNT),
    Key("tool_timeout", "Milliseconds to wait for a tool.", NUMBER),
    Key("llm_timeout", "Milliseconds to wait for the model.", NUMBER),
)
_NOT_YET_FOR_STEPS = (
    Key("fallback_model", "The model used when the first fails.", TEMPLATE),
    Key(
        "conversation_history_window",
        "How many earlier messages the model sees. Default: 2.",
        number(0, 10, "CONFIGURATION_INVALID_VALUE", integer=True),
    ),
)
_AGENT_WIDE = (
    Key(
        "models",
        "A model for each kind of work.",
        named=Key("", "The model for this kind of work.", TEMPLATE, names=_OPERATIONS, tag=Tag.MODEL_OPERATION),
    ),
    Key("token_budget", "The tokens allowed for a whole run.", COUNT),
    Key("max_reasoning_iterations|max_iterations", "How many rounds the model gets in a turn.", COUNT),
    Key("max_flow_iterations", "How many steps may run in a turn.", COUNT),
    Key("concurrency", "What a message does to the one in progress.", choice("serial preemptive parallel")),
    Key("max_queue_depth", "How many messages may wait. Default: 10.", COUNT),
    Key("max_concurrent_messages", "For `parallel`: how many run at once.", COUNT),
    Key(
        "compaction_threshold",
        "The share of the context at which it is shortened.",
        number(0, 1, "CONFIGURATION_INVALID_VALUE"),
    ),
    _COMPACTION,
    _VOICE,
)
_OTHER_SETTINGS = (
    Key("session_idle_timeout", "Milliseconds of silence that end a session.", NUMBER),
    Key("voice_latency_target", "The delay to aim for on calls, in milliseconds.", NUMBER),
    Key("inline_gather", "Collect fields in the course of the conversation.", STRICT_BOOLEAN),
    Key("guardrail_builtins", "Let checks read `content`, `session_state`, `tool_results` and `tool_args`.", _SWITCH),
    Key("escalation_recheck_after_tools", "Test escalation triggers again after each tool.", _SWITCH),
    Key(
        "prompt_version", "The layout of the prompt. Default: the project's.", choice("v1 v2", "W497", also="off auto")
    ),
    Key(
        "prompt_cache_key",
        "For OpenAI and Azure: `true`, `false`, or a name under which prompts are cached.",
        phrase("cache_key", code="W497", otherwise="Use true, false, or up to 64 letters, digits and `_.:-`."),
    ),
    Key(
        "prompt_cache_retention", "For OpenAI and Azure: how long a prompt is cached.", choice("in_memory 24h", "W497")
    ),
    Key(
        "set_expression_failure",
        "What a SET stores when its formula cannot be worked out. Default: `unset`.",
        choice("unset keep_text", "W497"),
    ),
    _PIPELINE,
)

EXECUTION = Key(
    "EXECUTION",
    "The model that runs this agent, and its limits.",
    keys=[
        key if key.is_block else key.but(unknown="CONFIGURATION_INVALID_VALUE", stray="syntax-error")
        for key in (*_MODEL_SETTINGS, *_NOT_YET_FOR_STEPS, *_AGENT_WIDE, *_OTHER_SETTINGS)
    ],
    unknown="CONFIGURATION_UNKNOWN_KEY",
    stray="syntax-error",
)

# Where a step is stricter than an agent.
_STEP_RANGES = {
    "top_p": FRACTION,
    "top_k": COUNT,
    "seed": number(integer=True),
    **dict.fromkeys(("max_tokens", "thinking_budget", "llm_timeout", "tool_timeout"), number(1, integer=True)),
}


def _in_a_step(key: Key) -> Key:
    if key.value is None:
        return key
    value = _STEP_RANGES.get(key.name, key.value)._replace(code="W565", range_code="W564", literal=True)
    return key.but(value=value, unknown="W573")


def _only_for_agents(key: Key, code: str) -> Key:
    spellings = "|".join((key.name, *key.aliases))
    return flagged(spellings, code, "cannot be set for one step. Move it to the agent's EXECUTION.", remove=True)


STEP_EXECUTION = Key(
    "EXECUTION",
    "The model's settings for this step. A key that is left out keeps the agent's value.",
    keys=(
        *map(_in_a_step, _MODEL_SETTINGS),
        *(_only_for_agents(key, "W567") for key in _NOT_YET_FOR_STEPS),
        *(_only_for_agents(key, "W569") for key in _AGENT_WIDE),
    ),
    unknown="W568",
    stray="W573",
    valued="W563",
    tag=Tag.STEP_EXECUTION,
)
