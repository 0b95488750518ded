import pytest

from support.rules import findings, fixed, marks

VALID = """\
FLOW:
  pay:
    REASONING: false
    THEN: COMPLETE
    SECURE_INPUT:
      MODE: [dtmf]
      FIELDS:
        - card:
            PROMPT: { en: "Your card number." }
            VALIDATE: [ luhn, CALL check WITH: { n: "{{secure.card}}" } ]
            PROGRESS_PROMPT: "Checking."
        - zip:
            PROMPT: "{{locale.ZIP}}"
            COLLECT: { digits: 5..9 }
            NOT_SECRET: postal_code
            SAVE_AS: postcode
      PROGRESS_PROMPT:
        TEXT: "Paying."
        AFTER: 60000ms
      CALL charge WITH: { card: { number: "{{ secure.card }}" }, note: "For {{postcode}}" }
        AS: receipt
        RESULT_FIELDS: [id, payer.name]
        SUCCESS_WHEN: { state: [paid, held] }
"""


def test_a_valid_block():
    assert marks(VALID) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[dtmf]", "[]", "SECURE_INPUT_INVALID_MODE MODE"),
        ('{ en: "Your card number." }', "{}", "SECURE_INPUT_MISSING_PROMPT PROMPT"),
        ('"{{ secure.card }}"', '"No: {{secure.card}}"', "SECURE_EMBEDDED_PLACEHOLDER secure.card"),
        ('n: "{{secure.card}}"', 'n: "{{secure.cart}}"', "SECURE_UNKNOWN_FIELD cart"),
        ('"Checking."', '"Checking {{secure.card}}"', "SECURE_INPUT_PROMPT_SECURE_REFERENCE secure.card"),
        ('"Paying."', '"{{secure.card}}"', "SECURE_INPUT_PROMPT_SECURE_REFERENCE secure.card"),
        ('        TEXT: "Paying."\n', "", "SECURE_INPUT_INVALID_PROGRESS_PROMPT PROGRESS_PROMPT"),
        ("60000ms", "61s", "SECURE_INPUT_INVALID_PROGRESS_PROMPT 61s"),
        ("AS: receipt", "AS: a.b", "SECURE_INPUT_INVALID_RESULT_CONTRACT a.b"),
        ("        AS: receipt\n", "", "SECURE_INPUT_INVALID_RESULT_CONTRACT RESULT_FIELDS"),
        ("payer.name", "id", "SECURE_INPUT_INVALID_RESULT_CONTRACT id"),
        ("payer.name", "failure", "SECURE_INPUT_INVALID_RESULT_CONTRACT failure"),
        ("payer.name", "a.b.c.d.e.f", "SECURE_INPUT_INVALID_RESULT_CONTRACT a.b.c.d.e.f"),
        ("[paid, held]", "[]", "SECURE_INPUT_INVALID_RESULT_CONTRACT state"),
        ("SAVE_AS: postcode", "SAVE_AS: receipt", "SECURE_INPUT_INVALID_SAVE_AS receipt"),
        ("            NOT_SECRET: postal_code\n", "", "SECURE_INPUT_INVALID_NOT_SECRET SAVE_AS"),
        ('n: "{{secure.card}}"', 'n: "{{secure.zip}}"', "SECURE_INPUT_INVALID_NOT_SECRET secure.zip"),
        ('"For {{postcode}}"', '"{{secure.zip}}"', "SECURE_INPUT_INVALID_NOT_SECRET secure.zip"),
    ],
)
def test_one_mistake_gives_one_error(old, new, expected):
    assert marks(VALID.replace(old, new)) == [f"error {expected}"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("postal_code", "true"),
        ("5..9", "3..4"),
        ("- zip:", "- cvv:"),
        ("COLLECT: { digits: 5..9 }", 'VALIDATE: [ CALL check WITH: { n: "{{secure.zip}}" } ]'),
    ],
)
def test_any_field_may_be_readable(old, new):
    assert marks(VALID.replace(old, new)) == []


def test_beside_a_readable_field_a_secret_is_delivered():
    source = VALID.replace('card: { number: "{{ secure.card }}" }, ', "")
    assert marks(source) == ['error SECURE_INPUT_INVALID_NOT_SECRET { note: "For {{postcode}}" }']


def test_a_prompt_names_a_template():
    source = VALID.replace('{ en: "Your card number." }', "{ template: ask_crad }")
    assert marks(source + 'TEMPLATES:\n  ask_card: "Your card?"') == ["warning unknown-template ask_crad"]


def test_a_half_typed_line_draws_no_flood():
    lines = VALID.split("\n")
    for row in range(5, len(lines)):
        for column in range(len(lines[row]) - len(lines[row].lstrip()) + 1, len(lines[row])):
            source = "\n".join([*lines[:row], lines[row][:column], *lines[row + 1 :]])
            assert len(findings(source)) <= 3, (lines[row][:column], marks(source))


@pytest.mark.parametrize(
    ("one_line", "spread"),
    [(" [id, payer.name]", "\n          - id\n          - payer.name"), (" { state: 1 }", "\n          state: 1")],
)
def test_a_spread_setting_is_joined(one_line, spread):
    source = VALID.replace("[paid, held]", "1")
    assert fixed(source.replace(one_line, spread), "W211") == source


@pytest.mark.parametrize("typed", ["-", "- ", "- ca", "- card"])
def test_a_field_whose_name_is_being_typed_leaves_its_reads_alone(typed):
    assert marks(VALID.replace("- card:", typed), "SECURE_UNKNOWN_FIELD") == []
