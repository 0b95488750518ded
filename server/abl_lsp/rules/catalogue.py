"""Every rule and every code, from the families that are listed here and the modules that each of them lists."""

from __future__ import annotations

from typing import TypeVar

from abl_lsp.rules import (
    channels,
    common_codes,
    documents,
    expressions,
    files,
    flow,
    indentation,
    inputs,
    lifecycle,
    memory,
    route_tests,
    routes,
    safeguards,
    tools,
)
from abl_lsp.rules.findings import Code
from abl_lsp.rules.left_out import RETIRED
from abl_lsp.rules.scopes import AgentRule, EntryRule, NodeRule, ProjectRule
from abl_lsp.schema.tags import Tag

T = TypeVar("T")

MODULES = (
    common_codes,
    files,
    indentation,
    *documents.MODULES,
    *memory.MODULES,
    *routes.MODULES,
    *flow.MODULES,
    *lifecycle.MODULES,
    *expressions.MODULES,
    *inputs.MODULES,
    *tools.MODULES,
    *safeguards.MODULES,
    *channels.MODULES,
    *route_tests.MODULES,
)


def _defined(kind: type[T]) -> list[T]:
    """The modules' values of one kind, each once."""
    return list(dict.fromkeys(value for module in MODULES for value in vars(module).values() if type(value) is kind))


def _codes_by_name() -> dict[str, Code]:
    found: dict[str, Code] = {}
    for code in _defined(Code):
        if found.setdefault(code.name, code) is not code:
            raise ValueError(f"The code {code.name} is defined twice.")
    return found


def _node_rules_by_tag() -> dict[Tag, list[NodeRule]]:
    found: dict[Tag, list[NodeRule]] = {}
    for rule in _defined(NodeRule):
        for tag in rule.tags:
            found.setdefault(tag, []).append(rule)
    return found


CODES = _codes_by_name()
NODE_RULES = _node_rules_by_tag()
ENTRY_RULES = _defined(EntryRule)
AGENT_RULES = _defined(AgentRule)
PROJECT_RULES = _defined(ProjectRule)


def is_code(name: str) -> bool:
    """Whether users may name it: it is reported, or once was."""
    return name in CODES or name in RETIRED
