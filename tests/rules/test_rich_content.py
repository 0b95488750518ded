import pytest

from support.rules import fixed, marks, text


@pytest.mark.parametrize(
    "source",
    [
        'ACTIONS:\n  - ROW:\n      - SUBMIT\n  submitLabel: "Send"\n  submitId: send\n',
        'RICH_CONTENT:\n  FEEDBACK:\n    FEEDBACK_TEMPLATE: visit\n    prompt: "Well?"\n    expires_after: 60\n',
        'TEMPLATES:\n  hello: "Hello."\nON_START:\n  RESPOND: TEMPLATE(hello)\n',
    ],
)
def test_valid_content(source):
    assert marks(source) == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            'ACTIONS:\n  - SUBMIT\n  - ROW:\n      - SUBMIT\n  SUBMIT_LABEL: "a"\n  SUBMIT_ID: a\n',
            "warning W411 SUBMIT",
        ),
        ('ACTIONS:\n  - SUBMIT\n  SUBMIT_LABEL: "a"\n  SUBMIT_IDD: a\n', "warning unknown-key SUBMIT_IDD"),
        ("RICH_CONTENT:\n  FEEDBACK:\n    FEEDBACK_TEMPLTE: visit\n", "warning unknown-key FEEDBACK_TEMPLTE"),
        (
            'RICH_CONTENT:\n  FEEDBACK:\n    FEEDBACK_TEMPLATE: a\n    voice_prompts:\n      error: "{{input}}"\n',
            "warning W494 {{input}}",
        ),
        ("ON_START:\n  RESPOND: TEMPLATE(hello)\n", "warning unknown-template hello"),
    ],
)
def test_one_mistake_gives_one_finding(source, expected):
    assert marks(source) == [expected]


def test_a_markers_value_becomes_the_label():
    assert fixed('ACTIONS:\n  - SUBMIT: "Send"\n', "W414") == text("""
        ACTIONS:
          - SUBMIT:
          SUBMIT_LABEL: "Send"
          SUBMIT_ID: submit
    """)


def test_an_empty_text_goes_with_its_item():
    assert fixed('ACTIONS:\n  - TEXT: ""\n  - TEXT: "Hello"\n', "W413") == 'ACTIONS:\n  - TEXT: "Hello"\n'
