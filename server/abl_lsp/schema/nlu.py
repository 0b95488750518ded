"""INTENTS, ENTITIES, NLU and MULTI_INTENT."""

from abl_lsp.schema.gather import FIELD_TYPES, TRUE_OR_YES
from abl_lsp.schema.keys import Flag, Key, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import BOOLEAN, PLAIN, Kind, choice, declares, number

_INTENT = free_form(
    "", "An intent, with a quoted description.", value=PLAIN, names=declares(Kind.INTENT), tag=Tag.INTENT
)
INTENTS = Key(
    "INTENTS",
    "The values that `intent.category` can take.",
    keys=(
        Key(
            "LEXICAL_FALLBACK",
            "When keywords may stand in for the classifier.",
            choice("never when_unavailable always", "W460"),
        ),
    ),
    named=_INTENT.but(snippet='${1:name}: "$2"'),
    item=_INTENT,
    line=_INTENT.but(value=declares(Kind.INTENT), names=None),
    split=True,
    repeats=True,
)

_ENTITY_KEYS = (
    Key("TYPE", "What kind of value it is.", choice(FIELD_TYPES, "W172")),
    listing("VALUES", "The values of an enum, on one line.", tag=Tag.ONE_LINE_LIST),
    Key(
        "SYNONYMS",
        "Other words for each value.",
        named=listing("", "A value, and its other words on one line.", tag=Tag.SYNONYMS),
        tag=Tag.SYNONYM_MAP,
    ),
    Key("PATTERN", "A regular expression that finds it in a message.", PLAIN, tag=Tag.PATTERN),
    Key("DESCRIPTION", "What it means, for the model.", PLAIN),
    listing("EXTRACTION_HINTS", "Examples of how people say it."),
    Key("VALIDATION", "What makes a value valid.", PLAIN),
    Key("SENSITIVE", "Marks personal data.", TRUE_OR_YES),
)
ENTITIES = Key(
    "ENTITIES",
    "Kinds of value that fields of this file share through `entity_ref`.",
    named=Key(
        "",
        "An entity.",
        keys=_ENTITY_KEYS,
        names=declares(Kind.ENTITY),
        miscased="W171",
        tag=Tag.ENTITY,
        snippet="${1:name}:\n\tTYPE: enum\n\tVALUES: [$2]",
    ),
    split=True,
)

_UNREAD_BLOCKS = (
    "intents embeddings languages default_language allow_code_switching language_models models evaluation glossary"
)
_UNREAD = Flag("ignored-key", "compiles, but nothing reads it: of NLU, only categories and entities take effect.")
NLU = Key(
    "NLU",
    "Keywords and entities that help to understand a message.",
    keys=(
        Key(
            "categories",
            "Keywords for intents, used when the classifier is not.",
            item=Key(
                "",
                "An intent and its keywords.",
                keys=(
                    Key("NAME", "The intent.", declares(Kind.INTENT), required="missing-key"),
                    listing("PATTERNS", "Whole words or phrases, on one line.", tag=Tag.ONE_LINE_LIST),
                ),
                miscased="ignored-key",
                tag=Tag.NLU_CATEGORY,
            ),
        ),
        Key(
            "entities",
            "Entities, as a list.",
            item=Key(
                "",
                "An entity.",
                keys=(Key("NAME", "Its name.", declares(Kind.ENTITY), required="missing-key"), *_ENTITY_KEYS),
            ).extended(Key("TYPE", "What kind of value it is.", choice(FIELD_TYPES)), tag=Tag.NLU_ENTITY),
        ),
        *(free_form(name, "The platform does not read it.", flag=_UNREAD) for name in _UNREAD_BLOCKS.split()),
        Key("config_file", "A YAML file that is merged into this section.", PLAIN, hidden=True, tag=Tag.NLU_FILE),
    ),
    split=True,
)

MULTI_INTENT = Key(
    "MULTI_INTENT",
    "What to do with a message that asks for several things.",
    keys=(
        Key("enabled", "Turns it on. Default: `true`.", BOOLEAN),
        Key(
            "strategy",
            "How the requests are worked through.",
            choice("primary_queue sequential parallel disambiguate auto"),
        ),
        Key(
            "unknown_relationship_strategy",
            "The same, when it is unclear how they relate.",
            choice("sequential parallel disambiguate"),
        ),
        Key("max_intents", "How many are queued or offered. Default: 3.", number(1, 10, integer=True)),
        Key(
            "confidence_threshold",
            "How sure a further intent must be. Default: 0.6.",
            number(0, 1, "MULTI_INTENT_INVALID_CONFIDENCE_THRESHOLD"),
        ),
        Key("queue_max_age_ms", "How long a queued request is kept.", number(0, 3_600_000)),
        Key("advance_on_primary_response", "Move on once the first is answered.", BOOLEAN),
    ),
    miscased="ignored-key",
)
