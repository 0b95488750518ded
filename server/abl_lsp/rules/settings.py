"""Mistakes in `abl-lsp.toml`, including those that take the list of codes to see."""

from __future__ import annotations

from abl_lsp.config import Config, Mistake
from abl_lsp.rules.catalogue import CODES, is_code
from abl_lsp.rules.left_out import LEFT_OUT, RETIRED
from abl_lsp.rules.wording import did_you_mean, quote
from abl_lsp.spelling import nearest


def why_left_out(name: str) -> str | None:
    """Why a code is never reported. None if it is reported, or is no code."""
    if retired := next((known for known in RETIRED if known.upper() == name.upper()), None):
        return f"{retired} is no longer reported. {RETIRED[retired]}"
    reason = next((reason for names, reason in LEFT_OUT if name.upper() in names.split()), None)
    return reason and f"{name.upper()} is a code of the vendor's that abl-lsp does not report. {reason}"


def not_a_code(name: str) -> str:
    return why_left_out(name) or f"{quote(name)} is not a diagnostic code.{did_you_mean(nearest(name, CODES))}"


def baseline_mistakes(config: Config) -> list[Mistake]:
    """Apart from the other mistakes, since these do not keep a report from being made, or a baseline written."""
    if config.baseline is None or not config.baseline.flaw:
        return []
    return [Mistake(config.line_of("", "baseline"), f"This baseline cannot be used. {config.baseline.flaw}")]


def config_mistakes(config: Config) -> list[Mistake]:
    unknown = [
        Mistake(config.line_of("severity", name), not_a_code(name)) for name in config.severity if not is_code(name)
    ]
    return sorted(config.mistakes + unknown)
