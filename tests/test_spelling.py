import pytest

from abl_lsp.spelling import NearMiss, Slip, nearest, slip, slips_for

MANY = [f"Desk_{number}_{topic}" for number in range(1000) for topic in ("billing", "repairs")]


@pytest.mark.parametrize("slip", ["Dsek_937_repairs", "Desk_937_repaisr", "desk_937_repairs", "Desk_937repairs"])
def test_the_meant_name_is_found_among_thousands(slip):
    assert nearest(slip, MANY) == "Desk_937_repairs"


def test_nothing_is_guessed_for_a_stranger():
    assert nearest("Payroll", MANY) is None


@pytest.mark.parametrize(
    ("written", "meant", "expected"),
    [
        ("knid", "kind", Slip.TYPO),
        ("kindd", "kind", Slip.TYPO),
        ("knd", "kind", Slip.TYPO),
        ("kimd", "kind", Slip.TYPO),
        ("user.plna", "user.plan", Slip.TYPO),
        ("adres", "adress", Slip.TYPO),
        ("Kind", "kind", Slip.CASE),
        ("orderId", "order_id", Slip.STYLE),
        ("orders", "order", Slip.PLURAL),
        ("kind", "kind", None),
        ("line1", "line2", None),
        ("line", "line2", None),
        ("row_1_12", "row_11_2", None),
        ("plan_a", "plan_b", None),
        ("date", "rate", None),
        ("id", "ip", None),
        ("_total", "total", None),
        ("tea", "ate", None),
        ("user.plan", "project.plan", None),
    ],
)
def test_what_counts_as_a_slip(written, meant, expected):
    assert slip(written, meant) == slip(meant, written) == expected


def test_a_slip_at_any_position_is_found_among_thousands():
    name, names = "Desk_937_repairs", frozenset(MANY)
    for at in (at for at, letter in enumerate(name[:-2]) if letter.isalpha() and name[at + 1].isalpha()):
        for written in (name[:at] + name[at + 1 :], name[:at] + name[at + 1] + name[at] + name[at + 2 :]):
            assert slips_for(written, names) == (NearMiss(Slip.TYPO, name),)


def test_a_set_that_differs_by_a_name_from_the_last_one_has_its_own_answers():
    names = frozenset(MANY)
    assert slips_for("invoce_total", names) == ()
    assert slips_for("invoce_total", names | {"invoice_total"}) == (NearMiss(Slip.TYPO, "invoice_total"),)
    assert slips_for("invoce_total", names | {"invoice_tota"}) == ()
    assert slips_for("Desk_937_repars", names - {"Desk_937_repairs"}) == ()
