"""Voice settings, speech recognition and the keypad."""

from textwrap import indent

import pytest

from support.rules import findings, fixed, marks

ASR = "ASR:\n  language: en\n"


def field(lines, others=""):
    return (
        'FLOW:\n  ask:\n    REASONING: false\n    GATHER:\n      - town: required\n        prompt: "Where?"\n'
        f"{indent(lines, ' ' * 8)}\n{indent(others, ' ' * 6)}    THEN: COMPLETE\n"
    )


def terms(value):
    return field(f"ASR:\n  vocabulary:\n    terms: {value}")


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ("[Oslo, Old Town]", ""),
        ('"{{towns.near[0].names}}"', ""),
        ('\n      en: "{{towns}}"\n      default: [Oslo]', ""),
        ('"{{user.towns}}"\n    restore_pii: true', ""),
        ('"near {{towns}}"', "INVALID"),
        ('"{{towns | upper}}"', "INVALID"),
        ('"{{a.b.c.d.e.f.g.h.i}}"', "INVALID"),
        ('\n      en: ["{{towns}}"]', "INVALID"),
        ('"{{session.towns}}"', "FORBIDDEN"),
        ('"{{_metadata.towns}}"', "FORBIDDEN"),
        ('"{{towns.constructor}}"', "FORBIDDEN"),
    ],
)
def test_bound_terms(value, code):
    found = [finding.code.name for finding in findings(terms(value)) if finding.code.name.startswith("GATHER_ASR")]
    assert found == [f"GATHER_ASR_TERMS_BINDING_{code}"] * bool(code)


def test_a_binding_gets_its_quotes():
    assert fixed(terms("{{towns}}"), "GATHER_ASR_TERMS_BINDING_INVALID") == terms('"{{towns}}"')


@pytest.mark.parametrize(("other", "count"), [("- day", 1), ("- day: optional", 0), ("- day:\n    required: false", 0)])
def test_only_required_fields_share_a_step(other, count):
    assert len(findings(field(ASR, other + "\n"), "GATHER_ASR_SHARED_STEP")) == count


@pytest.mark.parametrize("rest", ["      armable: true\n", "      asr_timeout_ms: 900\n", field("type: string")])
def test_top_level_recognition_that_is_applied(rest):
    assert marks(f"GATHER:\n  town:\n{indent(ASR, '    ')}{rest}", "GATHER_ASR_REASONING_UNSUPPORTED") == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('{ digits: 1..32, finishOnKey: "#", finishKeyAlone: value }', []),
        ("{ finishOnKey: none, finishKeyAlone: no_input }", []),
        ("{}", ["error invalid-keypad-setting DTMF"]),
        ("{ digits: 0..4 }", ["error invalid-keypad-setting 0..4"]),
        ("{ digits: many }", ["error invalid-keypad-setting many"]),
        ("\n  finishOnKey: #", ["error GATHER_DTMF_FINISH_KEY_INVALID finishOnKey"]),
    ],
)
def test_keypad_settings(settings, expected):
    assert marks(field(f"DTMF: {settings}")) == expected


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        ("barge_in: disallow", 0),
        ("mode: background\non_overlap: disallow", 1),
        ("mode: background\nbarge_in: allow\non_overlap: disallow", 0),
    ],
)
def test_background_listening_wants_interruptions(lines, count):
    assert len(findings(f"CONVERSATION:\n  listening:\n{indent(lines, '    ')}\n")) == count


@pytest.mark.parametrize(("enabled", "count"), [("true", 1), ("false", 0)])
def test_hints_are_used_while_turn_detection_is_off(enabled, count):
    lines = f"VOICE:\n  TURN_DETECTION: {{ enabled: {enabled} }}\n  END_OF_SPEECH_TIMEOUT_MS: 900"
    assert len(findings(field(lines), "VOICE_TURN_DETECTION_WITH_END_OF_SPEECH")) == count
