"""The bounds on what one preview or test may compute. Past them a value is unknown."""

from __future__ import annotations

from abl_lsp.runtime.values import Data

MOST_STEPS = 200_000
# Of an expression and of a value. The platform itself refuses a condition deeper than 64.
MOST_DEPTH = 100
# The platform's own limit on a text.
MOST_CHARACTERS = 100_000
_CHARACTERS_PER_STEP = 100


class LimitError(Exception):
    """Its argument says which limit was passed."""


class Budget:
    def __init__(self) -> None:
        self._left = MOST_STEPS

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise LimitError(f"it takes more than {MOST_STEPS:,} steps to work out")

    def pay_for(self, data: Data, depth: int = 0) -> Data:
        """The same value, at the cost of its size. So no later pass over it can cost more than the budget."""
        self.spend()
        if isinstance(data, str):
            require_length(len(data))
            self.spend(len(data) // _CHARACTERS_PER_STEP)
        elif isinstance(data, list | dict):
            require_depth(depth)
            for member in data.values() if isinstance(data, dict) else data:
                self.pay_for(member, depth + 1)
        return data


def require_length(characters: float) -> None:
    if characters > MOST_CHARACTERS:
        raise LimitError(f"it is longer than {MOST_CHARACTERS:,} characters")


def require_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise LimitError(f"it is nested more than {MOST_DEPTH} deep")
