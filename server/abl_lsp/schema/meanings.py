"""What single values mean, where a key's help cannot say it. A test holds each to a row that takes it."""

import re

from abl_lsp.schema.keys import Key, fold

_HISTORY = {
    "full": "The target sees the whole conversation, with what the customer told earlier agents. This is the default.",
    "none": "The target sees none of the conversation. It has only what the route passes, sets and grants.",
    "summary_only": "The target sees the route's summary in place of the conversation.",
    "auto": "The summary alone, if there is one and a model leads the target. Otherwise the last 5 messages.",
}
_COUNTED = re.compile(r"last_([1-9]\d{0,8})", re.IGNORECASE)
_LAST = "The target sees the last {}. A tool call stays with its result, so fewer may arrive."

# By the key's folded name and one of its choices, which tells keys of one name apart.
MEANINGS = {
    ("history", "summary_only"): _HISTORY,
    ("mode", "last_n"): {**_HISTORY, "last_n": _LAST.format("`count` messages")},
    ("access", "write"): {
        "read": "This agent can read the value, and cannot change it.",
        "write": "This agent can change the value, and cannot read it.",
        "readwrite": "This agent can read and change the value. This is the default.",
    },
    ("access", "readwrite"): {
        "read": "The target can read the value, and a write of its is refused. This is the default.",
        "readwrite": "The target can read the value and change it.",
    },
    ("scope", "execution_tree"): {
        "user": "Kept for this user, from one session to the next. This is the default.",
        "project": "One value for all users of the project.",
        "execution_tree": "Kept for this chain of handoffs and delegations.",
    },
    ("reset", "per_step"): {
        "per_session": "It starts afresh in each session. This is the default.",
        "per_activation": "It starts afresh each time that this agent becomes active.",
        "per_step": "It starts afresh at each step.",
        "never": "It is not reset.",
    },
    ("handback", "after_reply"): {
        "after_reply": "A target that only reasons gives the customer back after any reply. This is the default.",
        "when_finished": "A target that only reasons gives the customer back once a reply settles the request.",
    },
    ("operation", "append"): {
        "overwrite": "The value replaces what is stored. This is the default.",
        "append": "The value is added to the stored list.",
    },
}


def meaning_of_value(row: Key, word: str) -> str:
    """Empty if there is nothing to say beyond the key's help."""
    name, choices = fold(row.name), row.value.choices if row.value else ()
    words = next((words for (key, choice), words in MEANINGS.items() if key == name and choice in choices), {})
    if "summary_only" in words and (counted := _COUNTED.fullmatch(word)):
        return _LAST.format("message" if counted[1] == "1" else f"{counted[1]} messages")
    return words.get(word.lower(), "")
