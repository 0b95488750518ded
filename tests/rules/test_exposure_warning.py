"""`sensitive-value-exposed`. tests/semantics/test_exposure.py has what counts as a copy and as an exit."""

import random

import pytest

from abl_lsp.index.view import View
from abl_lsp.rules.engine import check
from abl_lsp.semantics import exposure
from abl_lsp.semantics.value_flow import movements
from abl_lsp.text import Text
from support.live import LiveProject
from support.projects import MAIN, build, files_of
from support.rules import findings, marks, text, underlined

CODE = "sensitive-value-exposed"
CARD = "GATHER:\n  card:\n    sensitive: true\n"
CHAIN = text("""
    GATHER:
      card:
        prompt: "Which card?"
        sensitive: true
    HANDOFF:
      - TO: Mid
        WHEN: "It is time to pay"
        PASS: [card]
        SUMMARY: "Wants to pay"
    # file: agents/mid.agent.abl
    AGENT: Mid
    HOOKS:
      before_agent:
        SET: number = card
        RESPOND: "One moment"
    DELEGATE:
      - TO: Billing
        INPUT:
          pan: number
    # file: agents/billing.agent.abl
    AGENT: Billing
    HOOKS:
      before_agent:
        LOG: "Paid with {{pan}}"
""")


def test_it_stands_at_the_exit_with_the_path_in_its_related_locations():
    (found,) = findings(CHAIN, CODE)
    assert (found.place.file.path.endswith("billing.agent.abl"), found.subject) == (True, "pan")
    assert found.message == (
        "'pan' holds the sensitive 'card' of 'Desk', and LOG writes it to the trace. Leave it out, or use MASK."
    )
    assert [(place.chunk.lines[place.row].strip(), message) for place, message in found.related] == [
        ("card:", "'card' is sensitive."),
        ("PASS: [card]", "It becomes 'card' in 'Mid', by PASS."),
        ("SET: number = card", "It becomes 'number' in 'Mid', by SET."),
        ("pan: number", "It becomes 'pan' in 'Billing', by INPUT."),
    ]


def test_in_a_summary_it_is_at_the_unmasked_placeholder():
    route = (
        "HANDOFF:\n  - TO: Billing\n    CONTEXT:\n      summary: |\n        {{MASK(card, 'last4')}}\n        {{card}}\n"
    )
    (found,) = findings(CARD + route, CODE)
    assert found.place.chunk.lines[found.place.row].strip() == "{{card}}"


def test_each_value_in_a_summary_is_underlined():
    route = 'HANDOFF:\n  - TO: Billing\n    SUMMARY: "{{card}} {{pin}}"\n'
    assert underlined(f"{CARD}  pin:\n    sensitive: true\n{route}", CODE) == ["card", "pin"]


def test_two_values_in_one_variable_give_one_finding():
    hook = 'HOOKS:\n  after_turn:\n    SET: both = card + pin\n    LOG: "{{both}}"\n'
    assert underlined(f"{CARD}  pin:\n    sensitive: true\n{hook}", CODE) == ["both"]


def test_user_info_has_the_vendors_code_for_the_value_and_this_one_for_a_copy():
    source = (
        CARD + 'ON_START:\n  SET: copy = card\nESCALATE:\n  routing:\n    user_info:\n      a: "{{card}} {{copy}}"\n'
    )
    assert [mark for mark in marks(source) if "sensitive" in mark.lower()] == [
        "warning ESCALATE_ROUTING_USER_INFO_SENSITIVE_REFERENCE card",
        f"warning {CODE} copy",
    ]


def test_tools_grants_and_uncertain_paths_are_not_warned_of():
    source = """
        MEMORY:
          persistent:
            - user.card
              SENSITIVE: true
        ON_START:
          SET: copy = user.card
          CALL: pay(card: user.card)
        HANDOFF:
          - TO: Billing
            CONTEXT:
              memory_grants:
                - path: user.card
        # file: agents/billing.agent.abl
        AGENT: Billing
        HOOKS:
          before_agent:
            LOG: "{{copy}} {{user.card}}"
    """
    assert marks(source, CODE) == []


def test_an_exit_in_a_library_is_reported_there():
    library = '# file: bank.tools.abl\nTOOLS:\n  pay() -> string\n    on_error:\n      do:\n        - LOG: "{{card}}"\n'
    (found,) = findings(f"{CARD}ON_START:\n  CALL: pay\n{library}", CODE)
    assert found.place.file.path.endswith("bank.tools.abl")


def test_a_long_path_gives_its_two_ends():
    copies = "".join(f"      v{number + 1} = v{number}\n" for number in range(99))
    (found,) = findings(
        f'{CARD}HOOKS:\n  after_turn:\n    SET:\n      v0 = card\n{copies}    LOG: "{{{{v99}}}}"\n', CODE
    )
    assert len(found.related) == 41
    assert found.related[21].message == "After 60 more steps, it becomes 'v80' in 'Desk', by SET."


EDITS = [
    ("sensitive: true", "sensitive: false"),
    ("PASS: [card]", "PASS: []"),
    ("TO: Mid", "TO: Billing"),
    ("AGENT: Mid", "AGENT: Middle"),
    ("number = card", 'number = MASK(card, "last4")'),
    ("pan: number", "pan: other"),
    ("{{pan}}", "{{pan IS SET}}"),
]


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_it_follows_an_edit_anywhere_on_the_path(old, new):
    live, changed = LiveProject(CHAIN), CHAIN.replace(old, new)
    assert marks(changed, CODE) == []
    for source in (changed, CHAIN):
        assert live.change_to(source) == LiveProject(source).shown


def test_any_run_of_edits_gives_what_a_fresh_start_does():
    moves = [
        ("HOOKS:\n", "\nHOOKS:\n"),
        ("    SET:", '    LOG: "{{card}}"\n    SET:'),
        ("Wants to", "Wants {{card}} to"),
    ]
    chance, live = random.Random(11), LiveProject(CHAIN)
    for _ in range(40):
        source = CHAIN
        for old, new in chance.sample(EDITS, chance.randrange(2)) + chance.sample(moves, chance.randrange(3)):
            source = source.replace(old, new)
        files = dict(chance.sample(sorted(files_of(source).items()), chance.choice((2, 3, 3, 3))))
        assert live.change_to(files) == LiveProject(files).shown


@pytest.fixture
def traces(monkeypatch):
    made, trace = [], exposure.Trace
    monkeypatch.setattr(exposure, "Trace", lambda *arguments: made.append(1) or trace(*arguments))
    return made


@pytest.mark.parametrize("words", ["Which card", "It is time", "Wants to", "One moment", "Paid with"])
def test_the_project_is_traced_once_and_not_again_for_an_edit_of_words(traces, words):
    live = LiveProject(CHAIN)
    live.change_to(CHAIN.replace(words, f"{words} now"))
    assert len(traces) == 1


def test_a_change_of_flow_checks_again_only_the_files_whose_findings_change():
    members = build(CHAIN + "# file: agents/other.agent.abl\nAGENT: Other\n")
    desk = members[MAIN]
    for member in desk.project.members.values():
        check(member)
    desk.project.stale.clear()
    desk.document.update(Text(str(desk.document.text).replace("sensitive: true", "sensitive: false")))
    desk.project.changed(desk)
    assert members["agents/billing.agent.abl"] in desk.project.stale
    assert members["agents/other.agent.abl"] not in desk.project.stale


def test_a_project_with_no_sensitive_value_works_out_no_flow():
    desk = build(CHAIN.replace("sensitive: true", "required: true"))[MAIN]
    for member in desk.project.members.values():
        check(member)
    assert movements not in desk.project.tables
    assert View(desk).lookup(movements, "absent") == ()
    assert movements in desk.project.tables


def test_a_crash_in_the_trace_is_returned_by_check(monkeypatch):
    monkeypatch.setattr(exposure, "Trace", None)
    desk = build(CHAIN)[MAIN]
    assert [crash.name for crash in check(desk).crashes] == ["exposure.sensitive_values_stay_private"]
