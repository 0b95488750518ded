"""What MEMORY declares, how it is used, and the grants that share it."""

from abl_lsp.rules.memory import declarations, grant_chains, granted, grants, memory_use, shared_paths

MODULES = (declarations, grant_chains, granted, grants, memory_use, shared_paths)
