import pytest

from abl_lsp.features.completion import complete
from support.projects import at_cursor
from support.rules import fixed, fixes, marks, underlined

CODE = "misspelt-input"
TARGET = '# file: agents/billing.agent.abl\nAGENT: Billing\nGOAL: "Settle"\n'
READS = TARGET + 'PERSONA: "Knows {{invoice}}"\n'
DECLARES = TARGET + "GATHER:\n  invoice:\n    prompt: x\n    required: false\n"
ROUTES = [
    "DELEGATE:\n  - TO: Billing\n    INPUT:\n      NAME: input\n",
    "HANDOFF:\n  - TO: Billing\n    CONTEXT:\n      set:\n        NAME: input\n",
    "HANDOFF:\n  - TO: Billing\n    PASS: [NAME]\n",
]


@pytest.mark.parametrize("target", [READS, DECLARES])
@pytest.mark.parametrize("route", ROUTES)
def test_the_route_has_the_one_finding(route, target):
    source = route.replace("NAME", "invoce") + target
    assert marks(source) == ["warning misspelt-input invoce"]
    assert fixed(source, CODE) == route.replace("NAME", "invoice") + target


@pytest.mark.parametrize("name", ["invoice", "reason", "invoice2"])
def test_other_names_may_be_for_the_model(name):
    assert marks(ROUTES[0].replace("NAME", name) + READS) == []


def test_a_name_that_the_caller_defines_puts_the_slip_in_the_target():
    source = "ON_START:\n  SET: invoice = 1\n" + ROUTES[2].replace("NAME", "invoice")
    assert marks(source + READS.replace("invoice", "invoce")) == ["warning misspelt-variable invoce"]


def test_a_slip_in_pass_is_not_blamed_on_the_target():
    source = "ON_START:\n  SET: invoice = 1\n" + ROUTES[2].replace("NAME", "invoce")
    assert marks(source + READS) == ["warning misspelt-pass invoce"]


def test_a_passed_variable_of_another_style_is_renamed():
    source = "ON_START:\n  SET: Invoice = 1\n" + ROUTES[2].replace("NAME", "Invoice") + DECLARES
    assert [(fix.title, fix.renames) for fix in fixes(source, CODE)] == [("Rename to 'invoice'", True)]


def test_a_name_that_is_sent_beside_its_neighbour_is_meant():
    assert underlined(ROUTES[2].replace("NAME", "invoice, invoices") + DECLARES, CODE) == []


@pytest.mark.parametrize(
    ("block", "expected"),
    [("INPUT:\n      $0", ["invoice"]), ("INPUT:\n      in$0: topic", ["invoice"]), ("RETURNS:\n      $0", ["total"])],
)
def test_completion_offers_what_the_target_awaits_or_returns(block, expected):
    route = f"ON_START:\n  SET: topic = 1\nDELEGATE:\n  - TO: Billing\n    {block}\n"
    source = route + READS + "ON_START:\n  SET: total = 1\n"
    member, line, column, _ = at_cursor(source)
    assert [item.label for item in complete(member, line, column, "").items] == expected
