"""SECURE_INPUT: a step that collects secrets which the model never sees."""

from abl_lsp.schema.keys import Key, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import BOOLEAN, COUNT, WRITES, Kind, choice, declares, phrase, refers

# A field is read as `{{secure.<name>}}`.
SECRET_PREFIX = "secure."

_DURATION = phrase("seconds", code="W213", otherwise="Write a whole number with `s` or `ms`.")
_FROM_TEMPLATE = (Key("template", "An entry of TEMPLATES that gives the words.", refers(Kind.TEMPLATE)),)
_PROGRESS = Key(
    "PROGRESS_PROMPT",
    "What the caller hears while a call is running.",
    phrase("message", code=None),
    (
        free_form("TEXT", "The words.", _FROM_TEMPLATE, tag=Tag.SECURE_PROMPT),
        Key("AFTER", "The wait before it is first said, up to `60s`.", _DURATION),
        Key("REPEAT_EVERY", "The wait between repeats, from `5s` to `60s`.", _DURATION),
        free_form("REPEAT_TEXT", "The words of the repeats.", _FROM_TEMPLATE, tag=Tag.SECURE_PROMPT),
    ),
    unknown="W212",
    tag=Tag.SECURE_PROGRESS,
)
_RESULT_KEYS = (
    Key("AS", "The variable that takes the fields named in RESULT_FIELDS.", WRITES._replace(code=None)),
    listing("RESULT_FIELDS", "The fields of the response that may be kept.", tag=Tag.SECURE_ONE_LINER),
    free_form("SUCCESS_WHEN", "The fields and values that mean success.", tag=Tag.SECURE_ONE_LINER),
)
_FIELD = Key(
    "",
    "A secret, readable as `{{secure.<name>}}` in the delivery call.",
    keys=(
        free_form("PROMPT", 'The request, by language: `{ en: "..." }`.', _FROM_TEMPLATE),
        free_form("RETRY_PROMPT", "The request after a failed check.", _FROM_TEMPLATE, tag=Tag.SECURE_PROMPT),
        free_form("NO_INPUT_PROMPT", "The request after silence.", _FROM_TEMPLATE, tag=Tag.SECURE_PROMPT),
        free_form("COLLECT", "Keypad settings, such as `{ digits: 4..6 }`."),
        free_form("VALIDATE", "Checks: `luhn`, a length, a pattern or a call."),
        Key("READ_ONCE", "Forget it after its first use.", BOOLEAN),
        Key("NOT_SECRET", "Keep this value readable; needs SAVE_AS.", BOOLEAN._replace(code=None)),
        Key("SAVE_AS", "The variable that takes a NOT_SECRET value.", WRITES._replace(code=None)),
        listing("MODE", "How a NOT_SECRET value is entered.", choice("dtmf speech", "SECURE_INPUT_INVALID_FIELD_MODE")),
        Key("RECORD", "Whether a NOT_SECRET value may be recorded.", BOOLEAN),
        Key(
            "SPEECH_AS",
            "How a spoken NOT_SECRET value is read.",
            choice("digits text", "SECURE_INPUT_INVALID_SPEECH_AS"),
        ),
        _PROGRESS,
    ),
    names=declares(Kind.SECRET),
    unknown="W210",
    tag=Tag.SECURE_FIELD,
    snippet='- ${1:name}:\n\t\tPROMPT: { en: "$2" }',
)
_OUTCOME = refers(Kind.STEP, "SECURE_INPUT_EMPTY_OUTCOME_ROUTE")

SECURE_INPUT = Key(
    "SECURE_INPUT",
    "Collect secrets and hand them straight to a tool, unseen by the model.",
    keys=(
        listing(
            "MODE",
            "How they are entered.",
            choice("dtmf speech", "SECURE_INPUT_INVALID_MODE"),
        ),
        Key("FIELDS", "The secrets.", item=_FIELD),
        Key("MAX_ATTEMPTS", "How often to ask. Default: 3.", COUNT),
        free_form("CANCEL", "The key or words that cancel the entry."),
        Key("SAFE_DETAILS_AS", "The variable that takes details which are safe to keep.", WRITES),
        _PROGRESS,
        *_RESULT_KEYS,
        *(
            Key(name, "The step to go to on this outcome.", _OUTCOME, unknown="W208", tag=Tag.SECURE_OUTCOME)
            for name in ("ON_SUCCESS", "ON_FAIL", "ON_TIMEOUT", "ON_CANCEL")
        ),
    ),
    line=Key(
        "",
        "The tool that receives the secrets.",
        phrase("secure_call", code="W208", otherwise="Write `CALL tool WITH: { ... }`."),
        _RESULT_KEYS,
        unknown="W208",
        tag=Tag.SECURE_CALL,
        snippet='CALL ${1:tool} WITH: { ${2:name}: "{{secure.${2:name}}}" }',
    ),
    unknown="W208",
    tag=Tag.SECURE_INPUT,
)
