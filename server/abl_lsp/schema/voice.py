"""VOICE blocks, which differ by where they stand, and CONVERSATION."""

from abl_lsp.schema.keys import Flag, Key, flagged, free_form, listing
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    BOOLEAN,
    COUNT,
    NUMBER,
    PLAIN,
    TEMPLATE,
    Kind,
    boolean,
    choice,
    number,
    phrase,
    suggest,
)

BARGE_IN = Key(
    "BARGE_IN", "Whether the caller may interrupt.", choice("allow disallow", "VOICE_INVALID_BARGE_IN", any_case=False)
)
STREAMING = Key("STREAMING", "Whether speech starts before the reply is complete.", boolean("VOICE_INVALID_STREAMING"))
SPEECH = (
    Key("PLAIN_TEXT", "What is spoken in place of the written reply.", TEMPLATE),
    Key("SSML", "The spoken reply as SSML.", TEMPLATE),
    Key("INSTRUCTIONS", "How to speak.", TEMPLATE),
    Key("provider", "The speech synthesis service.", suggest("elevenlabs google azure openai")),
    Key("voice_id", "The provider's name for a voice.", PLAIN),
    Key("speed", "The rate of speech; 1.0 is normal.", NUMBER),
    Key("pace", "Another name for the rate of speech.", PLAIN),
    Key("temperature", "How much the delivery varies.", NUMBER),
    Key("auto_tts_language_switch", "Follow the language of the reply.", BOOLEAN),
)
_TURN_CODE = "VOICE_INVALID_TURN_DETECTION"
TURN_TAKING = (
    Key(
        "TURN_DETECTION",
        "Let a model judge when the caller has finished.",
        keys=(
            Key("enabled", "Turns it on.", boolean(_TURN_CODE), required="missing-key"),
            Key(
                "eou_threshold",
                "How sure it must be that the turn is over. Default: 0.5.",
                choice("0.3 0.4 0.5 0.6 0.7 0.8 0.9", _TURN_CODE, also=" ".join(f"0.{n}0 .{n}" for n in range(3, 10))),
            ),
        ),
        tag=Tag.TURN_DETECTION,
    ),
    Key(
        "END_OF_SPEECH_TURN_TYPE",
        "The kind of answer expected, which sets how long a pause may be.",
        choice("simple_confirmation structured_value open_ended_question complex_explanation anything_else"),
    ),
    Key("END_OF_SPEECH_TIMEOUT_MS", "The silence that ends the caller's turn.", NUMBER),
)
_SSML = free_form("ssml", "One `<speak>` document, or one for each locale.", tag=Tag.NO_INPUT_SSML)
ON_NO_INPUT = free_form(
    "ON_NO_INPUT",
    "What to do when the caller stays silent.",
    (
        Key("enabled", "Turns it on.", BOOLEAN),
        Key("mode", "Fixed reminders, or ones that a model writes.", choice("static dynamic")),
        Key("timeout_ms", "The silence before a reminder.", number(1, 60_000, integer=True)),
        Key("relaxed_interval_ms", "The longer wait after a request to hold on.", number(1, 120_000, integer=True)),
        Key("max_retries", "How many reminders to give. Default: 3.", number(0, 20, integer=True)),
        Key(
            "on_exhausted",
            "What follows the last reminder: an action, the hook, or a step.",
            phrase("transition", "hangup transfer custom hook", None, kind=Kind.STEP)._replace(
                also=("COMPLETE", "ESCALATE")
            ),
            tag=Tag.NO_INPUT_EXIT,
        ),
        free_form("exhausted_message", "What is said after the last reminder.", value=TEMPLATE),
        _SSML.but("exhausted_ssml", help="The same, as SSML: one document, or one for each locale."),
        Key("order", "The order of the reminders.", choice("sequence random")),
        Key("play_style", "Whether the reminders start over.", choice("looped once non_looped")),
        free_form(
            "messages",
            "The reminders, each with its `text` or `ssml`.",
            item=free_form("", "A reminder.", (free_form("text", "Its words.", value=TEMPLATE), _SSML)),
        ),
        free_form("generation", "For `dynamic`: the model that writes the reminders."),
        BARGE_IN.but("barge_in"),
        STREAMING.but("streaming"),
    ),
    tag=Tag.NO_INPUT,
)

LISTENING = flagged(
    "LISTENING", "VOICE_LISTENING_CALL_LEVEL_ONLY", "applies to a whole call. Set CONVERSATION.listening.mode."
)
_MISPLACED = (
    LISTENING,
    flagged("ON_NO_INPUT", "VOICE_NO_INPUT_ILLEGAL_PLACEMENT", "belongs in a step's own VOICE block."),
    flagged("sip_headers", "VOICE_SIP_HEADERS_ILLEGAL_PLACEMENT", "is only sent from the VOICE of a COMPLETE entry."),
)
IGNORED_DELIVERY = tuple(
    flagged(
        name, "VOICE_DELIVERY_KEY_IGNORED_PLACEMENT", "has no effect here. Put it on a step or a reply.", remove=True
    )
    for name in ("BARGE_IN", "STREAMING")
)

REPLY_VOICE = Key(
    "VOICE", "How this is spoken on a call.", keys=(*SPEECH, BARGE_IN, STREAMING, *TURN_TAKING, *_MISPLACED)
)
STEP_VOICE = REPLY_VOICE.extended(ON_NO_INPUT)
COMPLETION_VOICE = REPLY_VOICE.extended(
    Key(
        "sip_headers",
        "Headers sent as the call ends.",
        named=Key("", "A SIP header.", TEMPLATE, unknown=None),
        value=PLAIN,
        tag=Tag.SIP_HEADERS,
    )
)
FREE_STANDING_VOICE = REPLY_VOICE.extended(
    BARGE_IN.but(
        flag=Flag(
            "VOICE_BARGE_IN_ILLEGAL_PLACEMENT", "is not allowed here. Put it in a VOICE below a RESPOND.", remove=True
        )
    ),
    STREAMING.but(
        flag=Flag("VOICE_STREAMING_LEGACY_PLACEMENT", "is not read here. Put it in a VOICE below a RESPOND.")
    ),
)
TOOL_VOICE = Key(
    "VOICE",
    "How the reply after this tool is spoken.",
    keys=(BARGE_IN, STREAMING, LISTENING),
    unknown="TOOL_VOICE_UNKNOWN_KEY",
)

FINISH_KEY_ALONE = Key(
    "finishKeyAlone",
    "What the finish key means when it is pressed with no digits.",
    choice("no_input input value", "GATHER_DTMF_FINISH_KEY_ALONE_INVALID"),
    tag=Tag.FINISH_KEY_ALONE,
)
DTMF = Key(
    "DTMF",
    "Collect the value from the keypad.",
    keys=(
        Key("digits", "How many digits, as `min..max`, from 1 to 32.", PLAIN),
        Key(
            "finishOnKey",
            'The key that ends the entry. Default: `"#"`.',
            suggest('"#" "*" none'),
        ),
        Key(
            "interDigitTimeoutMs",
            "The pause that ends the entry. Default: 2000.",
            number(500, 30_000, "invalid-keypad-setting"),
        ),
        FINISH_KEY_ALONE,
    ),
    tag=Tag.KEYPAD,
)
ASR = Key(
    "ASR",
    "Speech recognition settings for this field.",
    keys=(
        Key("provider", "The recognition service.", suggest("deepgram google azure")),
        Key("model", "The provider's model.", PLAIN),
        Key("language", "The language expected.", PLAIN),
        Key("no_input_timeout_ms", "The silence that counts as no answer.", number(1000, 60_000)),
        Key("asr_timeout_ms", "The pause that still joins an answer given in parts.", NUMBER),
        Key("armable", "Lets a reasoning agent apply these settings to a top-level field.", BOOLEAN),
        Key("restore_pii", "Allows terms that come from personal data.", BOOLEAN, hidden=True),
        Key(
            "vocabulary",
            "Words that the recogniser should favour.",
            keys=(
                Key("mode", "How they combine with the wider vocabulary.", choice("replace extend none")),
                free_form("terms", 'A list, a list per language, or one quoted `"{{path}}"`.', tag=Tag.ASR_TERMS),
                Key("restore_pii", "Allows terms that come from personal data.", BOOLEAN),
            ),
            unknown="GATHER_ASR_UNKNOWN_KEY",
        ),
    ),
    unknown="GATHER_ASR_UNKNOWN_KEY",
    tag=Tag.ASR,
)


def _open_keys(names: str, help: str) -> list[Key]:
    return [free_form(name, help) for name in names.split()]


# The values of `on_overlap` that come to `barge_in: disallow`.
KEEPS_TALKING = ("ignore_overlap", "continue", "talk_over")
_ENABLED = Key("enabled", "Turns it on.", BOOLEAN)
_PHRASES = listing("phrases", "The words that count.")
# The vendor calls its own lists of these keys incomplete, so the blocks stay open.
CONVERSATION = free_form(
    "CONVERSATION",
    "How the agent speaks, listens and keeps a dialogue going.",
    (
        free_form(
            "speaking",
            "The style of replies.",
            (
                Key("max_sentences", "The longest reply, in sentences.", COUNT),
                Key("one_thing_at_a_time", "Ask or say one thing per turn.", BOOLEAN),
                Key(
                    "language_policy",
                    "Which language replies are in.",
                    choice("interaction_context agent_default fixed"),
                ),
                Key("fixed_language", "The language for the policy `fixed`.", PLAIN),
                *_open_keys("style tone emotion pace variety", "A word that describes the delivery."),
                *_open_keys("tool_lead_in tool_results readback handoffs", "What is said around this event."),
                *_open_keys("phrases_ref pronunciations_ref", "The name of a list kept in the project."),
            ),
        ),
        free_form(
            "listening",
            "How the caller's speech and silence are handled.",
            (
                Key("mode", "Listen all the time, or only between replies.", choice("background turn_taking")),
                BARGE_IN.but("barge_in", value=choice("allow disallow")),
                ON_NO_INPUT.but("on_no_input"),
                free_form(
                    "on_caller_backchannel",
                    "Short acknowledgements that are not a turn.",
                    (
                        _ENABLED,
                        _PHRASES,
                        Key("max_words", "The longest such remark.", COUNT),
                        flagged(
                            "max_duration_ms",
                            "CONVERSATION_BACKCHANNEL_DURATION_CAP_IGNORED",
                            "has no effect.",
                            remove=True,
                            safe=True,
                        ),
                    ),
                ),
                free_form(
                    "on_hold",
                    "What happens when the caller asks for a moment.",
                    (
                        _ENABLED,
                        _PHRASES,
                        Key("grace_ms", "How long to wait.", NUMBER),
                        Key("max_holds", "How often the caller may ask.", COUNT),
                        Key("suppress_response", "Say nothing in return.", BOOLEAN),
                    ),
                ),
                free_form(
                    "barge_in_continuation",
                    "Joins speech that a pause split in two.",
                    (
                        _ENABLED,
                        Key("window_ms", "The longest pause to bridge.", number(300, 2000)),
                        Key("max_hold_ms", "The longest wait for more.", number(500, 8000)),
                        Key("max_merges", "How many pieces to join.", number(1, 20)),
                        Key("max_chars", "The longest joined text.", number(1, 20_000)),
                    ),
                ),
                DTMF.but("dtmf", help="Keypad defaults for the whole call.", unknown=None),
                free_form("asr", "Recognition defaults for the whole call."),
                TURN_TAKING[0].but("turn_detection"),
                Key(
                    "on_overlap",
                    "What to do when the caller talks over a reply, where `barge_in` is not given.",
                    suggest(f"stop_and_listen listen yield yield_to_user {' '.join(KEEPS_TALKING)}"),
                ),
                *_open_keys(
                    "backchannels on_pause on_unclear_audio on_self_correction use_audio_cues",
                    "How the agent reacts to this in the caller's speech.",
                ),
            ),
            tag=Tag.LISTENING,
        ),
        free_form(
            "interaction",
            "How the dialogue is led.",
            _open_keys(
                "answer_shape detail initiative grounding confirmation uncertainty empathy repair context closure "
                "assumption_handling flow_mode clarification",
                "The agent's policy on this part of a dialogue.",
            ),
        ),
    ),
)
