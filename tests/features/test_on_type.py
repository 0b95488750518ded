import re

import pytest

from abl_lsp.document.document import Document
from abl_lsp.features.on_type import indent_as_typed
from abl_lsp.text import Text
from support.projects import EXAMPLES
from support.rules import text
from support.typist import typed

GRANT = text("""
    HANDOFF:
      - TO: Billing
        CONTEXT:
          memory_grants:
            - path: region
              access: read
""")
STEP = "FLOW:\n  ask:\n    REASONING: false\n"
FIELD = 'GATHER:\n  name:\n    prompt: "Name?"\n'


def without_indentation(source):
    return re.sub(r"(?m)^ +", "", source).removesuffix("\n")


@pytest.mark.parametrize("triggers", ["-:\n", "\n"], ids=["each key is answered", "only Enter is"])
@pytest.mark.parametrize("name", ["front-desk", "shop-owner", "accounts"])
def test_an_example_is_typed_without_indenting(name, triggers):
    source = (EXAMPLES / "bike-shop" / "agents" / f"{name}.agent.abl").read_text()
    assert typed(without_indentation(source) + "\n", triggers=triggers).rstrip() == source.rstrip()


@pytest.mark.parametrize(
    "source",
    [
        GRANT + "        -",
        GRANT + "  - TO:",
        GRANT + "      history:",
        GRANT + "    RETURN:",
        GRANT + "COMPLETE:",
        "MEMORY:\n  session:\n    - region\n      TYPE: string\n    - seat\n  persistent:",
        'INTENTS:\n  refund: "Money back"\nMEMORY:',
        FIELD + "  email:",
        FIELD + "    promt:",
        FIELD + "    prompt:",
        STEP + "  gather_details:",
        STEP + "    HANDOFF: Billing\n    LOG:",
        STEP + "    THEN: COMPLETE\nHANDOFF:\n  -",
        STEP + "    CALL: find\n      WITH:\n        type: 1\n      AS:",
        STEP + "    ON_INPUT:\n      - IF: true\n        THEN: ask\n      - ELSE:\n        THEN: ask\n    THEN:",
        STEP + "    ACTIONS:\n      - id: yes\n        type: button\n      -",
        "HANDOFF:\n  - TO: B\n    CONTEXT:\n      set:\n        summary: 1\n      memory_grants:\n        -",
        "TOOLS:\n  find(a: string) -> object\n    novelty: 1\n  book(a: string) -> object\n    description:",
    ],
)
def test_a_line_goes_where_it_can_stand(source):
    assert typed(without_indentation(source), "AGENT: Desk\n") == "AGENT: Desk\n" + source


@pytest.mark.parametrize(
    ("start", "keys"),
    [
        ("PERSONA: |\n  Be kind.\n  ", "HANDOFF:"),
        (GRANT + "      summary: |\n        ", "-"),
        (GRANT + "      summary: |\n        Text\n\n          ", "RETURN:"),
        ("GOAL: Help with\n  ", "TOOLS:"),
        (STEP + "    RESPOND: Your options\n      ", "- one"),
        (STEP + "    RESPOND:\n      ", "note:"),
        (STEP + "    CHECK: total\n      ", "- 1 > 0"),
        (STEP + "    STEP_CONSTRAINTS:\n      ", "- GOAL:"),
        (GRANT + "      pass: [\n          ", "-"),
        (GRANT + "          ", "# RETURN:"),
        (GRANT + "            RETURN: a", "-b:"),
        (STEP + "    SECURE_INPUT:\n      ", "CALL pay WITH:"),
        ("HANDOFF:\n", "- TO:"),
        ("HANDOFF:\n    ", "- TO:"),
        ("FLOW:\nask:\n  REASONING: false\n", "next:"),
        ("BEHAVIOR_PROFILE: terse\n", "PRIORITY:"),
    ],
)
def test_prose_and_valid_lines_stay(start, keys):
    assert typed(keys, f"AGENT: Desk\n{start}") == f"AGENT: Desk\n{start}{keys}"


def test_a_line_takes_the_indentation_of_its_siblings():
    start = "AGENT: Desk\nHANDOFF:\n\t- TO: Billing\n\t  CONTEXT:\n\t\t\thistory: none\n"
    assert typed("RETURN:", start + "\t\t\t") == start + "\t  RETURN:"


def test_a_step_at_the_margin_keeps_its_keys():
    document = Document("desk.agent.abl", Text("FLOW:\n  entry_point: ask\nask:\n  \n  REASONING: false\n"))
    assert indent_as_typed(document, 2, 4, ":", "  ") == indent_as_typed(document, 3, 2, "\n", "  ") == []


def test_yaml_is_left_alone():
    assert typed("goal:", "agent: Desk\n  ", "desk.agent.yaml") == "agent: Desk\n  goal:"


def test_no_position_of_a_half_typed_file_breaks_a_request():
    document = Document("desk.agent.abl", Text("\ufeff  - :\n" + GRANT + '\t- {a: [\n: |\n  -\n "x":\n\n'))
    for line, content in enumerate(document.text.lines):
        for column in range(len(content) + 1):
            for key in "-:\nx":
                edits = indent_as_typed(document, line, column, key, "  ")
                assert str(document.text.apply(edit.change for edit in edits)).split() == str(document.text).split()
