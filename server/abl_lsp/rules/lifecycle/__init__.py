"""How an agent starts, reacts to events and errors, and ends."""

from abl_lsp.rules.lifecycle import completions, error_handlers, escalation, escalation_routing, hooks, start, user_info

MODULES = (completions, error_handlers, escalation, escalation_routing, hooks, start, user_info)
