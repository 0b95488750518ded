"""What MEMORY declares, how it is used, and the grants that share it."""

from abl_lsp.rules.memory import (
    declarations,
    exposure,
    grant_chains,
    grant_reasons,
    granted,
    grants,
    memory_use,
    shared_paths,
)

MODULES = (declarations, exposure, grant_chains, grant_reasons, granted, grants, memory_use, shared_paths)
