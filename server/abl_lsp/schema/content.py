"""What a reply can carry besides text: rich content, buttons and forms; and TEMPLATES."""

from abl_lsp.schema.keys import Key, flagged, free_form
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    PLAIN,
    QUOTED_EXPRESSION,
    TEMPLATE,
    Kind,
    Value,
    choice,
    condition,
    declares,
    number,
    phrase,
)
from abl_lsp.schema.voice import REPLY_VOICE

_WHEN = Key("when", "Show it only while this holds.", condition(None))
_FROM = Key("from", "The variable that supplies the items.", QUOTED_EXPRESSION)
_ADAPTIVE = Key("adaptive", "Let the model narrow what a tool returned.", BOOLEAN)


def _texts(names: str, help: str, required: str = "") -> list[Key]:
    return [Key(name, help, TEMPLATE, required=required) for name in names.split()]


def _collection(name: str, help: str, element: Key, required: str = "") -> Key:
    """Written out as items, bound with `from` and `template`, or given as one `"{{path}}"`."""
    shape = free_form("template", "The keys of one item; placeholders read the item's own fields first.")
    return Key(name, help, TEMPLATE, (_FROM, shape), item=element, required=required)


def _element(*keys: Key, value: Value | None = None, tag: Tag | None = None) -> Key:
    return free_form("", "One item.", keys, value=value, tag=tag)


_CONTROL_ID = declares(Kind.CONTROL, None)
_OPTION = _element(*_texts("id label description", "Part of one choice."), value=TEMPLATE)
_CONTROL_KEYS = (
    Key("id", "The name that ON_ACTION and ACTION_HANDLERS know it by.", _CONTROL_ID),
    Key("type", "The kind of control.", choice("button select input")),
    *_texts("label description placeholder", "Text shown with the control."),
    Key("value", "What is sent back when it is used.", TEMPLATE),
    Key("url|link|web_url", "Where a button leads.", TEMPLATE),
    _collection("options", "The choices of a select.", _OPTION),
    Key("inputType", "What an input accepts.", choice("text number date time email password")),
    Key("required", "Whether an input must be filled.", BOOLEAN),
    Key("BUTTON", 'A button: `"Label" -> id`.', phrase("button", code=None)),
    Key("SELECT", 'A list to choose from: `"Label" -> id`.', phrase("button", code=None)),
    Key("INPUT", 'A text box: `"Label" -> id`.', phrase("button", code=None)),
    Key("TEXT", "A line of text between controls.", TEMPLATE, tag=Tag.FORM_TEXT),
    Key("SUBMIT", "Where the submit button goes.", PLAIN, bare=True, tag=Tag.FORM_SUBMIT),
    Key("WIDTH", "The share of a row, in twelfths.", number(1, 12, "W410", integer=True)),
)
_IN_ROW = _element(*_CONTROL_KEYS, flagged("ROW", "W409", "cannot stand inside another ROW."))
_CONTROL = _element(
    *_CONTROL_KEYS, free_form("ROW", "Controls side by side.", item=_IN_ROW, tag=Tag.FORM_ROW, bare=True)
)
ACTIONS = _collection(
    "ACTIONS",
    "Buttons, selects and inputs shown with the reply.",
    _CONTROL.but(snippet='- id: $1\n  type: button\n  label: "$2"'),
).extended(
    Key("SUBMIT_LABEL", "The text of the submit button.", TEMPLATE),
    Key("SUBMIT_ID", "The action that submitting sends.", _CONTROL_ID),
    Key("RENDER_ID", "Names this set of controls to the client.", PLAIN),
    tag=Tag.CONTROLS,
)

_CARD = _element(
    *_texts("title subtitle imageUrl defaultActionUrl", "Part of one card."),
    _collection("buttons", "The card's buttons.", _CONTROL),
)
_URL = Key("url", "Where it is fetched from.", TEMPLATE, required="missing-key")
_TITLE = Key("title", "The heading.", TEMPLATE)
_FEEDBACK_TEXTS = "prompt submit_label pending_message success_message error_message comment_prompt comment_placeholder"
_FEEDBACK = Key(
    "FEEDBACK",
    "Ask for a rating.",
    keys=(
        Key("FEEDBACK_TEMPLATE", "A survey kept in the project.", PLAIN),
        *_texts(_FEEDBACK_TEXTS.replace("prompt", "prompt|question|label", 1), "Wording of the survey."),
        *(
            Key(
                f"{name}_rules",
                "Other wordings; the first whose `when` holds is used.",
                item=_element(_WHEN, tag=Tag.SURVEY_RULE),
            )
            for name in _FEEDBACK_TEXTS.split()
        ),
        Key("type", "The kind of rating.", choice("thumbs star scale", also="stars")),
        Key("max", "The highest rating.", number(1)),
        Key("comment_threshold", "Ask for a comment at this rating or below.", number()),
        free_form("scoring", "Set by the survey.", hidden=True),
        free_form("range", "Set by the survey.", hidden=True),
        Key("expires_after", "Seconds for which an answer is taken.", number(30, 86_400, otherwise="It is clamped.")),
        Key("voice_retries", "How often a caller is asked again.", number(0, 3, "W494")),
        Key("voice_timeout", "Seconds to wait for a caller's rating.", number(3, 30, "W494")),
        Key(
            "voice_prompts",
            "Fixed wording for calls.",
            keys=[
                Key(name, "Spoken as written.", TEMPLATE, tag=Tag.SURVEY_VOICE_PROMPT)
                for name in ("keypad_instruction", "retry_invalid", "timeout", "error")
            ],
            unknown="W494",
        ),
        _WHEN,
    ),
    tag=Tag.FEEDBACK,
)
_FORMATS = (
    *_texts("MARKDOWN HTML", "The reply in this markup."),
    *(free_form(name, "The reply as this channel's JSON.") for name in ("ADAPTIVE_CARD", "SLACK", "AG_UI", "WHATSAPP")),
    _collection("CAROUSEL", "Cards to scroll through.", _CARD).extended(
        _WHEN, _collection("cards", "The cards.", _CARD)
    ),
    _collection(
        "QUICK_REPLIES",
        "Suggested answers.",
        _element(
            Key("id", "The name that handlers know it by.", _CONTROL_ID),
            *_texts("label iconUrl", "Part of one answer."),
            value=TEMPLATE,
        ),
    ),
    Key(
        "LIST",
        "A list of entries.",
        keys=(_WHEN, _ADAPTIVE, _TITLE, _collection("items", "The entries.", _CARD, "missing-key")),
    ),
    *(
        Key(name, "A piece of media.", keys=(_WHEN, _URL, *_texts("alt thumbnailUrl caption", "Shown with it.")))
        for name in ("IMAGE", "VIDEO", "AUDIO")
    ),
    Key(
        "FILE",
        "A download.",
        keys=(
            _WHEN,
            _URL,
            *_texts("filename", "Its name.", "missing-key"),
            *_texts("sizeBytes mimeType", "Shown with it."),
        ),
    ),
    Key(
        "KPI",
        "One figure with its label.",
        keys=(
            _WHEN,
            _ADAPTIVE,
            *_texts("label value", "The figure.", "missing-key"),
            *_texts("unit iconUrl", "Shown with it."),
            Key("trend", "Which way it is moving.", choice("up down flat")),
        ),
        repeats=True,
    ),
    Key(
        "TABLE",
        "Rows and columns.",
        keys=(
            _WHEN,
            _ADAPTIVE,
            Key("maxVisibleRows", "Rows shown before scrolling.", number(0)),
            _collection(
                "columns",
                "The columns.",
                _element(
                    *_texts("key header", "Part of one column."),
                    Key("align", "Where its text sits.", choice("left center right")),
                ),
                "missing-key",
            ),
            _collection("rows", "The rows, each a map from column key to value.", _element(), "missing-key"),
        ),
    ),
    Key(
        "CHART",
        "A chart.",
        keys=(
            _WHEN,
            _TITLE,
            Key("type", "Its shape.", choice("pie bar line"), required="missing-key"),
            *_texts("x_axis_title y_axis_title", "For `bar`: the name of this axis."),
            Key("show_values", "For `bar`: write each value above its bar.", BOOLEAN),
            Key("tilt_labels", "For `bar`: slant the labels below the bars.", BOOLEAN),
            _collection(
                "data", "Its points.", _element(*_texts("label value color", "Part of one point.")), "missing-key"
            ),
        ),
    ),
    Key(
        "FORM",
        "Several controls, submitted together.",
        keys=(
            _WHEN,
            _TITLE,
            *_texts("submitLabel", "The text of the submit button."),
            _collection("fields", "The controls.", _CONTROL, "missing-key"),
        ),
    ),
    Key(
        "PROGRESS",
        "How far something has come.",
        keys=(
            _WHEN,
            *_texts("value", "How far.", "missing-key"),
            *_texts("label max", "Shown with it."),
            Key("variant", "Its shape.", choice("bar circle")),
        ),
    ),
    _FEEDBACK,
)
RICH_CONTENT = Key(
    "RICH_CONTENT|FORMATS",
    "Versions of the reply for channels that show more than text.",
    keys=(_WHEN, *_FORMATS),
    repeats=True,
)
CAROUSEL = next(key for key in _FORMATS if key.name == "CAROUSEL")
RENDERABLES = free_form("RENDERABLES", "Payloads for a client's own widgets.")

TEMPLATES = Key(
    "TEMPLATES",
    "Named replies, used as `RESPOND: TEMPLATE(name)`.",
    named=Key(
        "",
        "A named reply.",
        TEMPLATE,
        (
            Key("DEFAULT", "The reply as plain text.", TEMPLATE),
            Key("VOICE_INSTRUCTIONS", "How to speak it on a call.", TEMPLATE),
            *_FORMATS,
            RICH_CONTENT,
            ACTIONS,
            REPLY_VOICE,
            RENDERABLES,
        ),
        names=declares(Kind.TEMPLATE),
        snippet='${1:name}:\n\tDEFAULT: "$2"',
    ),
    split=True,
)
