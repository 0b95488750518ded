"""MEMORY, and the grants that share it."""

from abl_lsp.schema.keys import Key, flagged, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    CONDITION,
    COUNT,
    EXPRESSION,
    PLAIN,
    READS,
    TEMPLATE,
    WRITES,
    Kind,
    choice,
    declares,
    phrase,
    refers,
    suggest,
)

MEMORY_SCOPE = choice("user project execution_tree", also="session")
MEMORY_ACCESS = choice("read write readwrite", "MEMORY_INVALID_ACCESS", otherwise="It acts as `readwrite`.")
DATA_TYPE = suggest("string number boolean date datetime array object")
SENSITIVE_DISPLAY = choice(
    "redact mask replace", "sensitive-value-shown", any_case=False, otherwise="The raw value is shown."
)
_SHOWN_COUNT = COUNT._replace(code="sensitive-value-shown", otherwise="The raw value is shown.")
MASK_KEYS = (
    Key("show_first|showFirst", "How many leading characters stay readable.", _SHOWN_COUNT),
    Key("show_last|showLast", "How many trailing characters stay readable. Default: 4.", _SHOWN_COUNT),
    Key("char", "What stands in for a hidden character. Default: `*`.", PLAIN),
)

_NAME = declares(Kind.VARIABLE)
_COMMON = (
    Key("TYPE", "What kind of value it holds.", DATA_TYPE),
    Key("DESCRIPTION", "What the value means, for people and for the model.", PLAIN),
    Key("MODEL_VISIBLE", "`false` keeps it, and all below it, out of the model's context.", BOOLEAN),
    Key("SENSITIVE", "Marks personal data.", BOOLEAN._replace(also=("yes",))),
    Key("SENSITIVE_DISPLAY", "How a sensitive value is shown.", SENSITIVE_DISPLAY),
    Key("MASK_CONFIG", "Which characters a mask leaves readable.", keys=MASK_KEYS),
    Key("READONLY", "`true` stops every agent's model from writing it. SET and tools still can.", BOOLEAN),
    listing(
        "MODEL_WRITERS", "The only agents whose model may write it.", refers(Kind.AGENT, None), tag=Tag.MODEL_WRITERS
    ),
)
_SESSION_ONLY = (
    Key("INITIAL|initial_value", "Its value when the session starts.", EXPRESSION),
    Key("RESET", "When it goes back to its initial value.", choice("per_session per_activation per_step never")),
    flagged(
        "FORMAT", "E492", "is retired. Give the kind to MATCHES or MATCH_SCORE as the third argument.", remove=True
    ),
    free_form("SOURCE", "Retired: use READONLY.", tag=Tag.MEMORY_SOURCE, hidden=True),
    flagged("DERIVED", "E498", "is retired. Use `READONLY: true`, and SET the value in a hook."),
)
_PERSISTENT_ONLY = (
    Key(
        "SCOPE",
        "Who shares the value: one user (the default), the project, or one chain of handoffs and delegations.",
        MEMORY_SCOPE._replace(code="MEMORY_INVALID_SCOPE", also=(), otherwise="It falls back to `user`."),
    ),
    Key("ACCESS", "What this agent may do with it. Default: `readwrite`.", MEMORY_ACCESS),
    Key("DEFAULT_VALUE|DEFAULT", "Its value while nothing is stored.", EXPRESSION),
    Key("UNIT", "The unit of a number, for information only.", PLAIN),
)


def _declaration(head: str, own_keys: tuple[Key, ...], snippet: str = "") -> Key:
    name = Key(head, "The name by which it is read and written.", _NAME, hidden=True)
    return Key("", "A variable.", _NAME, (name, *_COMMON, *own_keys), tag=Tag.DECLARATION, snippet=snippet)


_SESSION_ENTRY = _declaration("NAME|PATH", _SESSION_ONLY, "- ${1:name}\n  TYPE: ${2:string}")
_PERSISTENT_ENTRY = _declaration(
    "PATH|NAME",
    _PERSISTENT_ONLY,
    "- PATH: ${1:workflow.name}\n  SCOPE: ${2|execution_tree,user,project|}\n  TYPE: ${3:string}",
)
_ANY_ENTRY = _declaration("PATH|NAME", _SESSION_ONLY + _PERSISTENT_ONLY)
_SHORTHANDS = (
    Key("READS|reads", "Persistent paths that this agent only reads.", item=_ANY_ENTRY, tag=Tag.MEMORY_GROUP),
    Key("WRITES|writes", "Persistent paths that this agent only writes.", item=_ANY_ENTRY, tag=Tag.MEMORY_GROUP),
)

_REMEMBER = Key(
    "",
    "A rule for storing a value.",
    keys=(
        Key("WHEN", "Store the value once this holds.", CONDITION, required="missing-key"),
        Key(
            "STORE",
            "`value -> path`, or a block with `value` and `target`.",
            phrase("store", otherwise="Write `value -> path`."),
            (
                Key("value", "What to store.", EXPRESSION),
                Key("target", "The persistent path that takes it.", WRITES),
                Key("operation", "Replace the stored value, or add to a list.", choice("overwrite append set")),
                Key("unique", "With `append`: skip a value that is already there.", BOOLEAN),
                Key("maxSize", "With `append`: how many items to keep, newest last.", COUNT),
            ),
            required="missing-key",
        ),
        Key("TTL", 'How long the value is kept, such as `"30d"`.', PLAIN, tag=Tag.LIFETIME),
    ),
    snippet="- WHEN: ${1:name} IS SET\n  STORE: ${1:name} -> ${2:user.name}",
)
_RECALL = Key(
    "",
    "A rule for loading stored values.",
    keys=(
        Key(
            "ON",
            "The event that loads them.",
            phrase("event", "session:start session:end", None),
            required="missing-key",
            tag=Tag.RECALL_EVENT,
        ),
        Key("ACTION", "How they reach the agent.", choice("inject_context load_memory prompt_llm")),
        listing("PATHS", "The persistent paths to load.", READS),
        Key("DOMAIN", "For `load_memory`: which area of memory.", PLAIN),
        Key("INSTRUCTION", "For `prompt_llm`: what the model is told.", TEMPLATE),
    ),
    snippet="- ON: ${1:session:start}\n  ACTION: inject_context\n  PATHS: [$2]",
)

MEMORY = Key(
    "MEMORY",
    "The variables that this agent keeps. Another agent sees them only by a grant or PASS.",
    keys=(
        Key("session|SESSION", "Variables that last for one conversation.", item=_SESSION_ENTRY, tag=Tag.MEMORY_GROUP),
        Key(
            "persistent|PERSISTENT",
            "Values kept for a user, for the project, or along a chain of handoffs.",
            keys=_SHORTHANDS,
            item=_PERSISTENT_ENTRY,
            tag=Tag.MEMORY_GROUP,
        ),
        *_SHORTHANDS,
        Key("remember|REMEMBER", "When to store a value in persistent memory.", item=_REMEMBER),
        Key("recall|RECALL", "When to load persistent memory.", item=_RECALL),
    ),
    item=_ANY_ENTRY,
    named=_ANY_ENTRY.but(names=_NAME, value=PLAIN),
    split=True,
)

_GRANT = Key(
    "",
    "One shared path.",
    # A bare string is no grant, but the author means a path by it.
    refers(Kind.VARIABLE, None),
    (
        Key(
            "path",
            "A path from this agent's MEMORY. The target reads it as `granted_memory.<path>`.",
            refers(Kind.VARIABLE, None),
        ),
        Key(
            "access",
            "`read` (the default), or `readwrite` for writable execution-tree memory.",
            choice("read readwrite", any_case=False),
        ),
    ),
    tag=Tag.GRANT,
    snippet="- path: $1\n  access: ${2:read}",
)
GRANTS = Key(
    "memory_grants",
    "Memory that the target may read, or write, for this one transfer.",
    item=_GRANT,
    tag=Tag.GRANTS,
    snippet="memory_grants:\n\t- path: $1",
)
DELEGATE_GRANTS = GRANTS.but("MEMORY_GRANTS", snippet="MEMORY_GRANTS:\n\t- path: $1")
RETIRED_GRANTS = GRANTS.but("grant_memory|GRANT_MEMORY", help="Retired: use `memory_grants`.", hidden=True)
