"""`access --against`: which edits are wider, narrower, worth a review, or nothing."""

import json
import shutil

import pytest

from abl_lsp.semantics import exposure
from support.projects import EXAMPLES

DESK = """\
AGENT: Desk
GOAL: "Help"
MEMORY:
  persistent:
    - PATH: trip.seat
      SCOPE: execution_tree
    - PATH: trip.meal
      SCOPE: execution_tree
GATHER:
  card:
    sensitive: true
  city:
    required: false
  month:
    required: false
HANDOFF:
  - TO: Billing
    WHEN: city == "Oslo" AND month IS SET
    CONTEXT:
      pass: [city]
      summary: "A bill for {{city}}."
      history: last_4
      memory_grants:
        - path: trip.seat
    RETURN: true
    ON_RETURN:
      MAP:
        total: owed
  - TO: Partner
    WHEN: "a partner is needed"
    ENDPOINT: "https://partner.example/a2a"
    CONTEXT:
      history: none
"""
BILLING = 'AGENT: Billing\nGOAL: "Settle bills"\n'
ROUTE = DESK[DESK.index("  - TO: Billing") : DESK.index("  - TO: Partner")]
GRANT = "        - path: trip.seat\n"
LOG = 'ON_START:\n  RESPOND: "Your card is {{card}}"\nHANDOFF:'


def report(shell, old, new, path="new"):
    for folder, files in {"old": old, "new": new}.items():
        files = {"desk.abl": files, "billing.abl": BILLING} if isinstance(files, str) else files
        shell.write({f"{folder}/{name}": text for name, text in files.items()})
    result = shell.run("access", "--against", "old", path, "--format", "json")
    assert result.status in (0, 1), result.err
    found = json.loads(result.out)
    assert result.status == (found["verdict"] == "wider")
    return found


def changes(shell, old, new, path="new"):
    return [f"{change['verdict']} {change['kind']}" for change in report(shell, old, new, path)["changes"]]


def edited(*pairs):
    text = DESK
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (GRANT, GRANT + "        - path: trip.meal\n", "grant"),
        (GRANT, GRANT + "          access: readwrite\n", "grant"),
        (GRANT, "        - path: trip\n", "grant"),
        ("[city]", "[city, month]", "passed"),
        ("      summary:", "      set:\n        when: month\n      summary:", "passed"),
        ("{{city}}", "{{city}} in {{month}}", "summary"),
        ("      history: last_4\n", "", "history"),
        ("last_4", "last_10", "history"),
        ("history: none", "history: summary_only", "history"),
        ("total: owed", "total: owed\n        tax: tax", "returned"),
        ("total: owed", "total: owed\n      SET:\n        tax: result.tax", "returned"),
        ("https:", "http:", "endpoint"),
        ("    RETURN: true", '    RETURN: true\n    ENDPOINT: "https://b.example"', "endpoint"),
        ("HANDOFF:", LOG, "exit"),
        (ROUTE, ROUTE + ROUTE.replace("Oslo", "Rome"), "route"),
    ],
)
@pytest.mark.parametrize("verdict", ["wider", "narrower"])
def test_an_edit_widens_and_its_reverse_narrows(shell, old, new, kind, verdict):
    states = (DESK, edited(old, new)) if verdict == "wider" else (edited(old, new), DESK)
    assert changes(shell, *states) == [f"{verdict} {kind}"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"Oslo"', '"oslo"', ["review condition"]),
        ("a partner is", "no partner is", ["review condition"]),
        ("    RETURN: true", "    RETURN: true\n    ENABLED_WHEN: month IS SET", ["review condition"]),
        ("sensitive: true", "sensitive: false", ["review mark"]),
        ("  city:\n", "  city:\n    sensitive: true\n", ["review exit", "narrower mark"]),
        ("partner.example", "other.example", ["wider endpoint"]),
        ("/a2a", "/v2", ["review endpoint"]),
        ("last_4", "auto", ["review history"]),
        ("pass: [city]", "set:\n        town: city", ["review passed"]),
        ("pass: [city]", "set:\n        city: month", ["wider passed"]),
        ("{{city}}", "{{UPPER(city)}}", ["review summary"]),
        ("trip.seat\n      SCOPE: execution_tree", "trip.seat\n      SCOPE: project", ["review grant"]),
        ("[city]", "[city, card]", ["wider exit", "wider passed"]),
        ("    RETURN: true", "    RETURN: false", ["review route", "narrower returned"]),
        ("TO: Billing", "TO: Payroll", ["wider route", "narrower route"]),
        ("HANDOFF:", "SPARKLE:\n  - TO: Payroll\nHANDOFF:", ["review incomplete"]),
        ("HANDOFF:", "ON_START:\n  HANDOFF: Payroll\nHANDOFF:", ["wider route"]),
    ],
)
def test_other_edits(shell, old, new, expected):
    assert sorted(changes(shell, DESK, edited(old, new))) == sorted(expected)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n  ", "\n      "),
        ("HANDOFF:", "# Routes\n\nHANDOFF:"),
        ('city == "Oslo" AND month IS SET', "(city=='Oslo')  &&  month IS SET"),
        ("a partner is", "a  partner is"),
        ("path: trip.seat", "path: execution_tree.trip.seat"),
        ("PATH: trip.seat\n      SCOPE: execution_tree", "PATH: execution_tree.trip.seat"),
        (GRANT, GRANT + "          access: read\n"),
        ("pass: [city]", 'pass:\n        - "city"'),
        ("pass: [city]", "set:\n        city: city"),
        ("last_4", "\n        mode: last_n\n        count: 4"),
        ("A bill for {{city}}.", "{{ city }} has a bill."),
        ("partner.example/a2a", "PARTNER.example/a2a/"),
        ("    ENDPOINT:", "    REMOTE:\n      endpoint:"),
        ('"Help"', '"Be of help"'),
    ],
)
def test_another_spelling_is_no_change(shell, old, new):
    assert report(shell, DESK, edited(old, new)) == {"verdict": "same", "against": "old", "changes": []}


def test_the_default_history_written_out_is_no_change(shell):
    assert changes(shell, edited("      history: last_4\n", ""), edited("last_4", "full")) == []


def test_routes_of_one_pair_are_followed_through_a_new_order(shell):
    other = ROUTE.replace("Oslo", "Rome").replace(GRANT, GRANT + "          access: readwrite\n")
    old = edited(ROUTE, ROUTE + other)
    assert changes(shell, old, edited(ROUTE, other + ROUTE)) == []
    assert changes(shell, old, edited(ROUTE, other.replace("Rome", "Bern") + ROUTE)) == ["review condition"]
    swapped = ROUTE.replace("Oslo", "Rome") + other.replace("Rome", "Oslo")
    assert changes(shell, old, edited(ROUTE, swapped)) == ["wider grant", "narrower grant"]


def test_moved_files_are_no_change(shell):
    assert changes(shell, DESK, {"agents/a/front.abl": DESK, "agents/bills.abl": BILLING}) == []


@pytest.mark.parametrize(("file", "goal"), [("billing.abl", "Take payments"), ("payments.abl", "Settle bills")])
def test_a_renamed_agent_is_one_change_and_hides_no_other(shell, file, goal):
    new = {"desk.abl": edited("Billing", "Payments"), file: f'AGENT: Payments\nGOAL: "{goal}"\n'}
    assert changes(shell, DESK, new) == ["review agent"]
    new["desk.abl"] = edited("Billing", "Payments", "last_4", "full")
    assert changes(shell, DESK, new) == ["wider history", "review agent"]


def test_an_unrelated_agent_in_anothers_place_is_no_rename(shell):
    new = {"desk.abl": edited("Billing", "Ads"), "ads.abl": 'AGENT: Ads\nGOAL: "Sell"\n'}
    assert changes(shell, DESK, new) == ["wider route", "narrower route"]


def test_a_password_that_becomes_text_needs_a_look(shell):
    assert changes(shell, edited("sensitive: true", "type: password"), edited("sensitive: true", "type: string")) == [
        "review mark"
    ]


def test_a_trace_that_was_cut_short_is_incomplete_only_if_something_was_changed(shell, monkeypatch):
    monkeypatch.setattr(exposure, "_BUDGET", 0)
    monkeypatch.setattr(exposure, "_BUDGET_PER_VALUE", 0)
    assert changes(shell, DESK, f"# A note\n{DESK}") == []
    assert changes(shell, DESK, edited("HANDOFF:", LOG)) == ["review incomplete"]


def test_a_mask_that_is_taken_off_is_wider(shell):
    masked = edited("HANDOFF:", LOG, "sensitive: true", "sensitive: true\n    sensitive_display: redact")
    assert changes(shell, masked, edited("HANDOFF:", LOG)) == ["wider exit"]


def test_an_exit_in_a_file_that_has_not_changed_is_found(shell):
    files = {"desk.abl": DESK, "billing.abl": BILLING + 'ON_START:\n  RESPOND: "Card {{card}}"\n'}
    found = report(shell, files, files | {"desk.abl": edited("[city]", "[city, card]")})["changes"]
    assert ("new/billing.abl", 4, "customer") in [(change["file"], change["line"], change["to"]) for change in found]


def test_a_file_limits_the_report_to_its_agents(shell):
    new = edited("last_4", "full", "history: none", "history: full")
    assert [change["to"] for change in report(shell, DESK, new, "new/billing.abl")["changes"]] == ["Billing"]


@pytest.mark.parametrize(
    "spoilt", [f"<<<<<<< a\n{DESK}=======\n>>>>>>> b\n", DESK.encode("utf-16-le")], ids=["conflict", "NUL"]
)
@pytest.mark.parametrize("sides", ["old", "new", "old new"])
def test_a_file_that_cannot_be_read_is_never_the_same(shell, spoilt, sides):
    old, new = ({"desk.abl": spoilt if side in sides else DESK, "billing.abl": BILLING} for side in ("old", "new"))
    found = report(shell, old, new)
    assert {change["verdict"] for change in found["changes"]} == {"review"}
    assert [change["kind"] for change in found["changes"]].count("incomplete") == len(sides.split())


def test_an_agent_that_is_newly_excluded_is_not_taken_for_gone(shell):
    new = {"desk.abl": DESK, "billing.abl": BILLING, "abl-lsp.toml": 'exclude = ["desk.abl"]'}
    assert changes(shell, DESK, new) == ["review incomplete"]


def test_a_changed_yaml_agent_needs_a_look(shell):
    yaml = "agent: Desk\ngoal: Help\n"
    assert changes(shell, {"desk.agent.yaml": yaml}, {"desk.agent.yaml": f"# Note\n{yaml}"}) == []
    assert changes(shell, {}, {"desk.agent.yaml": f"{yaml}sparkle: true\n"}) == ["review incomplete"]


def test_a_copy_within_the_project_is_no_part_of_it(shell):
    shutil.copytree(EXAMPLES / "bike-shop", ".", dirs_exist_ok=True)
    shutil.copytree(EXAMPLES / "bike-shop", "base")
    assert shell.run("access", "--against", "base").out == "Against base: same. No change in what agents can reach.\n"


@pytest.fixture
def printed(shell):
    shell.write({"old/desk.abl": DESK, "new/billing.abl": BILLING})
    shell.write({"old/billing.abl": BILLING + "HANDOFF:\n  - TO: Desk\n"})
    shell.write({"new/desk.abl": edited("last_4", "full", "a partner is", "a | <b>%0A ##[x]")})
    return lambda format: shell.run("access", "--against", "old", "new", "--format", format).out.splitlines()


def test_text(printed):
    assert printed("text") == [
        "new/desk.abl:22: wider: The handoff from Desk to Billing has history full, was last_4.",
        "new/desk.abl:30: review: The handoff from Desk to Partner has another WHEN: 'a | <b>%0A ##\ufffdx] needed', "
        "was 'a partner is needed'.",
        "old/billing.abl:4 (before): narrower: The handoff from Billing to Desk is gone.",
        "Against old: wider. 1 wider, 1 to review, 1 narrower.",
    ]


def test_markdown_keeps_text_as_text(printed):
    lines = printed("markdown")
    assert lines[0] == "## Access against `old`: wider"
    assert lines[6].startswith("| **wider** | The handoff from Desk to Billing")
    assert r"a \| \<b\>" in lines[7]


def test_annotations(printed):
    wider, review, narrower, _ = printed("github")
    assert wider.startswith("::error file=new/desk.abl,line=22,title=access wider::new/desk.abl:22: wider: ")
    assert review.startswith("::warning file=")
    assert "%250A" in review
    assert narrower.startswith("::notice title=access narrower::old/billing.abl:4 (before)")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--format", "github"], "only with --against"),
        (["--against", "old", "--sensitive"], "not allowed with"),
        (["--against", "old", "nowhere"], "no such file or folder"),
        (["--against", "old", "old"], "with itself"),
        (["--against", "main"], "in no git repository"),
        (["--against", ""], "is no folder"),
    ],
)
def test_a_wrong_call(shell, arguments, said):
    shell.write({"old/desk.abl": DESK})
    result = shell.run("access", *arguments)
    assert (result.status, said in result.err) == (2, True)
