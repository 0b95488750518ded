"""The formatter, text in and text out. `·` marks a blank at the end of a line, and `→` a tab."""

from textwrap import dedent

import pytest

from abl_lsp.features.formatting import UnformattableError, format_file, style
from abl_lsp.text import File, Text

PATH = "/project/desk.agent.abl"


def spelt(source):
    return dedent(source).removeprefix("\n").rstrip(" ").replace("·", " ").replace("→", "\t")


def outcome(content, selected=None, path=PATH):
    """Also holds each result to the promises that all share."""
    result = format_file(File(path, Text(content)), selected)
    text = str(result.text)
    edits = list(result.edits())
    assert str(Text(content).apply(edit.change for edit in edits)) == text
    assert all(not edit.text.strip() for edit in edits)
    assert selected is not None or not format_file(File(path, Text(text))).is_changed
    return text, [(part.line + 1, part.reason) for part in result.left_alone]


def check(before, after, selected=None):
    assert outcome(spelt(before), selected) == (spelt(after), [])


def stays(source):
    check(source, source)


def test_two_spaces_a_level_and_one_behind_a_colon_or_dash():
    check(
        """
        AGENT:Desk··
        GOAL :   "Help  out"
        HANDOFF:
            -   TO:→Billing
                CONTEXT:
                        pass:  [a,   b]
                        memory_grants:
                        - path: user.name
        """,
        """
        AGENT: Desk
        GOAL: "Help  out"
        HANDOFF:
          - TO: Billing
            CONTEXT:
              pass: [a,   b]
              memory_grants:
                - path: user.name
        """,
    )


def test_one_space_a_level_becomes_two():
    check("EXECUTION:\n voice:\n  provider: azure\n", "EXECUTION:\n  voice:\n    provider: azure\n")


def test_tabs_become_spaces():
    check("MEMORY:\n→session:\n→→- total\n→→→TYPE: number\n", "MEMORY:\n  session:\n    - total\n      TYPE: number\n")


def test_an_items_keys_stand_below_its_first_and_a_keys_own_further_in():
    check(
        """
        FLOW:
          ask:
                GATHER:
                    - city:
                            type: string
                    - zip: required
                        type: string
                DO:
                    - CALL: find
                            AS: found
        """,
        """
        FLOW:
          ask:
            GATHER:
              - city:
                  type: string
              - zip: required
                type: string
            DO:
              - CALL: find
                  AS: found
        """,
    )


def test_steps_at_the_margin_go_below_flow():
    check("FLOW:\ngreet:·\n  REASONING: false\n", "FLOW:\n  greet:\n    REASONING: false\n")


def test_an_inline_profiles_keys_stay_at_the_margin():
    stays('AGENT: Desk\nBEHAVIOR_PROFILE: calm\nPRIORITY: 1\nINSTRUCTIONS: "Slowly"\n')


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\n \nAGENT: A\n\t\n\n\nGOAL: b\n\n\n", "AGENT: A\n\nGOAL: b\n"),
        ("AGENT: A", "AGENT: A\n"),
        ("AGENT: A  ", "AGENT: A\n"),
        ("AGENT: A\n  ", "AGENT: A\n"),
        ("", ""),
        (" \n\n", ""),
        ("AGENT:  A\r\n\r\n\r\nGOAL: b", "AGENT: A\r\n\r\nGOAL: b\r\n"),
        ("AGENT:  A\r\nGOAL:  b\n", "AGENT: A\r\nGOAL: b\n"),
        ("\ufeffAGENT:  A\n", "\ufeffAGENT: A\n"),
        ("\ufeff \nAGENT: A\n", "\ufeff\nAGENT: A\n"),
    ],
)
def test_blank_lines_and_line_endings(before, after):
    assert outcome(before) == (after, [])


def test_a_comment_goes_with_the_line_below_unless_it_closes_a_block():
    check(
        """
           # About the file.·
        EXECUTION:
        # Which one.
              model: big     # for now
              # max_tokens: 5

        HANDOFF:
            # First.
            - TO: Billing
              # RETURN: true
            # Second.
            - TO: Returns
        """,
        """
        # About the file.
        EXECUTION:
          # Which one.
          model: big     # for now
          # max_tokens: 5

        HANDOFF:
          # First.
          - TO: Billing
            # RETURN: true
          # Second.
          - TO: Returns
        """,
    )


def test_block_text_moves_as_one():
    check(
        """
        COMPLETE:
            - WHEN: done
              RESPOND:   |·
                    Steps:··
                       -   one:two


                    # Not a comment
        SYSTEM_PROMPT:
            Be   brief.·
              # Tone
        """,
        """
        COMPLETE:
          - WHEN: done
            RESPOND: |
              Steps:··
                 -   one:two


              # Not a comment
        SYSTEM_PROMPT:
          Be   brief.·
            # Tone
        """,
    )


@pytest.mark.parametrize(
    "source",
    [
        "PERSONA: |+\n  Kind.\n\n\n\nGOAL: b\n",
        "PERSONA: |\n  Kind.\n- Brief.\n",
        "PERSONA: |2\n      Indented on purpose.\n",
        "LIMITATIONS:\n  - Note:  no refunds\n  - 10:30 is the earliest\n",
        "TRANSFER_FLOW_POLICIES:\n  night:\n    hours:\n      - 10:30\n      - urn:desk:night\n",
        'GOAL: "Two··\n  lines"\n',
        "NEW_SECTION:\n  It may be   text:··\n       who:   knows\n",
    ],
)
def test_blanks_that_may_be_text_stay(source):
    stays(source)


def test_keys_that_we_do_not_know_are_formatted_too():
    check(
        "EXECUTION:\n    new_key:\n        a:   1·\n        b:\n        - c\n",
        "EXECUTION:\n  new_key:\n    a: 1\n    b:\n      - c\n",
    )


def test_brackets_over_several_lines_are_indented_by_level():
    check(
        """
        ON_START:
            SET: basket = {
                    items: [
                            1,··
                    ]
            }
        """,
        """
        ON_START:
          SET: basket = {
            items: [
              1,
            ]
          }
        """,
    )


def test_route_tests_are_formatted():
    before = "TEST:  it holds\nROUTE: A -> B\nGIVEN:\n      a = 1\n\n\nTEST: another\n"
    assert outcome(before, path="/project/a.abltest") == (
        "TEST: it holds\nROUTE: A -> B\nGIVEN:\n  a = 1\n\nTEST: another\n",
        [],
    )


@pytest.mark.parametrize(
    ("part", "line", "reason"),
    [
        ("FLOW:\n  greet:·\n     REASONING: false\n", 3, "W217"),
        ("FLOW:\n    greet:\n        REASONING: false\n    part:\n        REASONING: false\n", 3, "W217"),
        ("LIMITATIONS:\n\u00a0\u00a0\u00a0\u00a0- No refunds\n", 2, "non-breaking-space"),
        ('DESCRIPTION: "Two\n      lines"\n', 2, "how it is read"),
        pytest.param("".join(f"{' ' * 3 * n}K{n}:\n" for n in range(70)), 2, "cannot be read", id="too deep"),
        ("EXECUTION:\n    half typ\n", 2, "cannot be read"),
        ("PERSONA: |\n  Kind.\n HANDOFF:\n  - TO: Billing\n", 2, "wrongly indented"),
        ("ON_START:\n  SET:\n    a = 1\n     b = 2\n", 2, "wrongly indented"),
        ("HANDOFF:\n  - TO:  Billing\n    PASS: [a]\n     RETURN: true\n", 3, "wrongly indented"),
    ],
)
def test_a_part_whose_blanks_are_in_doubt_is_left_alone_and_named(part, line, reason):
    text, left = outcome(spelt(f"AGENT:   Desk\n{part}GOAL:   b\n"))
    assert text == spelt(f"AGENT: Desk\n{part}GOAL: b\n")
    assert left[0][0] == line
    assert reason in left[0][1]


def test_the_neighbours_of_a_route_that_is_left_alone_stay_level_with_it():
    routes = "HANDOFF:\n    - TO: Billing\n    - TO: Returns\n      half typ\n"
    reason = "a line in it cannot be read (the entries level with it stay too)"
    assert outcome(f"GOAL:   b\n{routes}") == (f"GOAL: b\n{routes}", [(4, reason)])


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: line.replace("  history", "history"),
        lambda line: line.replace("a  b", "a b"),
        lambda line: line.replace("  # why", ""),
    ],
    ids=["tree", "value", "comment"],
)
def test_a_fault_in_the_style_costs_its_part_and_no_text(monkeypatch, damage):
    run = style._Styler.run

    def faulty(styler):
        styled = run(styler)
        styled.lines = {row: damage(line) for row, line in styled.lines.items()}
        return styled

    monkeypatch.setattr(style._Styler, "run", faulty)
    route = '  - TO:  Billing  # why\n    WHEN: "a  b"\n    CONTEXT:\n      history: none\n'
    assert outcome(f"HANDOFF:\n{route}  - TO:  Returns\n") == (
        f"HANDOFF:\n{route}  - TO: Returns\n",
        [(2, "formatting would change how it is read")],
    )


ROUTES = (
    "GOAL:  b\nHANDOFF:\n  - TO:  Billing\n    CONTEXT:\n        history: none\n        pass: [a]\n  - TO:  Returns\n"
)


def test_a_range_changes_only_its_lines():
    check(ROUTES, ROUTES.replace("TO:  Billing", "TO: Billing"), range(2, 3))


def test_a_range_takes_along_the_lines_that_must_move_with_it():
    check(ROUTES, ROUTES.replace("TO:  Billing", "TO: Billing").replace("        ", "      "), range(4, 5))
    check("GOAL:  b\nHANDOFF:\n- TO: A\n- TO: B\n", "GOAL:  b\nHANDOFF:\n  - TO: A\n  - TO: B\n", range(2, 3))


def test_edits_cover_only_the_blanks_that_differ():
    edits = format_file(File(PATH, Text("EXECUTION:\n    model:  big \n"))).edits()
    assert [(*edit.span, edit.text) for edit in edits] == [(1, 2, 1, 4, ""), (1, 11, 1, 12, ""), (1, 15, 1, 16, "")]


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("/a.agent.yaml", "agent:   A\n", "YAML"),
        ("-", "# An agent.\nagent:   A\n", "YAML"),
        (PATH, "<<<<<<< a\nGOAL:  b\n=======\n>>>>>>> b\n", "merge conflict"),
    ],
)
def test_some_files_are_not_formatted(path, content, reason):
    with pytest.raises(UnformattableError, match=reason):
        format_file(File(path, Text(content)))
