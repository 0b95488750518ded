"""HANDOFF and DELEGATE, and the supervisor's own sections."""

from abl_lsp.schema.actions import CLEAR, ON_RETURN, RESPOND, RETURN, RETURN_MAP, SET
from abl_lsp.schema.keys import Flag, Key, flagged, free_form, listing
from abl_lsp.schema.memory import DATA_TYPE, DELEGATE_GRANTS, GRANTS, RETIRED_GRANTS
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    CONDITION,
    CONDITION_OR_PROSE,
    EXPRESSION,
    NUMBER,
    PLAIN,
    READS,
    TEMPLATE,
    Kind,
    choice,
    declares,
    phrase,
    refers,
    suggest,
)

_TARGET = Key("TO", "The agent that takes over.", refers(Kind.AGENT), required="missing-key", tag=Tag.ROUTE_TARGET)
_CONDITIONS = (
    Key(
        "WHEN",
        "When to take this route: an expression, or plain language for the model.",
        CONDITION_OR_PROSE,
        tag=Tag.ROUTE_CONDITION,
    ),
    Key(
        "ENABLED_WHEN",
        "Whether the route exists at all. An expression that does not read this turn.",
        CONDITION,
        tag=Tag.ROUTE_CONDITION,
    ),
)
_LOCATION = (
    Key("LOCATION", "`remote` for an agent outside the project.", choice("local remote")),
    Key("ENDPOINT", "The address of a remote agent.", TEMPLATE),
    Key("PROTOCOL", "How a remote agent is spoken to.", choice("a2a rest")),
)
_REACH = (
    Key(
        "EXPERIENCE_MODE",
        "How the transfer appears to the user.",
        choice("shared_voice_handoff visible_handoff silent_delegate human_escalation"),
    ),
    *_LOCATION,
    Key(
        "REMOTE",
        "How to reach an agent outside the project.",
        keys=(
            *(key.but(key.name.lower()) for key in _LOCATION),
            Key(
                "auth",
                "How to sign in. The credential itself is kept in the project.",
                keys=(
                    Key("type", "The scheme.", suggest("bearer api_key")),
                    Key("header", "The header that carries it.", PLAIN),
                ),
            ),
            Key("timeout", 'How long to wait, such as `"30s"`.', PLAIN),
        ),
    ),
)

# Those that need no count.
HISTORY_MODES = ("full", "none", "summary_only", "auto")
_SHARED = (
    listing("pass", "Variables copied to the target.", READS, item_tag=Tag.PASSED),
    Key("summary", "What the target is told of the conversation so far.", TEMPLATE),
    Key(
        "history",
        "How much of the conversation the target sees. Default: all of it.",
        suggest(" ".join((*HISTORY_MODES, "last_5"))),
        (
            Key("mode", "Which part.", suggest(" ".join(("last_n", *HISTORY_MODES)))),
            Key("count", "For `last_n`: how many messages.", PLAIN),
        ),
    ),
)
_CONTEXT = Key(
    "CONTEXT",
    "What the target receives. Its keys are lower case.",
    keys=(
        *_SHARED,
        Key(
            "set",
            "Values given to the target under new names.",
            named=free_form(
                "", "A name in the target, and its value.", value=EXPRESSION, names=refers(Kind.TARGET_VARIABLE)
            ),
        ),
        GRANTS,
        DELEGATE_GRANTS.but(hidden=True),
        RETIRED_GRANTS,
    ),
    unknown="CONFIGURATION_UNKNOWN_KEY",
    stray="syntax-error",
    miscased="ignored-key",
)
_MISPLACED_GRANTS = GRANTS.but("memory_grants|MEMORY_GRANTS", hidden=True)
_FAILURE = "CONTINUE ESCALATE RESPOND"

HANDOFF = Key(
    "HANDOFF",
    "Routes that pass the conversation to another agent.",
    item=Key(
        "",
        "A route.",
        keys=(
            _TARGET,
            *_CONDITIONS,
            Key("PRIORITY", "Lower numbers are tried first.", NUMBER),
            _CONTEXT,
            *(key.but(key.name.upper()) for key in _SHARED),
            RETURN,
            Key(
                "HAND_BACK",
                "When a target that only reasons gives the conversation back. Default: `after_reply`.",
                choice("after_reply when_finished", "W324", otherwise="It acts as `after_reply`."),
                tag=Tag.HAND_BACK,
            ),
            ON_RETURN,
            RETURN_MAP.but(hidden=True),
            Key(
                "ON_FAILURE",
                "What to do if the target cannot be reached.",
                phrase("action", _FAILURE, "INVALID_HANDOFF_FAILURE_ACTION")._replace(prose=True),
                # It may also be a map, whose keys are not published.
                unknown=None,
            ),
            *_REACH,
            Key("ASYNC", "Do not wait for a remote agent.", BOOLEAN),
            Key("TIMEOUT", "Seconds to wait for an asynchronous remote agent. Default: 300.", PLAIN),
            flagged("ASYNC_TIMEOUT", "ignored-key", "is only read in the YAML form. Write TIMEOUT.", rename="TIMEOUT"),
            flagged("SET", "E105", "is not a key of a route. Write `set` inside CONTEXT."),
            _MISPLACED_GRANTS,
            RETIRED_GRANTS,
        ),
        tag=Tag.HANDOFF,
        snippet=(
            "- TO: $1\n  WHEN: $2\n  CONTEXT:\n  \thistory: ${3|none,summary_only,last_5,full|}\n"
            "  RETURN: ${4|false,true|}"
        ),
    ),
    split=True,
)

_INPUT = Key(
    "",
    "A field of the target, and the variable that fills it.",
    EXPRESSION,
    names=refers(Kind.TARGET_VARIABLE),
    unknown=None,
    tag=Tag.DELEGATE_INPUT,
)
DELEGATE = Key(
    "DELEGATE",
    "Agents that do a piece of work for this one and report back.",
    item=Key(
        "",
        "A delegation.",
        keys=(
            _TARGET.but("TO|AGENT", help="The agent that does the work."),
            *_CONDITIONS,
            Key("PURPOSE|SUMMARY", "What the target is asked to do.", TEMPLATE),
            listing(
                "INPUT|PASS",
                "`field of the target: variable here`. Plain paths only.",
                READS,
                item_tag=Tag.PASSED,
                named=_INPUT,
            ),
            Key(
                "RETURNS",
                "`field of the target: variable here`, copied when it is done.",
                PLAIN,
                named=Key(
                    "",
                    "A field of the target, and the variable that takes it.",
                    phrase("returned", code=None, kind=Kind.VARIABLE),
                    names=refers(Kind.TARGET_VARIABLE),
                    unknown=None,
                ),
                item=Key("", "A field of the target.", refers(Kind.TARGET_VARIABLE)),
            ),
            Key(
                "USE_RESULT",
                "The variable that takes the whole result. Default: `delegate_result`.",
                phrase("holder", code=None),
                tag=Tag.USE_RESULT,
            ),
            DELEGATE_GRANTS,
            Key(
                "TIMEOUT",
                "How long to wait, such as `15s`. A bare number is milliseconds.",
                phrase(
                    "duration",
                    code="INVALID_TIMEOUT_SYNTAX",
                    otherwise="Write a number, with `ms`, `s` or `m` if you like.",
                ),
            ),
            Key(
                "ON_FAILURE",
                "What to do if the work fails.",
                phrase("action", _FAILURE, "INVALID_DELEGATE_FAILURE_ACTION")._replace(prose=True),
            ),
            *_REACH,
            flagged(
                "ON_FAIL", "ignored-key", "is dropped from a DELEGATE entry. Write ON_FAILURE.", rename="ON_FAILURE"
            ),
            flagged(
                "FAILURE_MESSAGE", "ignored-key", 'is dropped from a DELEGATE entry. Write `ON_FAILURE: RESPOND "..."`.'
            ),
            flagged(
                "HISTORY",
                "ignored-key",
                "is dropped from a DELEGATE entry: a delegate gets only its INPUT.",
                remove=True,
            ),
            RETURN_MAP.but(
                tag=None, flag=Flag("ignored-key", "is dropped from a DELEGATE entry. Write RETURNS.", rename="RETURNS")
            ),
            GRANTS.but(hidden=True),
            RETIRED_GRANTS,
            _CONTEXT.but(hidden=True, unknown="unknown-key", miscased="", tag=Tag.DELEGATE_CONTEXT),
        ),
        tag=Tag.DELEGATE,
        snippet='- TO: $1\n  PURPOSE: "$2"\n  INPUT:\n  \t${3:field}: ${4:variable}',
    ),
    split=True,
)

RETURN_HANDLERS = Key(
    "RETURN_HANDLERS",
    "Named reactions to a target's return, used by ON_RETURN.",
    named=Key(
        "",
        "A reaction to a return.",
        keys=(
            RESPOND,
            CLEAR,
            SET,
            Key("CONTINUE", "Wait for the user's next message.", BOOLEAN),
            Key("RESUME_INTENT", "Route the last message again. Not together with RESPOND.", BOOLEAN),
        ),
        names=declares(Kind.HANDLER),
        tag=Tag.RETURN_HANDLER,
    ),
)
ROLES = choice("router orchestrator assistant")
BEHAVIOR = Key(
    "BEHAVIOR",
    "The part that this agent plays among the others.",
    keys=(
        Key("role", "Only routes, also delegates and answers, or only answers.", ROLES),
        Key(
            "canRespondDirectly",
            "The older way to choose a role: `true` is orchestrator, `false` is router.",
            BOOLEAN,
            hidden=True,
        ),
        *(
            flagged(name, "ignored-key", "is deprecated and has no effect.", remove=True, safe=True)
            for name in ("allowedDirectActions", "forbiddenActions")
        ),
    ),
    tag=Tag.BEHAVIOR,
)

# The sections below are on the vendor's reference page alone, so they are accepted and not offered.
_ROUTE_ACTION = phrase(
    "action", "ROUTE_TO ROUTE_TO_USER ROUTE_TO_VARIABLE INTENT_MATCH END_CONVERSATION SYSTEM_ACTION", None
)
AGENTS = Key(
    "AGENTS",
    "A roster of the agents behind this supervisor. It routes nothing.",
    named=free_form(
        "", "An alias, and the agent that it stands for.", value=refers(Kind.AGENT, None), names=declares(Kind.ALIAS)
    ),
    item=Key(
        "",
        "An agent.",
        refers(Kind.AGENT),
        (
            Key("REF", "The agent's file.", PLAIN),
            Key("ALIAS", "The name that routes use for it.", declares(Kind.ALIAS)),
            listing("CAPABILITIES", "What it can do."),
            listing("CHANNELS", "Where it can be used."),
            Key("REQUIRES_VALIDATION", "The user must be signed in.", BOOLEAN),
        ),
    ),
    tag=Tag.ROSTER,
    hidden=True,
)
_NAMED = (Key("NAME", "A unique name.", PLAIN, required="missing-key"), Key("DESCRIPTION", "What it is for.", PLAIN))
_INTENT_MATCH = Key(
    "INTENT_MATCH",
    "Choose by intent.",
    keys=(Key("FALLBACK", "What to do when none matches.", _ROUTE_ACTION),),
    item=Key(
        "",
        "One choice.",
        keys=(listing("INTENTS", "The intents.", refers(Kind.INTENT)), Key("ACTION", "What to do.", _ROUTE_ACTION)),
    ),
)
ROUTING = Key(
    "ROUTING",
    "Routing rules in the older style. HANDOFF is the current one.",
    item=Key(
        "",
        "A routing rule.",
        keys=(
            *_NAMED,
            Key("PRIORITY", "Lower numbers are tried first.", NUMBER),
            Key("WHEN", "When the rule applies.", CONDITION_OR_PROSE),
            Key("THEN", "What to do.", _ROUTE_ACTION, (_INTENT_MATCH,)),
            listing("FLAGS", "Options of the rule.", choice("set_active silent no_log priority_boost")),
            free_form(
                "CONSTRAINTS",
                "Where the rule may apply.",
                (
                    listing("requiresState", "Variables that must be set.", READS),
                    listing("ignoreIntents", "Intents to pass over.", refers(Kind.INTENT)),
                ),
            ),
        ),
        tag=Tag.ROUTING_RULE,
    ),
    hidden=True,
)
_STATE_VARIABLE = Key(
    "",
    "A variable of this namespace.",
    PLAIN,
    (
        Key("type", "What kind of value it holds.", DATA_TYPE),
        Key("required", "Whether it must be set.", BOOLEAN),
        free_form("default", "Its value until it is set."),
        Key("description", "What it means.", PLAIN),
        Key("source", "Who sets it.", choice("system user agent computed")),
        listing("updatedBy", "The aliases of the agents that set it."),
    ),
    tag=Tag.STATE_VARIABLE,
)
STATE = Key(
    "STATE",
    "A supervisor's variables, by namespace.",
    named=Key("", "A namespace.", named=_STATE_VARIABLE),
    hidden=True,
)
_POLICY_RULES = [
    Key(name, "When the policy allows or forbids.", CONDITION_OR_PROSE) for name in ("allowedWhen", "forbiddenWhen")
]
POLICIES = Key(
    "POLICIES",
    "Rules that bind the agents of a supervisor.",
    item=Key("", "A policy.", keys=(*_NAMED, free_form("RULES", "What it allows and forbids.", _POLICY_RULES))),
    hidden=True,
)
COMMUNICATION = free_form(
    "COMMUNICATION",
    "The language and register of a supervisor.",
    (Key("formality", "The register.", choice("formal informal neutral")),),
    hidden=True,
)
