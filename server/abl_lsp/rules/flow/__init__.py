"""Steps, and the ways between them."""

from abl_lsp.rules.flow import (
    branches,
    digressions,
    parallel_shape,
    reachability,
    step_execution,
    step_headers,
    step_variables,
    steps,
    transitions,
)

MODULES = (
    branches,
    digressions,
    parallel_shape,
    reachability,
    step_execution,
    step_headers,
    step_variables,
    steps,
    transitions,
)
