"""What MEMORY declares, how it is used, and the grants that share it."""

from abl_lsp.rules.memory import declarations, granted, grants, memory_use

MODULES = (declarations, granted, grants, memory_use)
