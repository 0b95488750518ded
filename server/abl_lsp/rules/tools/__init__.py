"""Tools: their definitions, bindings, imports and calls."""

from abl_lsp.rules.tools import (
    arguments,
    calls,
    parameter_sources,
    tool_bindings,
    tool_cache,
    tool_copies,
    tool_definitions,
    tool_imports,
)

MODULES = (arguments, calls, parameter_sources, tool_bindings, tool_cache, tool_copies, tool_definitions, tool_imports)
