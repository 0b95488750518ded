"""Steps, and the ways between them."""

from abl_lsp.rules.flow import (
    assignments,
    branches,
    dead_ends,
    digressions,
    first_match,
    input_gates,
    parallel_names,
    parallel_shape,
    parallel_tools,
    reachability,
    step_execution,
    step_headers,
    step_variables,
    steps,
    transitions,
)

MODULES = (
    assignments,
    branches,
    dead_ends,
    digressions,
    first_match,
    input_gates,
    parallel_names,
    parallel_shape,
    parallel_tools,
    reachability,
    step_execution,
    step_headers,
    step_variables,
    steps,
    transitions,
)
