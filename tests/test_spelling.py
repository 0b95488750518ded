import pytest

from abl_lsp.spelling import nearest

MANY = [f"Desk_{number}_{topic}" for number in range(1000) for topic in ("billing", "repairs")]


@pytest.mark.parametrize("slip", ["Dsek_937_repairs", "Desk_937_repaisr", "desk_937_repairs", "Desk_937repairs"])
def test_the_meant_name_is_found_among_thousands(slip):
    assert nearest(slip, MANY) == "Desk_937_repairs"


def test_nothing_is_guessed_for_a_stranger():
    assert nearest("Payroll", MANY) is None
