"""Steps, and the ways between them."""

from abl_lsp.rules.flow import branches, digressions, reachability, step_headers, step_variables, steps, transitions

MODULES = (branches, digressions, reachability, step_headers, step_variables, steps, transitions)
