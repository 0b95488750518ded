"""ON_START, HOOKS, ON_ERROR and MESSAGES."""

from abl_lsp.schema import actions
from abl_lsp.schema.actions import AS, CALL, CLEAR, DELEGATE, HANDOFF, LANGUAGE_ACTIONS, LOG, REPLY, RESPOND, SET, WITH
from abl_lsp.schema.content import ACTIONS, RICH_CONTENT
from abl_lsp.schema.keys import Flag, Key, flagged, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    CONDITION,
    COUNT,
    NUMBER,
    TEMPLATE,
    Kind,
    choice,
    condition,
    phrase,
    refers,
    suggest,
)
from abl_lsp.schema.voice import FREE_STANDING_VOICE, IGNORED_DELIVERY, REPLY_VOICE

_START_ASSIGNMENT = actions.ASSIGNMENT.but(value=phrase("assignment", code="E393", otherwise="Write `name = value`."))
_START_SET = SET.but(value=_START_ASSIGNMENT.value, line=_START_ASSIGNMENT, item=_START_ASSIGNMENT, tag=Tag.START_SET)
_START_HANDOFF = HANDOFF.but(value=refers(Kind.AGENT, "W388"), tag=Tag.START_HANDOFF)
_DROPPED = Flag(
    "W381", "is dropped from the DO list of a start branch, which takes SET, CALL, HANDOFF and language actions."
)
_BRANCH_ACTION = Key(
    "",
    "One action.",
    keys=(
        *(
            key.but(flag=_DROPPED, tag=None)
            for key in (RESPOND, DELEGATE, LOG, actions.GOTO, actions.THEN, actions.COMPLETE)
        ),
        SET,
        CLEAR,
        CALL,
        WITH.but(hidden=True),
        AS.but(hidden=True),
        _START_HANDOFF,
        *LANGUAGE_ACTIONS,
    ),
    unknown="W380",
)
_BRANCH = Key(
    "",
    "One welcome. The first branch that matches is used.",
    keys=(
        Key("IF|CONDITION", "When this branch applies.", condition("malformed-condition")),
        Key("ELSE", "Applies when no branch above does.", bare=True),
        *REPLY,
        Key("DO", "What to do after this welcome.", item=_BRANCH_ACTION, unknown="W380", tag=Tag.START_BRANCH_DO),
        *(key.but(tag=Tag.START_BRANCH_ACTION, hidden=True) for key in (SET, CALL, WITH, AS)),
    ),
    tag=Tag.START_BRANCH,
    snippet='- IF: $1\n  RESPOND: "$2"',
).extended(FREE_STANDING_VOICE)
_NOT_IN_A_LIST = Flag("ignored-key", "is dropped from this list. Write it directly below ON_START.")
_BESIDE_CALL = tuple(key.but(hidden=True, tag=Tag.BESIDE_CALL) for key in (WITH, AS))

ON_START = Key(
    "ON_START",
    "What happens once, before the first message. Only the entry agent's runs.",
    keys=(
        *REPLY,
        _START_SET,
        CLEAR,
        CALL,
        *_BESIDE_CALL,
        Key("WHEN", "Belongs below CALL.", CONDITION, hidden=True, tag=Tag.BESIDE_CALL),
        *LANGUAGE_ACTIONS,
        Key("BRANCHES", "Different welcomes for different cases.", item=_BRANCH, tag=Tag.BRANCHES),
        _START_HANDOFF,
        DELEGATE.but(tag=Tag.START_DELEGATE),
        Key(
            "DO",
            "A list that holds the one handoff made at the start.",
            item=actions.ACTION.extended(_START_HANDOFF, DELEGATE.but(tag=None, flag=_NOT_IN_A_LIST)),
            hidden=True,
        ),
    ),
    bulleted=True,
    tag=Tag.ON_START,
).extended(FREE_STANDING_VOICE)

_CRITICAL = Key("critical", "`true` stops the turn if the hook fails.", BOOLEAN)
_HOOK_VOICE = REPLY_VOICE.but(tag=Tag.HOOK_VOICE, hidden=True)
_HOOK = Key(
    "",
    keys=(
        *REPLY,
        SET,
        CLEAR,
        LOG,
        CALL,
        *(key.but(tag=None) for key in _BESIDE_CALL),
        _CRITICAL,
        *LANGUAGE_ACTIONS,
        Key(
            "WHEN",
            "A branch with one reply or one language action. The first that matches runs.",
            condition(None),
            (RESPOND, _HOOK_VOICE, *LANGUAGE_ACTIONS),
            repeats=True,
            tag=Tag.HOOK_BRANCH,
        ),
        HANDOFF.but(
            tag=None, flag=Flag("ignored-key", "is ignored in this hook; only the two voice hooks can hand off.")
        ),
    ),
    bulleted=True,
    tag=Tag.HOOK,
).extended(_HOOK_VOICE)


def _voice_hook(name: str, help: str, code: str) -> Key:
    silent = Flag(code, "is not allowed: this hook cannot reply.", remove=True)
    replies = [key.but(flag=silent) for key in (RESPOND, RICH_CONTENT, ACTIONS)]
    branch = Key(
        "WHEN", "", condition(None), (*replies, *LANGUAGE_ACTIONS), hidden=True, repeats=True, tag=Tag.HOOK_BRANCH
    )
    hidden = [key.but(hidden=True) for key in (CLEAR, *LANGUAGE_ACTIONS)]
    return Key(name, help, keys=(CALL, SET, HANDOFF, _CRITICAL, branch, *replies, *hidden), bulleted=True, tag=Tag.HOOK)


HOOKS = Key(
    "HOOKS",
    "Actions that run at fixed points of a conversation.",
    keys=(
        _HOOK.but("before_agent", help="Runs when the agent becomes active."),
        _HOOK.but("after_agent", help="Runs when the agent is done."),
        _HOOK.but("before_turn", help="Runs before each message is handled."),
        _HOOK.but("after_turn", help="Runs after each reply."),
        _voice_hook(
            "on_no_input_exhausted",
            "Runs when a silent caller has had the last reminder.",
            "NO_INPUT_HOOK_RESPOND_UNSUPPORTED",
        ),
        _voice_hook(
            "on_caller_hold_limit",
            "Runs when the caller has held for too long.",
            "CALLER_HOLD_HOOK_RESPOND_UNSUPPORTED",
        ),
    ),
    split=True,
)

ERROR_TYPES = suggest("default llm_error tool_error routing_error validation_error timeout_error unknown_error")
TOOL_ERROR_CAUSES = ("rate_limit", "auth_failure", "network_error", "tool_timeout")
_MODEL_ERROR_CAUSES = ("timeout", "content_filter", "rate_limited", "context_exceeded", "api_error")
_SUBTYPE = suggest(" ".join((*TOOL_ERROR_CAUSES, *_MODEL_ERROR_CAUSES, "max_retries_exceeded")))
_RECOVERY = phrase(
    "action",
    "CONTINUE COMPLETE ESCALATE HANDOFF RETRY_STEP BACKTRACK",
    otherwise="To go to a step, use BACKTRACK with BACKTRACK_TO.",
)
_HANDLER = Key(
    "",
    "What to do about this type of error.",
    _RECOVERY._replace(also=("RESPOND", "RETRY")),
    (
        Key("SUBTYPE", "Handle only this cause.", _SUBTYPE),
        listing("SUBTYPES", "Handle only these causes.", _SUBTYPE),
        *REPLY,
        SET,
        CLEAR,
        Key("RETRY", "How often to try again.", COUNT),
        Key("RETRY_DELAY", "Milliseconds before trying again.", NUMBER),
        Key("RETRY_MAX_DELAY", "The longest such wait.", NUMBER),
        Key("RETRY_BACKOFF", "How the wait grows.", choice("fixed exponential linear")),
        Key("THEN", "What to do when the retries are spent.", _RECOVERY),
        Key("HANDOFF_TARGET", "The agent for `THEN: HANDOFF`.", refers(Kind.AGENT), tag=Tag.HANDOFF_ACTION),
        Key("BACKTRACK_TO", "The step for `THEN: BACKTRACK`.", refers(Kind.STEP)),
        flagged("ESCALATE", "ignored-key", 'is ignored in a handler. Write `THEN: ESCALATE with REASON: "..."`.'),
    ),
    tag=Tag.ERROR_HANDLER,
)
ON_ERROR = Key(
    "ON_ERROR",
    "What to do when something fails, by type of error.",
    named=_HANDLER.but(names=ERROR_TYPES),
    item=_HANDLER.extended(Key("TYPE", "The type of error.", ERROR_TYPES, required="missing-key"), value=None),
)

_MESSAGE_KEYS = (
    "greeting error_default error_tool_timeout error_llm_error error_validation constraint_blocked out_of_scope "
    "conversation_complete handoff_message handoff_message_voice routing_message invalid_handoff self_handoff "
    "escalation_format gather_prompt gather_correction_applied gather_correction_dependents_cleared "
    "tool_confirmation_request multi_intent_disambiguate_header multi_intent_queued_notice max_iterations "
    "voice_repeat voice_nomatch voice_noinput filler_general filler_tool_call filler_reasoning "
    "filler_handoff filler_delegation filler_extraction filler_constraint_check tool_fallback_desc "
    "multi_intent_disambiguate_option multi_intent_disambiguation_reprompt multi_intent_queued_follow_up "
    "multi_intent_sequential_start multi_intent_sequential_transition tool_confirmation_duplicate_effect"
)
MESSAGES = Key(
    "MESSAGES",
    "Your own wording for the platform's stock messages.",
    keys=IGNORED_DELIVERY,
    named=free_form(
        "",
        "Replaces the stock message of this name.",
        (free_form("VOICE", "How it is spoken.", IGNORED_DELIVERY, hidden=True), *IGNORED_DELIVERY),
        value=TEMPLATE,
        names=suggest(_MESSAGE_KEYS),
        tag=Tag.MESSAGE,
    ),
    locals="fields cleared_fields reason priority action_suffix details index confidence next_intent "
    "agent escalated_at",
)
