"""The three kinds of document, and their top-level sections."""

from abl_lsp.schema import actions, content, endings, gather, lifecycle, nlu, routes, safeguards, tools
from abl_lsp.schema.execution import EXECUTION
from abl_lsp.schema.flow import FLOW, STEP
from abl_lsp.schema.keys import Key, flagged, free_form, listing
from abl_lsp.schema.memory import MEMORY
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import BOOLEAN, COUNT, PLAIN, TEMPLATE, Kind, choice, condition, declares, refers, suggest
from abl_lsp.schema.voice import CONVERSATION, FREE_STANDING_VOICE

_INSTRUCTIONS = Key("INSTRUCTIONS", "Further guidance for the model. Write it below GOAL.", TEMPLATE, verbatim=True)
_LIMITATIONS = listing(
    "LIMITATIONS", "What the agent must not do. Only the model enforces these.", TEMPLATE, value=TEMPLATE
)
_ABOUT = (
    Key("VERSION", "The version of this document.", PLAIN),
    Key("DESCRIPTION", "A summary for people.", PLAIN, verbatim=True),
)
_PROFILE_KEYS = (
    Key("PRIORITY", "Where profiles disagree, the higher number wins.", COUNT, required="E131"),
    Key(
        "WHEN",
        "When the profile applies. It reads the channel, the caller and the session.",
        condition("PROFILE_INVALID_WHEN"),
        required="E132",
        tag=Tag.PROFILE_CONDITION,
    ),
    _INSTRUCTIONS.but(help="Guidance added while the profile applies."),
    CONVERSATION,
)
_PROFILE_HEADER = Key(
    "BEHAVIOR_PROFILE", "A change of behaviour for some channels or callers.", declares(Kind.PROFILE), tag=Tag.HEADER
)
INLINE_PROFILE = _PROFILE_HEADER.but(
    keys=(
        *_PROFILE_KEYS,
        flagged(
            "APPLIES_TO", "ignored-key", "is not read in an inline profile. Move the profile to a file of its own."
        ),
    ),
    tag=Tag.INLINE_PROFILE,
    repeats=True,
    snippet='BEHAVIOR_PROFILE: ${1:name}\nPRIORITY: ${2:10}\nWHEN: $3\nINSTRUCTIONS: "$4"',
)

AGENT_DOCUMENT = Key(
    "",
    keys=(
        Key("AGENT", "Declares an agent. Routes find it by this name.", declares(Kind.AGENT), tag=Tag.HEADER),
        Key("SUPERVISOR", "Declares an agent whose work is to route to others.", declares(Kind.AGENT), tag=Tag.HEADER),
        Key("GOAL", "What the agent is there to achieve.", TEMPLATE, verbatim=True),
        Key("PERSONA", "The agent's manner and tone.", TEMPLATE, verbatim=True),
        _INSTRUCTIONS,
        _LIMITATIONS,
        *_ABOUT,
        Key("LANGUAGE", "The agent's main language, as a tag such as `en-GB`.", PLAIN),
        Key(
            "IDENTITY",
            "Goal, persona and limitations in one block.",
            keys=(
                Key("role", "Stands for GOAL.", TEMPLATE),
                Key("persona", "Stands for PERSONA.", TEMPLATE),
                listing("expertise", "Subjects added to the persona."),
                _LIMITATIONS.but("limitations"),
            ),
            tag=Tag.IDENTITY,
        ),
        Key(
            "SYSTEM_PROMPT",
            "Replaces the prompt that the platform would build.",
            TEMPLATE,
            verbatim=True,
            locals="name goal persona limitations",
        ),
        EXECUTION,
        routes.BEHAVIOR,
        MEMORY,
        tools.TOOLS,
        gather.GATHER,
        FLOW,
        routes.HANDOFF,
        routes.DELEGATE,
        routes.RETURN_HANDLERS,
        endings.ESCALATE,
        endings.TRANSFER_FLOW_POLICIES,
        endings.COMPLETE,
        safeguards.CONSTRAINTS,
        safeguards.GUARDRAILS,
        lifecycle.ON_START,
        lifecycle.HOOKS,
        lifecycle.ON_ERROR,
        lifecycle.MESSAGES,
        nlu.INTENTS,
        nlu.ENTITIES,
        nlu.NLU,
        nlu.MULTI_INTENT,
        content.TEMPLATES,
        content.RICH_CONTENT,
        content.ACTIONS,
        actions.ACTION_HANDLERS,
        gather.LOOKUP_TABLES,
        gather.ATTACHMENTS,
        tools.DESTINATIONS,
        CONVERSATION,
        Key(
            "USE BEHAVIOR_PROFILE|USE_BEHAVIOR_PROFILE",
            "Attach a profile from its own file.",
            refers(Kind.PROFILE),
            tag=Tag.PROFILE_USE,
            repeats=True,
        ),
        INLINE_PROFILE,
        routes.AGENTS,
        routes.ROUTING,
        routes.STATE,
        routes.POLICIES,
        routes.COMMUNICATION,
        free_form("TESTS", "Reserved. The platform throws its content away.", hidden=True),
        flagged("MODE", "E560", "is retired. Give each step `REASONING: true` or `false`.", remove=True),
        flagged("MODEL", "E105", "is not a section. Write `model` inside EXECUTION."),
    ),
    unknown="E105",
    miscased="E105",
)

_STEP_NAME = refers(Kind.STEP)
PROFILE_DOCUMENT = Key(
    "",
    keys=(
        _PROFILE_HEADER,
        Key(
            "APPLIES_TO",
            "`all_agents` attaches the profile to every agent of the project, with no USE line.",
            choice("all_agents", "PROFILE_INVALID_APPLIES_TO"),
        ),
        *_PROFILE_KEYS,
        *_ABOUT,
        listing("CONSTRAINTS", "Rules for the model, in words.", TEMPLATE),
        Key(
            "RESPONSE|RESPONSE_RULES",
            "Limits of the channel.",
            keys=(
                Key("max_buttons", "The most buttons in a reply.", COUNT),
                Key("max_response_length", "The longest reply, in characters.", COUNT),
                Key("fallback_format", "What rich content is reduced to.", suggest("text plain_text")),
                listing("media_types", "The media that can be shown."),
            ),
        ),
        FREE_STANDING_VOICE,
        Key(
            "TOOLS",
            "Changes to the agent's tools.",
            keys=(
                listing("HIDE", "Tools to take away.", refers(Kind.TOOL), item_tag=Tag.HIDDEN_TOOL),
                Key("ADD", "Tools to add.", line=tools.TOOL, item=tools.TOOL.but(snippet="")),
            ),
        ),
        Key(
            "GATHER",
            "Changes to how fields are collected.",
            keys=(
                Key("validation_style", "How strictly answers are judged.", suggest("lenient")),
                Key("confirmation", "When answers are read back.", suggest("always")),
                Key(
                    "FIELD_OVERRIDES",
                    "Changes to single fields.",
                    named=Key(
                        "",
                        "A field of the agent.",
                        keys=(
                            Key("prompt", "The question to ask instead.", TEMPLATE),
                            Key("required", "Whether it must be given.", BOOLEAN),
                            Key("skip", "Do not ask for it.", BOOLEAN),
                            Key("validation", "An expression that a valid value meets.", condition(None)),
                            listing("extraction_hints", "Advice for the extractor."),
                        ),
                        names=refers(Kind.VARIABLE),
                    ),
                ),
            ),
        ),
        Key(
            "FLOW",
            "Changes to the agent's steps.",
            keys=(
                listing("SKIP", "Steps to leave out.", _STEP_NAME, item_tag=Tag.SKIPPED_STEP),
                Key("REPLACE", "The name of a flow to use instead.", PLAIN),
                Key(
                    "OVERRIDES|OVERRIDE",
                    "Changes to single steps.",
                    named=Key(
                        "",
                        "A step of the agent.",
                        keys=(*actions.REPLY, actions.GOTO.but("transition")),
                        names=_STEP_NAME,
                    ),
                ),
                Key(
                    "INSERTIONS",
                    "Steps to add.",
                    item=STEP.extended(
                        Key("BEFORE", "The step that it goes before.", _STEP_NAME),
                        Key("AFTER", "The step that it follows.", _STEP_NAME),
                        Key("REASONING", "`true` lets the model lead this step.", BOOLEAN),
                        names=None,
                        tag=None,
                        snippet="- BEFORE: $1\n  REASONING: false",
                    ),
                ),
            ),
        ),
    ),
    unknown="E105",
    miscased="E105",
)
TOOLS_DOCUMENT = Key("", keys=(tools.LIBRARY_TOOLS, *_ABOUT), unknown="E105", miscased="E105")

# The keys that start a unit.
AGENT_HEADERS = tuple(key.name for key in AGENT_DOCUMENT.keys if key.tag is Tag.HEADER)
PROFILE_HEADER = _PROFILE_HEADER.name
HEADERS = (*AGENT_HEADERS, PROFILE_HEADER)
