"""The two ways out of a conversation: ESCALATE and COMPLETE."""

from abl_lsp.schema.actions import REPLY, SET
from abl_lsp.schema.keys import Key, flagged, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    CONDITION,
    CONDITION_OR_PROSE,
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
from abl_lsp.schema.voice import COMPLETION_VOICE

_GENESYS = Key(
    "genesys_sip_headers",
    "The SIP headers that tell Genesys of the transfer.",
    keys=(
        *(
            Key(f"{name}_header_key", f"The name of the header that carries the {name}.", PLAIN)
            for name in ("queue", "reason", "metadata")
        ),
        Key("queue_name", "The queue.", PLAIN),
        Key("reason", "The reason.", PLAIN),
        free_form("metadata", "Further data, as text or a map."),
        free_form("additional_headers", "Other headers and their values."),
    ),
    tag=Tag.GENESYS_HEADERS,
)
_TRIGGER = Key(
    "",
    "A reason to bring in a person.",
    keys=(
        Key(
            "WHEN",
            "When to escalate: an expression, or plain language for the model.",
            CONDITION_OR_PROSE,
            required="missing-key",
        ),
        Key("REASON", "Why, for the person who takes over.", TEMPLATE),
        Key(
            "PRIORITY",
            "How urgent: a word, or a number where 0 is the most urgent.",
            suggest("low medium high critical"),
        ),
        listing("TAGS", "Labels for the case."),
        SET,
        _GENESYS.but("GENESYS_SIP_HEADERS"),
    ),
    tag=Tag.TRIGGER,
    snippet='- WHEN: $1\n  REASON: "$2"\n  PRIORITY: ${3:medium}',
)
_DESTINATION_KEYS = (
    Key("connection", "The contact centre to transfer to.", TEMPLATE),
    Key("queue", "The queue there.", TEMPLATE),
    listing("skills", "What the person must be able to do.", TEMPLATE),
    Key("priority", "The place in the queue.", NUMBER),
    Key("post_agent", "Whether the conversation comes back afterwards. Default: `end`.", choice("return end")),
    Key("sub_type", "The contact centre's own category.", TEMPLATE),
    listing("named_agents", "Particular people to ask for.", TEMPLATE),
    free_form("named_agent_options", "Whether and how long to wait for them."),
    free_form("agent_matching_conditions", "The skills and groups to match."),
    Key("flow_policy_ref|transfer_flow_policy_ref", "An entry of TRANSFER_FLOW_POLICIES.", refers(Kind.POLICY)),
    free_form("flow_policy|transfer_flow_policy", "What happens while the user waits."),
    free_form("provider_config", "Settings that only this contact centre knows."),
    free_form("metadata", "Data sent with the transfer, as stored."),
    free_form("user_info", "Labels and values shown to the person.", tag=Tag.USER_INFO),
    Key("user_info_in_custom_data", "Also copy `user_info` into the custom data.", BOOLEAN),
    Key(
        "voice",
        "How a call is transferred.",
        keys=(
            Key("transfer_method", "The SIP method.", choice("invite refer bye")),
            Key("call_transfer_type", "Where the call goes.", choice("sip pstn custom", "invalid-escalation-routing")),
            free_form("sip_headers", "Headers sent with the transfer."),
            Key("sip_transfer_id", "For `sip`: the address.", TEMPLATE),
            listing(
                "custom_tools",
                "For `custom`: one to eight of the project's HTTP tools.",
                refers(Kind.TOOL),
                item_tag=Tag.PROJECT_TOOL,
            ),
            flagged("sip_transfer_id_source", "ignored-key", "is thrown away.", remove=True, safe=True),
        ),
        tag=Tag.CALL_TRANSFER,
    ),
    _GENESYS,
    flagged("skill_tags", "ignored-key", "is retired and ignored. Write `skills`.", rename="skills"),
    flagged("priority_boost", "ignored-key", "is retired and ignored. Write `priority`."),
)
_DESTINATION = Key(
    "",
    "One destination. The first that matches is used.",
    keys=(
        Key("id", "A label for it.", PLAIN),
        Key(
            "when",
            "When to use it. Leave it out on the last entry, the default.",
            CONDITION._replace(also=("*", "always"), any_case=False),
        ),
        *_DESTINATION_KEYS,
    ),
    locals="channelType isVoice locale language triggerPriority",
    tag=Tag.DESTINATION,
)
ESCALATE = Key(
    "ESCALATE",
    "When and how a person takes over.",
    keys=(
        Key("triggers", "The reasons to escalate.", item=_TRIGGER),
        Key(
            "context_for_human",
            "Variables to hand to the person.",
            item=free_form(
                "",
                "A variable.",
                (
                    Key("TEMPLATE", "The text shown.", TEMPLATE, hidden=True),
                    listing("INCLUDE", "The variables shown.", READS, hidden=True),
                ),
                value=READS,
                tag=Tag.HUMAN_CONTEXT,
            ),
        ),
        Key(
            "routing",
            "Where the conversation goes: one destination, or a list.",
            keys=_DESTINATION_KEYS,
            item=_DESTINATION,
            tag=Tag.ESCALATION_ROUTING,
        ),
        Key(
            "on_human_complete",
            "What follows when the person is done.",
            item=Key(
                "",
                "`IF condition: action`.",
                phrase("outcome", code=None),
                [
                    Key(name, "A part of the outcome, written as a key.", PLAIN, hidden=True)
                    for name in ("condition", "action")
                ],
                tag=Tag.HUMAN_OUTCOME,
                locals="decision human",
                snippet='- IF decision == "$1": ${2:CONTINUE}',
            ),
        ),
        Key("CONNECTOR_ACTION", "An action of a connector to run, such as opening a ticket.", PLAIN),
    ),
    tag=Tag.ESCALATE,
)
TRANSFER_FLOW_POLICIES = Key(
    "TRANSFER_FLOW_POLICIES",
    "What happens while a user waits for a person.",
    named=free_form("", "A policy.", names=declares(Kind.POLICY)),
)

COMPLETE = Key(
    "COMPLETE",
    "When this agent's work is done. The first entry that matches is used.",
    item=Key(
        "",
        "One way to finish.",
        keys=(
            Key("WHEN", "An expression, never plain language.", CONDITION, required="missing-key"),
            *REPLY,
            SET,
            Key("TERMINAL", "`false` keeps the session open.", BOOLEAN),
            Key("STORE", "The analytics collection that records it.", TEMPLATE),
        ),
        unknown="W360",
        tag=Tag.COMPLETION,
        snippet='- WHEN: $1\n  RESPOND: "$2"',
    ).extended(COMPLETION_VOICE),
    unknown="W362",
    split=True,
)
