"""The functions and variables that every agent has without declaring them."""

from typing import NamedTuple


class Function(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    returns: str
    help: str

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)}) -> {self.returns}"

    def takes(self, count: int) -> bool:
        """Whether it can be called with this many arguments."""
        if "..." in self.parameters:
            return count > 0
        return sum(not name.endswith("?") for name in self.parameters) <= count <= len(self.parameters)


_CORE = (
    ("ADD", "a b", "number", "The sum. Text that holds a number is converted."),
    ("SUB", "a b", "number", "`a` less `b`."),
    ("MUL", "a b", "number", "The product."),
    ("DIV", "a b", "number | null", "`a` over `b`; null when `b` is 0."),
    ("ROUND", "n decimals?", "number", "Rounded, to a whole number unless `decimals` is given."),
    ("ABS", "n", "number", "The number without its sign."),
    ("MIN", "a b", "number", "The smaller of the two."),
    ("MAX", "a b", "number", "The larger of the two."),
    ("UPPER", "text", "string", "In capitals."),
    ("LOWER", "text", "string", "In small letters."),
    ("TRIM", "text", "string", "Without the white space at its ends."),
    ("SUBSTRING", "text start end?", "string", "From `start`, counted from 0, up to but not including `end`."),
    ("REPLACE", "text find replacement", "string", "With every `find` replaced."),
    ("SPLIT", "text delimiter", "string[]", "The pieces between the delimiters."),
    ("JOIN", "list delimiter", "string", "The items as one text."),
    ("PAD_START", "text length char?", "string", "Filled on the left to `length`."),
    ("PAD_END", "text length char?", "string", "Filled on the right to `length`."),
    ("REPEAT", "text count", "string", "The text, `count` times over."),
    ("REGEX_REPLACE", "text pattern replacement", "string", "With every match replaced; `$1` to `$9` are groups."),
    ("REGEX_EXTRACT", "text pattern group?", "string | null", "The first match, or one of its groups."),
    ("MATCH_SCORE", "said stored kind?", "number", "How alike two values are, 0 to 100; -1 if not comparable."),
    (
        "MATCHES",
        "said stored kind?",
        "boolean",
        'Whether two values are alike. For a pattern, write `x MATCHES "..."`.',
    ),
    ("MATCH_RESULT", "said stored kind?", "string", "`match`, `retry`, `mismatch` or `missing`."),
    ("MASK", "text pattern char?", "string", "Hidden but for `last4`, `first4` or, as in `2*4`, both ends."),
    ("FORMAT_CURRENCY", "amount currency locale?", "string", "An amount of money as text."),
    ("FORMAT_DATE", "date format zone?", "string", "A date as text, from YYYY, MM, DD, HH, mm and ss."),
    ("ORDINAL", "n", "string", "1st, 2nd, 3rd and so on."),
    ("IS_ARRAY", "value", "boolean", "Whether it is a list."),
    ("IS_NUMBER", "value", "boolean", "Whether it is a number."),
    ("IS_STRING", "value", "boolean", "Whether it is text."),
    ("TO_NUMBER", "value", "number | null", "As a number; null if it is none."),
    ("TO_STRING", "value", "string", "As text; empty for null."),
    ("LENGTH", "value", "number", "The size of a list or text; otherwise 0."),
    ("ARRAY_FIND", "list field value", "object | null", "The first item whose `field` has the value."),
    ("ARRAY_FIND_INDEX", "list field value", "number", "Where that item is, or -1."),
    ("OBJECT_KEYS", "object", "string[]", "The names of its members."),
    ("OBJECT_VALUES", "object", "any[]", "The values of its members."),
    ("OBJECT_MERGE", "first second ...", "object", "All their members; a later one wins."),
    ("COALESCE", "first second ...", "any", "The first that is set."),
    ("FIRST_NON_EMPTY", "first second ...", "any", "The first that is set and not blank."),
    ("IF", "condition then otherwise", "any", "One of two values. Both are worked out."),
    ("NOW", "", "string", "The present time, in ISO 8601."),
    ("UNIQUE_ID", "length?", "string", "Random letters and digits, 6 by default. Not for secrets."),
)
_CEL = (
    ("size", "value", "number", "The size of a list, map or text."),
    ("has", "path", "boolean", "Whether a member is there."),
    ("abl.contains_pii", "text", "boolean", "Whether it holds personal data."),
    ("abl.detect_pii", "text", "object", "The personal data in it."),
    ("abl.redact_pii", "text", "string", "With personal data removed."),
    ("abl.pii_equal", "left right", "boolean", "Whether two vault tokens stand for one value."),
    ("abl.matches_pattern", "text pattern", "boolean", "Whether a regular expression matches."),
    ("abl.not_matches_pattern", "text pattern", "boolean", "Whether it does not."),
    ("abl.word_count", "text", "number", "How many words."),
    ("abl.sentence_count", "text", "number", "How many sentences."),
    ("abl.contains_url", "text", "boolean", "Whether it holds a link."),
    ("abl.contains_email", "text", "boolean", "Whether it holds an email address."),
    ("abl.contains_code", "text", "boolean", "Whether it holds a block of code."),
)
FUNCTIONS = {
    name: Function(name, tuple(parameters.split()), returns, help) for name, parameters, returns, help in _CORE + _CEL
}


def find_function(name: str) -> Function | None:
    """Each core function is also `abl.` and its name in lower case."""
    return FUNCTIONS.get(name) or (FUNCTIONS.get(name[4:].upper()) if name.startswith("abl.") else None)


# CEL's own, which the vendor does not list.
CEL_FUNCTIONS = frozenset("int uint double string bool bytes dyn type timestamp duration matches".split())
CEL_METHODS = frozenset("contains startsWith endsWith matches size exists exists_one all map filter".split())
# The reference calls these in guardrails, and defines them nowhere.
GUARDRAIL_FUNCTIONS = frozenset(
    "length not_matches_pattern toxicity_score collapse_whitespace not_contains_blocked_words not_contains_ssn "
    "not_contains_credentials not_contains_full_account_number not_contains_excessive_whitespace".split()
)


SYSTEM_IDENTIFIERS = frozenset({"user_id", "session_id", "tenant_id", "project_id"})

VARIABLES = {
    "input": "The user's message.",
    "turn_input": "This turn's message, even after a move to another step.",
    "recent_input": "The user's last three messages.",
    "intent.category": "The intent of this turn's message.",
    "intent.confidence": "How sure the classifier is, from 0 to 1.",
    "session.channel": "The type of channel, such as `web_chat` or `voice`.",
    "session.sessionId": "The id of this conversation.",
    "session.userId": "The id of the user.",
    "session.customerId": "The id of the customer.",
    "session.identityTier": "How well the user's identity is known.",
    "session.interaction.current.language": "The language in use.",
    "session.interaction.current.locale": "The locale in use.",
    "session.interaction.current.timezone": "The user's time zone.",
    "session.languageDetection.language": "The language detected in this turn.",
    "handoff_from": "The agent that handed the conversation over.",
    "delegate_result": "The result of the last delegation.",
    **dict.fromkeys(sorted(SYSTEM_IDENTIFIERS), "Set by the platform, and never changed."),
}

# These reach a handoff's target and its model, a remote one too, whatever the route says.
UNASKED_NAMES = ("conversationSummary", "user", "gender", "location")
# In PASS, each stands for the current message if the caller has no variable of that name.
MESSAGE_NAMES = frozenset("request user_request customer_request query message utterance latest_user_utterance".split())
# What stands under these belongs to the session or the turn, and so is the same in each local agent.
SESSION_ROOTS = SYSTEM_IDENTIFIERS | frozenset(
    "session _metadata env caller config locale system agent_context intent input turn_input recent_input".split()
)

# The platform's own under `session.`, each also readable by its bare name. The host may add any other.
SESSION_VALUES = tuple("sessionId userId tenantId projectId sessionPrincipalId customerId identityTier".split())
# `session.x` and `context.x` may stand for the agent's own `x`.
SESSION_ALIASES = ("session", "context")

# The built-in objects whose members are all published.
CLOSED_OBJECTS = {
    holder: tuple(members.split())
    for holder, members in {
        "intent": "category confidence unclear has_specific_request intent_count",
        "session.interaction.current": "language locale timezone",
        "session.languageDetection": "status language confidence candidate script textLength reason ranked",
        "session.callerHold": "resumed durationSeconds cumulativeSeconds holdCount pendingReply holdId sequence "
        "direction mode toolCallInProgress",
    }.items()
}

# The vendor shows `if`, `each` and `upper`, and does not say that there are no others.
TEMPLATE_BLOCKS = ("if", "each", "unless", "with")
TEMPLATE_FILTERS = ("upper", "lower")

# What the platform, the host application or the project's configuration may supply. The vendor lists no closed set.
OPEN_ROOTS = SYSTEM_IDENTIFIERS | frozenset(
    "user project workflow execution_tree granted_memory session env caller config locale system intent routing "
    "routing_intent source_route_intent previous_system_message_was_offer input turn_input recent_input "
    "input_transcript human decision response handoff_from request user_request customer_request query message "
    "utterance latest_user_utterance delegate_result call_result conversation_summary conversation_history now "
    "channel active_agent handoff_count routing_failures turn_count history messages session_principal_id secure "
    "secrets route sip interaction language result error preferences always abl match agent_context "
    "detected_language".split()
)

# What a profile's WHEN can read besides the session values of the agent.
PROFILE_VARIABLES = tuple(
    f"{root}.{member}"
    for root, members in {
        "channel": "name region provider number_type tags capabilities.streaming capabilities.media "
        "capabilities.threading capabilities.interactive",
        "caller": "identity_tier is_authenticated customer_id verification_method",
        "session": "is_new language turn_count",
        "interaction": "sentiment_label sentiment_score emotion_label turn_topic",
        "env": "deployment_region",
    }.items()
    for member in members.split()
)
