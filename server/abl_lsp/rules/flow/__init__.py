"""Steps, and the ways between them."""

from abl_lsp.rules.flow import branches, digressions, step_headers, steps, transitions

MODULES = (branches, digressions, step_headers, steps, transitions)
