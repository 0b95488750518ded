"""How replies are spoken and how the caller is listened to."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.moves import key_removal
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, quote
from abl_lsp.schema.keys import fold
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.voice import KEEPS_TALKING
from abl_lsp.semantics.options import choice, is_on
from abl_lsp.syntax.tree import Node

_spoken = partial(framed, 'ON_START:\n  RESPOND: "Hello."\n    VOICE:\n      PLAIN_TEXT: "Hello there."\n      ...')
_agent_wide = partial(framed, "EXECUTION:\n  voice:\n    speed: 0.9\n    ...")
_listening = partial(framed, "CONVERSATION:\n  listening:\n    ...")
_in_a_profile = partial(
    framed,
    """
    # file: behavior_profiles/slow.behavior_profile.abl
    BEHAVIOR_PROFILE: slow
    PRIORITY: 10
    WHEN: channel.name == "voice"
    VOICE:
      speed: 0.8
      ...
    """,
)

INVALID_BARGE_IN = Code(
    "VOICE_INVALID_BARGE_IN",
    ERROR,
    "BARGE_IN is neither `allow` nor `disallow`.",
    "It takes one of those two words, in lower case, and no boolean.",
    _spoken("- BARGE_IN: false\n+ BARGE_IN: disallow"),
)
INVALID_STREAMING = Code(
    "VOICE_INVALID_STREAMING",
    WARNING,
    "STREAMING is not a boolean.",
    "Write `true` or `false`.",
    _spoken("- STREAMING: off\n+ STREAMING: false"),
)
INVALID_TURN_DETECTION = Code(
    "VOICE_INVALID_TURN_DETECTION",
    ERROR,
    "A setting of turn detection is invalid.",
    "`enabled` is a boolean. `eou_threshold` runs from 0.3 to 0.9, in steps of 0.1.",
    _agent_wide("  turn_detection:\n    enabled: true\n-   eou_threshold: 0.75\n+   eou_threshold: 0.7"),
)
TWO_WAYS_TO_END_A_TURN = Code(
    "VOICE_TURN_DETECTION_WITH_END_OF_SPEECH",
    WARNING,
    "An end-of-speech hint stands beside turn detection.",
    "With turn detection on, a model judges when the caller has finished, and the hints go unused.",
    _agent_wide("  turn_detection:\n    enabled: true\n- end_of_speech_timeout_ms: 900"),
)
MISPLACED_BARGE_IN = Code(
    "VOICE_BARGE_IN_ILLEGAL_PLACEMENT",
    ERROR,
    "BARGE_IN stands in a VOICE block that belongs to no reply.",
    "Put it on a step or in the VOICE below a RESPOND. For a whole call, set `barge_in` in CONVERSATION's `listening`.",
    _in_a_profile("- BARGE_IN: disallow"),
)
MISPLACED_STREAMING = Code(
    "VOICE_STREAMING_LEGACY_PLACEMENT",
    WARNING,
    "STREAMING stands in a VOICE block that belongs to no reply.",
    "It is no longer read there. Put it on a step or in the VOICE below a RESPOND.",
    _in_a_profile("- STREAMING: false"),
)
IGNORED_DELIVERY_KEY = Code(
    "VOICE_DELIVERY_KEY_IGNORED_PLACEMENT",
    WARNING,
    "BARGE_IN or STREAMING stands in EXECUTION or MESSAGES.",
    "It governs no reply there. Put it on a step or in the VOICE below a RESPOND.",
    _agent_wide("- STREAMING: false"),
)
MISPLACED_LISTENING = Code(
    "VOICE_LISTENING_CALL_LEVEL_ONLY",
    ERROR,
    "LISTENING stands in a VOICE block.",
    "The way of listening cannot change during a call. Set `mode` in CONVERSATION's `listening`.",
    _spoken("- LISTENING: background"),
)
MISPLACED_NO_INPUT = Code(
    "VOICE_NO_INPUT_ILLEGAL_PLACEMENT",
    ERROR,
    "ON_NO_INPUT stands in a VOICE block that is not a step's own.",
    "Put it in the VOICE directly on a step, or set `on_no_input` in CONVERSATION's `listening`.",
    _spoken("- ON_NO_INPUT:\n-   timeout_ms: 8000"),
)
UNKNOWN_TOOL_VOICE_KEY = Code(
    "TOOL_VOICE_UNKNOWN_KEY",
    WARNING,
    "A tool's VOICE has a key other than BARGE_IN and STREAMING.",
    "A tool decides how the reply after it is delivered, not how it sounds.",
    framed("TOOLS:\n  read_terms() -> object\n    VOICE:\n      BARGE_IN: disallow\n      ...", "- speed: 0.8"),
)
IGNORED_DURATION_CAP = Code(
    "CONVERSATION_BACKCHANNEL_DURATION_CAP_IGNORED",
    WARNING,
    "`max_duration_ms` is retired.",
    "An acknowledgement is told from a turn by its words, not by its length in time.",
    _listening("  on_caller_backchannel:\n    max_words: 2\n-   max_duration_ms: 700"),
)
BACKGROUND_WITHOUT_BARGE_IN = Code(
    "CONVERSATION_BACKGROUND_DISALLOW_DEFAULT",
    WARNING,
    "The agent listens while it speaks, and lets nobody interrupt.",
    "`mode: background` is there so that callers can interrupt. Allow that, or use `mode: turn_taking`.",
    _listening("  mode: background\n- barge_in: disallow\n+ barge_in: allow"),
)
BACKGROUND_SETTING_UNUSED = Code(
    "CONVERSATION_BACKGROUND_ONLY_WITH_TURN_TAKING",
    WARNING,
    "A setting for background listening stands beside `mode: turn_taking`.",
    "In that mode nothing is heard while the agent speaks, so the setting has nothing to act on.",
    _listening("  mode: turn_taking\n- barge_in_continuation:\n-   window_ms: 800"),
)


@entry_rule(Tag.TURN_DETECTION)
def one_way_to_end_a_turn(detection: Node) -> Iterator[Finding]:
    if detection.parent is None or not is_on(detection, "enabled"):
        return
    for hint in detection.parent.children:
        if fold(hint.key) in ("endofspeechturntype", "endofspeechtimeoutms"):
            message = f"{quote(hint.key)} goes unused while turn detection is on."
            yield TWO_WAYS_TO_END_A_TURN.at(hint.key_place, message, partial(key_removal, hint))


@entry_rule(Tag.LISTENING)
def settings_suit_the_mode(listening: Node) -> Iterator[Finding]:
    mode, overlap = choice(listening.child("mode")), listening.child("barge_in") or listening.child("on_overlap")
    if mode == "background" and overlap and overlap.value in ("disallow", *KEEPS_TALKING):
        message = "Background listening is of little use if nobody may interrupt. Allow it, or use turn_taking."
        fixes = change_to(overlap.value_place, "allow" if overlap.name == "barge_in" else "stop_and_listen")
        yield BACKGROUND_WITHOUT_BARGE_IN.at(overlap.value_place, message, fixes)
    if mode == "turn_taking":
        for node in listening.all("on_caller_backchannel", "barge_in_continuation"):
            message = f"{quote(node.key)} works only with `mode: background`."
            yield BACKGROUND_SETTING_UNUSED.at(node.key_place, message, partial(key_removal, node))
