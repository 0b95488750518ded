import pytest

from support.rules import fixed, marks

ROUTE = (
    'HANDOFF:\n  - TO: Billing\n    WHEN: input == "bill"\n    CONTEXT:\n      summary: "A bill"\n    RETURN: true\n'
)
COMPLETION = 'COMPLETE:\n  - WHEN: input == "bye"\n    RESPOND: "Bye"\n'


@pytest.mark.parametrize(("source", "code", "key"), [(ROUTE, "unknown-key", "TO"), (COMPLETION, "W362", "WHEN")])
def test_a_first_item_with_no_dash_is_one_mistake(source, code, key):
    dashless = source.replace("  - ", "    ")
    assert marks(dashless) == [f"warning {code} {key}"]
    assert fixed(dashless, code) == source
