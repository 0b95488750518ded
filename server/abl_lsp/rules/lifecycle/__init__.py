"""How an agent starts, reacts to events and errors, and ends."""

from abl_lsp.rules.lifecycle import endings, error_handlers, escalation_routing, hooks, start

MODULES = (endings, error_handlers, escalation_routing, hooks, start)
