"""Tools: their definitions, bindings, imports and calls."""

from abl_lsp.rules.tools import arguments, calls, tool_bindings, tool_copies, tool_definitions, tool_imports

MODULES = (arguments, calls, tool_bindings, tool_copies, tool_definitions, tool_imports)
