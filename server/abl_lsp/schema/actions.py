"""The actions that steps, hooks, handlers and tools share."""

from abl_lsp.schema.content import ACTIONS, RENDERABLES, RICH_CONTENT
from abl_lsp.schema.keys import Key, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    CONDITION,
    EXPRESSION,
    PLAIN,
    STRICT_BOOLEAN,
    TEMPLATE,
    WRITES,
    Kind,
    choice,
    condition,
    phrase,
    refers,
)
from abl_lsp.schema.voice import REPLY_VOICE

ASSIGNMENT = Key("", "`name = value`.", phrase("assignment", otherwise="Write `name = value`."), tag=Tag.ASSIGNMENT)
SET = Key(
    "SET",
    "Assign variables, as `name = value` on this line or one per line below.",
    ASSIGNMENT.value,
    line=ASSIGNMENT,
    item=ASSIGNMENT,
    named=free_form("", "A variable and its new value.", value=EXPRESSION, names=WRITES, tag=Tag.ASSIGNMENT),
    tag=Tag.SET,
    repeats=True,
)
CLEAR = listing("CLEAR", "Variables to unset.", WRITES, item_tag=Tag.CLEARED, repeats=True)
LOG = Key(
    "LOG",
    "Write a line to the trace.",
    TEMPLATE,
    (Key("MESSAGE", "The line.", TEMPLATE), Key("LEVEL", "How serious it is.", choice("debug info warn error"))),
    repeats=True,
)

_NESTED_ARGUMENT = free_form("", "A member of the argument.", value=EXPRESSION)
WITH = Key(
    "WITH",
    "The tool's arguments. A bare word is a variable.",
    named=_NESTED_ARGUMENT.but(
        help="An argument.", names=refers(Kind.PARAMETER), named=_NESTED_ARGUMENT.but(named=_NESTED_ARGUMENT)
    ),
)
AS = Key("AS", "The variable that takes the tool's result.", WRITES)
CALL = Key(
    "CALL",
    "Run a tool.",
    phrase("call", kind=Kind.TOOL, otherwise="Write the name of a tool."),
    (WITH, AS, Key("WHEN", "Make the call only if this holds.", CONDITION)),
    tag=Tag.CALL,
)

MESSAGE_KEY = Key("MESSAGE_KEY", "The entry of the locale catalog that replaces the text.", PLAIN)
MODEL_CONTEXT = free_form(
    "MODEL_CONTEXT", "What the model remembers in place of the reply.", value=TEMPLATE, tag=Tag.REPLY_CONTEXT
)
RESPOND = Key(
    "RESPOND",
    "Say something to the user.",
    TEMPLATE._replace(rule="template_use"),
    (REPLY_VOICE, RICH_CONTENT, ACTIONS, RENDERABLES, MESSAGE_KEY.but(hidden=True)),
)
REPLY_SETTINGS = (MESSAGE_KEY, MODEL_CONTEXT, REPLY_VOICE, RICH_CONTENT, ACTIONS, RENDERABLES)
REPLY = (RESPOND, *REPLY_SETTINGS)

TRANSITION = phrase("transition", "COMPLETE ESCALATE HANDOFF", kind=Kind.STEP)._replace(
    also=("CONTINUE", "RETRY", "GOTO", "DELEGATE", "RESUME")
)
THEN = Key("THEN", "Where to go next: a step, COMPLETE or ESCALATE.", TRANSITION, tag=Tag.TRANSITION)
GOTO = Key(
    "GOTO|TRANSITION",
    "Go to a step.",
    TRANSITION._replace(choices=(), also=("COMPLETE", "ESCALATE")),
    tag=Tag.TRANSITION,
)

RETURN = Key(
    "RETURN|EXPECT_RETURN", "`true` brings the conversation back here when the target is done.", STRICT_BOOLEAN
)
RETURN_MAP = Key(
    "MAP",
    "`field of the target: variable here`, copied on return.",
    named=Key("", "A field of the target, and the variable that takes it.", WRITES, names=refers(Kind.TARGET_VARIABLE)),
    tag=Tag.RETURN_MAP,
)
RETURN_ACTIONS = choice(
    "continue resume_intent", "UNSUPPORTED_HANDOFF_ON_RETURN_ACTION", otherwise="It runs as `continue`."
)
ON_RETURN = Key(
    "ON_RETURN",
    "What happens when the target hands the conversation back.",
    refers(Kind.HANDLER, None),
    (
        Key(
            "action",
            "Wait for the next message, or route the earlier one again.",
            RETURN_ACTIONS,
        ),
        Key("handler", "An entry of RETURN_HANDLERS.", refers(Kind.HANDLER)),
        Key(
            "resume_with",
            "Which message `resume_intent` routes.",
            choice(
                "original_handoff_utterance latest_child_user_utterance "
                "latest_session_user_utterance forwarded_return_message"
            ),
        ),
        RETURN_MAP,
        SET,
        CLEAR,
        CALL.but(
            help="Run a tool of this agent, after MAP and SET. Several run in order.",
            value=phrase("call", code="E337", kind=Kind.TOOL, otherwise="Write the name of a tool."),
            repeats=True,
        ),
        *(key.but(hidden=True, tag=Tag.BESIDE_CALL) for key in (WITH, AS)),
        RESPOND.but(hidden=True),
        Key("WHEN", "Apply this only if the condition holds.", condition(None, prose=True), hidden=True),
    ),
    locals="result",
    tag=Tag.ON_RETURN,
)
_RETURNING = (RETURN, ON_RETURN)
HANDOFF = Key(
    "HANDOFF",
    "Pass the conversation to an agent that HANDOFF has a route to.",
    refers(Kind.AGENT),
    _RETURNING,
    tag=Tag.HANDOFF_ACTION,
)
DELEGATE = Key(
    "DELEGATE",
    "Have an agent do a piece of work and come back.",
    refers(Kind.AGENT),
    _RETURNING,
    tag=Tag.DELEGATE_ACTION,
)
RESUME = Key("RESUME", "Go back to the step that was interrupted.", BOOLEAN, bare=True)
COMPLETE = Key("COMPLETE", "Finish this agent's work.", BOOLEAN._replace(code=None), bare=True)

LANGUAGE_ACTIONS = (
    Key(
        "SET_INTERACTION_LANGUAGE",
        "Switch language: a tag such as `fr-CA`, or a variable.",
        phrase("language", code="E394", otherwise="Use a language tag such as fr-CA, a path or a {{placeholder}}."),
        tag=Tag.LANGUAGE_ACTION,
    ),
    Key("CLEAR_INTERACTION_LANGUAGE", "Go back to the default language.", PLAIN, bare=True, tag=Tag.LANGUAGE_ACTION),
)

ACTION_KEYS = (*REPLY, SET, CLEAR, LOG, CALL, GOTO, THEN, HANDOFF, DELEGATE, *_RETURNING, COMPLETE)
ACTION = Key(
    "", "One action.", keys=(*ACTION_KEYS, RESUME, WITH.but(hidden=True), AS.but(hidden=True), *LANGUAGE_ACTIONS)
)
DO = Key("DO", "Actions, run in order.", item=ACTION, repeats=True)

ACTION_HANDLER = Key(
    "",
    "What happens when the control with this id is used.",
    keys=(Key("CONDITION", "Run it only if this holds.", CONDITION), DO, *ACTION_KEYS, AS.but(hidden=True)),
    names=refers(Kind.CONTROL, None),
    tag=Tag.ACTION_HANDLER,
)
ACTION_HANDLERS = Key(
    "ACTION_HANDLERS", "What buttons and forms do, anywhere in this agent.", named=ACTION_HANDLER, split=True
)
