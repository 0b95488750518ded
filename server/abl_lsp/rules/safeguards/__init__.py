"""Constraints and guardrails."""

from abl_lsp.rules.safeguards import constraints, guardrails

MODULES = (constraints, guardrails)
