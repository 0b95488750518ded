import pytest

from abl_lsp.features.navigation import definition
from abl_lsp.features.rename import RefusedError, rename
from support.projects import at_cursor, edited

STEPS = """\
AGENT: Desk
GOAL: "Open lockers"
FLOW:
  unlock:
    REASONING: false
    THEN: confirm
    SECURE_INPUT:
      MODE: [dtmf]
      FIELDS:
        - ~pin:
            PROMPT: { en: "Your pin." }
            VALIDATE: [ CALL check WITH: { n: "{{secure.~pin}}" } ]
        - locker:
            PROMPT: { en: "Your locker." }
            VALIDATE:
              - CALL check WITH: { n: "{{secure.locker}}", pin: "{{secure.~pin}}" }
      CALL open WITH: { pin: "{{ secure.~pin }}", locker: "{{secure.locker}}" }
  confirm:
    REASONING: false
    THEN: COMPLETE
    SECURE_INPUT:
      MODE: [dtmf]
      FIELDS:
        - pin:
            PROMPT: { en: "Another pin." }
      CALL open WITH: { pin: "{{secure.pin}}" }
"""


def at_mark(number, source=STEPS):
    return at_cursor(source.replace("~", "", number).replace("~", "$0", 1).replace("~", ""))


@pytest.mark.parametrize("mark", range(1, 4))
def test_a_secret_is_defined_by_its_own_blocks_field(mark):
    member, line, column, _ = at_mark(mark)
    assert [tuple(place.span) for place in definition(member, line, column)] == [(9, 10, 9, 13)]


@pytest.mark.parametrize("mark", range(4))
def test_a_rename_changes_the_whole_block_and_no_other(mark):
    member, line, column, members = at_mark(mark)
    assert STEPS.replace("~pin", "code") in edited(members, rename(member, line, column, "code")).values()


@pytest.mark.parametrize(
    ("source", "new", "reason"),
    [(STEPS, "locker", "clashes"), (STEPS.replace('locker}}" }\n  confirm', "\n  confirm"), "code", "understood")],
)
def test_a_rename_that_would_clash_or_miss_a_read_is_refused(source, new, reason):
    member, line, column, _ = at_mark(0, source)
    with pytest.raises(RefusedError, match=reason):
        rename(member, line, column, new)


def test_definition_works_on_the_word_secure_too():
    member, line, column, _ = at_cursor(STEPS.replace("{{ secure", "{{ sec$0ure").replace("~", ""))
    assert [tuple(place.span) for place in definition(member, line, column)] == [(9, 10, 9, 13)]
