"""FLOW: steps, their branches and their digressions."""

from abl_lsp.schema import actions
from abl_lsp.schema.actions import AS, CALL, CLEAR, DO, GOTO, LOG, REPLY, RESUME, SET, THEN, TRANSITION, WITH
from abl_lsp.schema.content import CAROUSEL
from abl_lsp.schema.execution import STEP_EXECUTION
from abl_lsp.schema.gather import AWAIT_ATTACHMENT, STEP_GATHER
from abl_lsp.schema.keys import Flag, Key, flagged, free_form, listing
from abl_lsp.schema.lifecycle import ON_ERROR
from abl_lsp.schema.parallel import PARALLEL
from abl_lsp.schema.secure_input import SECURE_INPUT
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    CONDITION,
    COUNT,
    EXPRESSION,
    NUMBER,
    PLAIN,
    READS,
    TEMPLATE,
    WRITES,
    Kind,
    declares,
    number,
    phrase,
    refers,
)
from abl_lsp.schema.voice import BARGE_IN, STEP_VOICE, STREAMING

_COLLECT = listing("COLLECT", "Fields to ask for again.", READS)
_OUTCOME_KEYS = (*actions.ACTION_KEYS, DO, _COLLECT, Key("RETRY", "Run the step again.", PLAIN))
_BRANCH = Key(
    "",
    "A branch. The first that matches is taken.",
    keys=(
        Key("IF|CONDITION", "When this branch is taken.", CONDITION),
        Key("ELSE", "Taken when no branch above is.", bare=True),
        *_OUTCOME_KEYS,
    ),
    tag=Tag.BRANCH,
    snippet="- IF: $1\n  THEN: $2",
)


def _outcome(name: str, help: str) -> Key:
    return Key(name, help, TRANSITION._replace(prose=True), _OUTCOME_KEYS, item=_BRANCH, tag=Tag.OUTCOME, repeats=True)


_INTENT = Key("INTENT", "What the user wants, as one snake_case name.", PLAIN, required="missing-key")
_DIGRESSION_KEYS = (
    *REPLY,
    SET,
    CLEAR,
    CALL,
    actions.HANDOFF,
    actions.DELEGATE,
    actions.RETURN,
    actions.ON_RETURN,
    Key("GOTO", "Leave for a step.", refers(Kind.STEP), tag=Tag.DIGRESSION_GOTO),
    RESUME,
)
# These say more about an action that stands beside them.
_SETTINGS = (*actions.REPLY_SETTINGS, actions.RETURN, actions.ON_RETURN)
DIGRESSION_ACTIONS = tuple(key.name for key in _DIGRESSION_KEYS if key not in _SETTINGS)
_DIGRESSION_ACTION = Key(
    "", "One action.", keys=(*_DIGRESSION_KEYS, WITH.but(hidden=True), AS.but(hidden=True)), unknown="E261"
)
_DIGRESSION = Key(
    "",
    "A side request that may interrupt the flow.",
    keys=(
        _INTENT,
        listing("KEYWORDS", "Phrases that trigger it.", tag=Tag.ONE_LINE_LIST),
        Key("CONDITION", "Allow it only while this holds.", CONDITION),
        Key(
            "DO",
            "Actions, run in order. RESUME, GOTO or HANDOFF comes last.",
            keys=[key.but(tag=Tag.DASHLESS_ACTION, hidden=True) for key in _DIGRESSION_KEYS],
            item=_DIGRESSION_ACTION,
            unknown="E260",
            tag=Tag.DIGRESSION_DO,
        ),
        *(key.but(hidden=True) for key in _DIGRESSION_KEYS),
    ),
    unknown="E268",
    tag=Tag.DIGRESSION,
    snippet='- INTENT: ${1:name}\n  DO:\n  \t- RESPOND: "$2"\n  \t- RESUME',
)
_IN_PARENTHESES = Flag(
    "E203", "is not allowed in a sub-intent. Put the arguments in parentheses after the tool's name."
)
_NO_CALL_BLOCK = [key.but(flag=_IN_PARENTHESES) for key in (WITH, AS)]
_SUB_INTENT = Key(
    "",
    "A side request that is answered without leaving the step.",
    keys=(_INTENT, *REPLY, SET, CLEAR, LOG, CALL.but(keys=_NO_CALL_BLOCK), RESUME, *_NO_CALL_BLOCK),
    snippet='- INTENT: ${1:name}\n  RESPOND: "$2"',
)

_TRANSFORM = Key(
    "TRANSFORM",
    "Filter, reshape and sort a list: `source AS item INTO result`.",
    phrase("transform", otherwise="Write `source AS item INTO result`."),
    (
        Key("SOURCE", "The list to read.", phrase("list_source", kind=Kind.VARIABLE)),
        Key("AS", "The name of one item in FILTER and MAP.", phrase("item_name")),
        Key("INTO", "The variable that takes the result.", WRITES),
        Key("FILTER", "Keep the items for which this holds.", CONDITION),
        Key("MAP", "The fields of each result item.", named=Key("", "A field and its value.", EXPRESSION)),
        Key("SORT_BY", "A field, then `asc` or `desc`.", PLAIN),
        Key("LIMIT", "How many items to keep.", COUNT),
    ),
    tag=Tag.TRANSFORM,
)
_AGENT_LEVEL = Flag("W498", "is ignored inside a step; it belongs at the top level.")

STEP = Key(
    "",
    "A step of the flow.",
    keys=(
        Key(
            "REASONING",
            "`true` lets the model lead this step; `false` runs it as written.",
            BOOLEAN,
            required="E200",
            tag=Tag.REASONING,
        ),
        Key("GOAL", "What the model should achieve in this step.", TEMPLATE),
        Key("BEHAVIOR", "More guidance for the model, added to the goal.", TEMPLATE, repeats=True, verbatim=True),
        listing("AVAILABLE_TOOLS", "The tools that the model may use here. Default: all.", refers(Kind.TOOL)),
        Key("EXIT_WHEN", "The model's work ends once this holds.", CONDITION),
        Key("MAX_TURNS", "How many rounds the model gets. Default: 10.", COUNT),
        listing("STEP_CONSTRAINTS", "Rules for the model, in words. Nothing enforces them.", TEMPLATE, repeats=True),
        listing(
            "CONTEXT_UPDATES",
            "The session variables that the model may write: `true`, `false` or a list.",
            READS,
            value=BOOLEAN._replace(code=None),
            tag=Tag.CONTEXT_UPDATES,
        ),
        STEP_EXECUTION,
        Key(
            "USE BEHAVIOR_PROFILE|USE_BEHAVIOR_PROFILE",
            "Attach a profile while this step runs.",
            refers(Kind.PROFILE),
            tag=Tag.STEP_PROFILE_USE,
            repeats=True,
        ),
        Key("MAX_ATTEMPTS", "How often the step may run before ON_EXHAUSTED.", number(1, integer=True)),
        Key("ON_EXHAUSTED", "Where to go when the attempts are spent.", TRANSITION, tag=Tag.TRANSITION),
        *REPLY,
        CAROUSEL,
        Key("PRESENT", "Said before the step's questions.", TEMPLATE),
        Key("PROMPT", "One question for all of the step's fields.", TEMPLATE),
        STEP_GATHER,
        Key("CORRECTIONS", "Let the user change an earlier answer.", BOOLEAN),
        Key("COMPLETE_WHEN", "Collection ends once this holds.", CONDITION),
        CALL,
        WITH.but(hidden=True),
        AS.but(hidden=True),
        PARALLEL,
        SET,
        CLEAR,
        LOG,
        DO,
        Key(
            "CHECK",
            "Go on only if this holds; otherwise ON_FAIL. Runs before the step's GATHER and CALL.",
            CONDITION,
            tag=Tag.CHECK,
        ),
        _TRANSFORM,
        AWAIT_ATTACHMENT,
        SECURE_INPUT,
        free_form("HUMAN_APPROVAL", "Wait for a person to approve. Its keys are not published.", hidden=True),
        Key(
            "RESOLVE_SIP_DESTINATION",
            "Look up where a call is to be transferred.",
            keys=(
                Key("FROM_WORKFLOW", "The workflow tool that knows.", refers(Kind.TOOL), tag=Tag.PROJECT_TOOL),
                Key("FROM_MEMORY", "The variable that knows.", READS),
                Key("TIMEOUT_MS", "How long to wait.", NUMBER),
            ),
        ),
        THEN,
        *(key.but(hidden=True) for key in (GOTO, actions.HANDOFF, actions.DELEGATE)),
        _outcome("ON_SUCCESS", "What follows a successful call."),
        _outcome("ON_PARTIAL", "What follows a PARALLEL block in which some calls failed, none of them REQUIRED."),
        _outcome("ON_FAIL", "What follows a failed CHECK or call."),
        _outcome("ON_FAILURE", "What follows a failed call."),
        Key("ON_RESULT", "Branches on the values at hand.", item=_BRANCH, tag=Tag.BRANCHES),
        Key("ON_INPUT", "Branches on the user's message, `input`.", item=_BRANCH, tag=Tag.BRANCHES),
        Key("DIGRESSIONS", "Side requests allowed in this step.", item=_DIGRESSION),
        Key("SUB_INTENTS", "Side requests answered within this step.", item=_SUB_INTENT),
        Key(
            "ON_ACTION",
            "What this step's buttons and forms do.",
            named=actions.ACTION_HANDLER,
            item=actions.ACTION_HANDLER.extended(
                Key("ACTION|ACTION_ID", "The id of the control.", refers(Kind.CONTROL, None)),
                names=None,
                snippet="- ACTION: $1\n  THEN: $2",
            ),
        ),
        BARGE_IN,
        STREAMING,
        ON_ERROR,
        Key(
            "WHEN",
            "Ignored on a step.",
            CONDITION._replace(code=None),
            flag=Flag(
                "FLOW_STEP_WHEN_IGNORED",
                "has no effect on a step. Use CHECK with ON_FAIL, or ON_RESULT in the step before.",
                remove=True,
            ),
        ),
        Key("PERSONA", "Ignored on a step.", TEMPLATE, flag=_AGENT_LEVEL),
        flagged("on_no_input", "ignored-key", "is the YAML form's spelling. Here it goes inside the step's VOICE."),
    ),
    names=declares(Kind.STEP),
    tag=Tag.STEP,
    snippet='${1:name}:\n\tREASONING: ${2|false,true|}\n\tRESPOND: "$3"\n\tTHEN: ${4:COMPLETE}',
).extended(STEP_VOICE.but(repeats=True))

FLOW = Key(
    "FLOW",
    "The steps that script this agent.",
    keys=(
        Key("entry_point|ENTRY_POINT", "The first step.", refers(Kind.STEP), tag=Tag.ENTRY_POINT),
        listing("steps|STEPS", "The steps, in order.", refers(Kind.STEP), named=STEP, tag=Tag.STEP_ORDER),
        Key("global_digressions|GLOBAL_DIGRESSIONS", "Side requests allowed in every step.", item=_DIGRESSION),
    ),
    named=STEP,
    line=Key(
        "",
        "The order of steps.",
        phrase("chain", code="syntax-error", otherwise="Write a step as `name:`, or an order as `a -> b`."),
        tag=Tag.STEP_ORDER,
    ),
    split=True,
)

# Published flows end with these in either case, with or without a step of that name.
ENDING_WORDS = ("complete", "escalate", "end")
# No THEN can lead to a step with such a name: it is read as a key of FLOW, or as a verb.
RESERVED_STEP_NAMES = frozenset(
    (*(spelling for key in FLOW.keys for spelling in (key.name, *key.aliases)), *TRANSITION.choices, *TRANSITION.also)
)
