"""Tools: their definitions, bindings, imports and calls."""

from abl_lsp.rules.tools import (
    arguments,
    binding_placeholders,
    calls,
    parameter_sources,
    tool_bindings,
    tool_cache,
    tool_copies,
    tool_definitions,
    tool_imports,
)

MODULES = (
    arguments,
    binding_placeholders,
    calls,
    parameter_sources,
    tool_bindings,
    tool_cache,
    tool_copies,
    tool_definitions,
    tool_imports,
)
