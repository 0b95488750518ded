"""Waiting for what Playwright cannot watch."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TypeVar

TIMEOUT_SECONDS = int(os.environ.get("E2E_TIMEOUT_SECONDS", "30"))

T = TypeVar("T")


def wait_until(condition: Callable[[], T | None], what: str) -> T:
    """Returns the condition's first true value."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return value


def repeat_until(action: Callable[[], object], outcome: Callable[[float], object], what: str) -> None:
    """For keys that do nothing until the server is ready. `outcome` asserts, within the milliseconds given."""

    # Longer each time: on a busy machine, starting again would cut short what was about to succeed.
    patience = count(2000, 2000)

    def attempt() -> bool:
        action()
        with suppress(AssertionError):
            outcome(next(patience))
            return True
        return False

    wait_until(attempt, what)
