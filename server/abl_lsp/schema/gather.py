"""GATHER, at the top level and in a step, and the sections that fields draw on."""

from abl_lsp.schema.actions import MESSAGE_KEY
from abl_lsp.schema.content import RICH_CONTENT
from abl_lsp.schema.keys import Flag, Key, flagged, free_form, listing
from abl_lsp.schema.memory import MASK_KEYS, SENSITIVE_DISPLAY
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    CONDITION,
    COUNT,
    FRACTION,
    NUMBER,
    PLAIN,
    READS,
    STRICT_BOOLEAN,
    TEMPLATE,
    WRITES,
    Kind,
    choice,
    declares,
    refers,
    suggest,
)
from abl_lsp.schema.voice import ASR, DTMF, REPLY_VOICE

FIELD_TYPES = (
    "string text free_text number integer float currency boolean date datetime email phone enum pattern location"
)
TRUE_OR_YES = STRICT_BOOLEAN._replace(also=("yes", "no"))
_STRATEGY = choice("auto ml llm hybrid pattern", "E170")

_SEMANTICS = (
    Key("temporal", "Whether a date lies ahead or behind.", choice("future past any", otherwise="It has no effect.")),
    Key("lookup", "A lookup table that holds the valid values.", refers(Kind.LOOKUP_TABLE, None)),
    Key("format", "How the value is written, in words.", PLAIN),
    listing("components", "The parts that make up the value."),
    Key("unit", "The unit that the user is expected to use.", PLAIN),
    Key("convert_to", "The unit to store it in.", PLAIN),
    Key("locale", "The locale in which to read it.", PLAIN),
    listing("enum_set", "The allowed values, where `options` is not given."),
    Key("kore_entity_type", "A hint for the recogniser.", PLAIN),
)
_FIELD_KEYS = (
    Key("prompt", "The question that asks for it.", TEMPLATE),
    Key(
        "type",
        "What kind of value it is. Default: `string`.",
        choice(f"{FIELD_TYPES} password passcode", also="array object", otherwise="The value is not validated at all."),
    ),
    Key("required", "Whether the agent must have it to go on. Default: `true`.", STRICT_BOOLEAN),
    Key("description", "What it means, for the model.", PLAIN),
    MESSAGE_KEY.but("message_key"),
    free_form("default", "The value assumed when none is given."),
    Key("entity_ref", "An entity that supplies the type, values and synonyms.", refers(Kind.ENTITY)),
    listing("options|values", "The allowed values.", tag=Tag.OPTIONS),
    free_form(
        "validate|validation", "On one line: a regular expression, or `enum(a, b)`.", value=PLAIN, tag=Tag.VALIDATE
    ),
    Key(
        "validation_process",
        "`LLM` makes `validate` a sentence for the model to judge.",
        choice("REGEX LLM CODE"),
        tag=Tag.RETRY_SETTING,
    ),
    Key("retry_prompt", "What is asked after a value fails validation.", TEMPLATE, tag=Tag.RETRY_SETTING),
    Key("max_retries", "How often to ask again.", COUNT, tag=Tag.RETRY_SETTING),
    Key("infer", "Take it from the conversation if possible.", STRICT_BOOLEAN),
    Key("infer_confidence", "How sure an inference must be. Default: 0.8.", FRACTION),
    Key("infer_confirm", "Check an inferred value with the user. Default: `true`.", STRICT_BOOLEAN),
    Key(
        "prompt_mode", "`extract_only` never asks for it.", choice("ask extract_only", otherwise="It is read as `ask`.")
    ),
    Key("range", "The value has a `.low` and a `.high`.", STRICT_BOOLEAN),
    Key("list", "The value is a list.", STRICT_BOOLEAN),
    Key("preferences", "The value has `.accept`, `.desire`, `.avoid` and `.refuse`.", BOOLEAN),
    Key(
        "activation",
        "When it is asked for: a mode, or a block with `when`.",
        choice("required optional progressive", otherwise="A required field then blocks completion for good."),
        (Key("when", "Ask for it only once this holds.", CONDITION, tag=Tag.ACTIVATION_CONDITION),),
        tag=Tag.ACTIVATION,
    ),
    listing("depends_on", "Fields of this block that come first.", READS, tag=Tag.DEPENDS_ON),
    listing("satisfied_by", "The sources that count as an answer.", choice("user_input authoritative_tool system")),
    Key("sensitive", "Marks personal data.", TRUE_OR_YES._replace(otherwise="The value is not protected.")),
    Key("sensitive_display", "How a sensitive value is shown.", SENSITIVE_DISPLAY),
    Key("mask_config", "Which characters a mask leaves readable.", keys=MASK_KEYS, unknown="W170", tag=Tag.MASK),
    Key("pii_type", "The kind of personal data.", choice("email phone ssn credit_card address name custom")),
    Key("pii_pattern_ref", "A pattern of personal data kept in the project.", PLAIN),
    Key("transient", "Wipe it once collection is done. Top-level fields only.", TRUE_OR_YES),
    Key("extraction_pattern", "A regular expression that finds it in a message.", PLAIN, tag=Tag.PATTERN),
    Key("extraction_group", "Which group of the pattern is the value.", COUNT),
    listing("extraction_hints", "Examples and advice for the extractor."),
    Key("strategy", "How it is extracted.", _STRATEGY),
    Key("semantics", "What the value means: unit, format, lookup table.", keys=_SEMANTICS),
    Key("armable", "Lets a reasoning agent apply the field's ASR and DTMF settings.", BOOLEAN),
    Key("asr_timeout_ms", "The pause that still joins an answer given in parts.", NUMBER, hidden=True),
    RICH_CONTENT.but("rich_content|formats"),
    ASR,
    DTMF,
)
_FIELD = Key(
    "",
    "A value to collect from the user.",
    suggest("required optional"),
    (*_FIELD_KEYS, REPLY_VOICE),
    names=WRITES,
    unknown="W170",
    tag=Tag.FIELD,
    snippet='${1:name}:\n\tprompt: "$2"\n\ttype: ${3:string}',
)
_FIELD_ITEM = _FIELD.but(snippet='- ${1:name}: required\n  prompt: "$2"')
_TOP_FIELD = _FIELD.extended(flagged("VOICE", "W170", "is only read on the field of a step."))

GATHER = Key(
    "GATHER",
    "Values to collect from the user.",
    named=_TOP_FIELD,
    item=_TOP_FIELD.but(snippet=""),
    tag=Tag.TOP_GATHER,
    split=True,
)
STEP_GATHER = Key(
    "GATHER",
    "Values that this step collects.",
    keys=(
        Key("FIELDS", "The fields, where the block also has settings.", item=_FIELD_ITEM, named=_FIELD),
        Key("STRATEGY", "How the fields are extracted.", _STRATEGY._replace(code="invalid-value")),
        Key("PROMPT", "One question for all the fields.", TEMPLATE),
        MESSAGE_KEY,
    ),
    item=_FIELD_ITEM,
    named=_FIELD,
)

_CATEGORY = "document image audio video"
ATTACHMENTS = Key(
    "ATTACHMENTS",
    "Files to collect from the user.",
    named=Key(
        "",
        "A file to collect.",
        keys=(
            Key("prompt", "The request for it.", TEMPLATE),
            Key("category", "What kind of file.", choice(_CATEGORY)),
            Key("required", "Whether the agent must have it. Default: `true`.", STRICT_BOOLEAN),
            Key("max_file_size_mb|max_size_mb", "The largest file accepted.", NUMBER),
            listing(
                "allowed_types",
                "The MIME types accepted.",
                suggest("application/pdf image/jpeg image/png text/plain audio/mpeg video/mp4"),
            ),
            Key("ocr_enabled", "Read its text into `.extracted_text`.", BOOLEAN),
            Key("transcription_enabled|transcription", "Write its speech into `.transcript`.", BOOLEAN),
            Key("key_frame_extraction", "Put stills of it into `.keyframes`.", BOOLEAN),
        ),
        names=WRITES,
    ),
    split=True,
)
AWAIT_ATTACHMENT = Key(
    "AWAIT_ATTACHMENT",
    "Wait for the user to send a file.",
    keys=(
        Key("NAME", "The variable that takes it.", WRITES),
        Key("PROMPT", "The request for it.", TEMPLATE),
        Key("CATEGORY", "What kind of file.", choice(_CATEGORY, "INVALID_AWAIT_ATTACHMENT")),
        Key("REQUIRED", "Whether the step must have it.", BOOLEAN),
        Key("TIMEOUT", "Seconds to wait.", NUMBER),
        Key("ON_TIMEOUT", "The step to go to if none comes.", refers(Kind.STEP)),
    ),
)
LOOKUP_TABLES = Key(
    "LOOKUP_TABLES",
    "Lists of valid values for fields.",
    named=free_form(
        "",
        "A table.",
        (
            Key("source", "Where the values are kept.", choice("inline collection api", also="mongodb http")),
            listing("values", "The values of an inline table."),
            free_form("map", "The entries of an inline table; the keys are the valid values."),
            Key("table_name|collection", "The collection to search.", PLAIN),
            Key("endpoint", "The service to ask.", TEMPLATE, tag=Tag.LOOKUP_ENDPOINT),
            Key("field", "The property that is compared.", PLAIN),
            free_form("headers", "Headers sent to the service."),
            Key("timeout_ms", "How long to wait for the service.", NUMBER),
            Key("case_sensitive", "Whether case matters.", BOOLEAN),
            Key("fuzzy_match", "Accept near matches.", BOOLEAN),
            Key("fuzzy_threshold", "How near a match must be. Default: 0.85.", FRACTION),
        ),
        names=declares(Kind.LOOKUP_TABLE, None),
        tag=Tag.LOOKUP_TABLE,
    ),
    flag=Flag(
        "AGENT_LOOKUP_TABLE_EXPERIMENTAL",
        "works in an agent, but the project's configuration is the supported place for tables.",
    ),
    split=True,
)
