"""`write-grant-without-reason`, which is off by default."""

import pytest

from support.rules import marks, turning_on, underlined

CODE = "write-grant-without-reason"
WRITE = "- path: case.id\n  access: readwrite\n"
READ = "- path: case.topic\n"


def granting(items, above=""):
    lines = "".join(f"        {line}\n" for line in items.splitlines())
    return f"HANDOFF:\n  - TO: Billing\n    CONTEXT:\n{above}      memory_grants:\n{lines}"


def reported(source):
    return underlined(source, CODE, config=turning_on(CODE))


def test_it_is_off_until_the_settings_give_it_a_severity():
    assert marks(granting(WRITE), CODE) == []
    assert marks(granting(WRITE), CODE, config=f'[severity]\n{CODE} = "error"') == [f"error {CODE} readwrite"]


def test_an_ignore_comment_for_it_is_in_use_even_while_it_is_off():
    assert marks(granting(f"# abl: ignore[{CODE}]\n{WRITE}"), "unused-ignore") == []


@pytest.mark.parametrize(
    "source",
    [
        granting(READ),
        granting(f"{READ}# Billing renumbers it.\n{WRITE}"),
        granting(f"{READ}// Billing renumbers it.\n# abl: ignore[E322]\n{WRITE}"),
        granting(f"{READ}- path: case.id\n  # Billing renumbers it.\n  access: readwrite\n"),
        granting(f"{READ}- path: case.id\n  access: readwrite  # Billing renumbers it.\n"),
        granting(WRITE, above="      # Billing renumbers it.\n"),
    ],
)
def test_a_reason_may_stand_above_the_grant_or_in_it(source):
    assert reported(source) == []


@pytest.mark.parametrize(
    "source",
    [
        granting(f"# Billing needs the topic.\n{READ}{WRITE}"),
        granting(f"- path: case.topic  # Billing needs it.\n{WRITE}"),
        granting(f"{WRITE}# Billing needs the topic.\n{READ}"),
        granting(f"{READ}{WRITE}", above="      # For Billing.\n"),
        granting(f"# ---\n{WRITE}"),
        granting(f"# abl: ignore[E322]\n{WRITE}"),
        "DELEGATE:\n  - TO: Billing\n    MEMORY_GRANTS:\n      - path: case.id\n        access: readwrite\n",
    ],
)
def test_a_comment_on_something_else_is_no_reason(source):
    assert reported(source) == ["readwrite"]
