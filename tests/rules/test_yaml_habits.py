import pytest

from support.rules import fixed, marks, underlined


def field(body):
    return "GATHER:\n  city:\n    required: false\n    " + body.replace("\n", "\n    ") + "\n"


def entity(body):
    return "ENTITIES:\n  size:\n    " + body.replace("\n", "\n    ") + "\n"


@pytest.mark.parametrize(
    ("place", "wrong", "right"),
    [
        (field, "type: date # of arrival", "# of arrival\ntype: date"),
        (field, "options: [\"a\", b, 'c d']", "options: [a, b, c d]"),
        (field, 'validate: enum("a", "b")', "validate: enum(a, b)"),
        (field, "validate: enum(a|b)", "validate: enum(a, b)"),
        (field, 'activation: { when: "user.a > 1" }', 'activation:\n  when: "user.a > 1"'),
        (
            field,
            "sensitive_display: mask\nmask_config: {show_last: 2, char: x}",
            "sensitive_display: mask\nmask_config:\n  show_last: 2\n  char: x",
        ),
        (entity, 'VALUES:\n  - s\n  - "x l"', 'VALUES: [s, "x l"]'),
        (entity, "VALUES: [s,\n  m]", "VALUES: [s, m]"),
        (entity, "VALUES: [s] # small", "# small\nVALUES: [s]"),
        (entity, "SYNONYMS: {s: [tiny]}", "SYNONYMS:\n  s: [tiny]"),
        (entity, 'SYNONYMS:\n  s:\n    - "tiny"', "SYNONYMS:\n  s: [tiny]"),
        (entity, 'SYNONYMS:\n  s: ["tiny"]', "SYNONYMS:\n  s: [tiny]"),
    ],
)
def test_a_misread_value_is_rewritten(place, wrong, right):
    assert len(marks(place(wrong))) == 1
    assert fixed(place(wrong), "misread-value") == place(right)


@pytest.mark.parametrize(
    "source",
    [
        field('options:\n  - "a"\n  - "b"'),
        field('prompt: "Is it # 1?"'),
        field("prompt: |\n  Which? # any"),
        field("infer: false # for now"),
        field("validate: enum(it's, that's)"),
        entity('VALUES: ["s", "m"]'),
        'NLU:\n  entities:\n    - NAME: size\n      SYNONYMS:\n        s: ["tiny"]\n',
        "GATHER: []\n",
    ],
)
def test_the_forms_that_work_are_silent(source):
    assert marks(source) == []


@pytest.mark.parametrize("key", ["infer", "list", "SENSITIVE"])
def test_a_comment_turns_true_into_false(key):
    assert fixed(field(f"{key}: true  # why"), "boolean-read-as-false") == field(f"# why\n{key}: true")


def test_a_comment_keeps_a_steps_field_required():
    source = "FLOW:\n  ask:\n    REASONING: false\n    GATHER:\n      - city: optional # why\n    THEN: COMPLETE\n"
    assert "      # why\n      - city: optional\n" in fixed(source, "misread-value")


def test_a_top_level_item_becomes_a_block():
    source = 'GATHER:\n  - city: optional\n    prompt: "Where?"\n'
    assert fixed(source, "misread-value") == field('prompt: "Where?"')


@pytest.mark.parametrize("names", ["city, zip", "[city, zip]"])
def test_inline_fields_at_the_top_level_are_one_error(names):
    source = f"GATHER: {names}\nCOMPLETE:\n  - WHEN: city IS SET AND zip IS SET\n"
    assert marks(source) == [f"error inline-gather {names}"]
    assert '  city:\n    prompt: "What is the city?"\n  zip:\n' in fixed(source, "inline-gather")


@pytest.mark.parametrize(
    ("source", "subject"),
    [
        ("GATHER:\n  home-town:\n    prompt: x\n", "home-town"),
        (field("depends_on:\n  - zip"), "depends_on"),
        ('NLU:\n  categories:\n    - NAME: hi\n      PATTERNS: ["hi, there"]\n', '"hi, there"'),
        (entity("SYNONYMS:\n  x-large: [huge]"), "x-large"),
    ],
)
def test_what_is_dropped(source, subject):
    assert underlined(source, "misread-value") == [subject]
