"""Handoffs and delegations, and the agents at both ends."""

from abl_lsp.rules.routes import (
    agent_names,
    child_agents,
    delegate_actions,
    delegates,
    hand_back,
    handoffs,
    history,
    return_calls,
    roles,
    route_conditions,
    route_order,
    sent_names,
    start_handoffs,
    unused,
)

MODULES = (
    agent_names,
    child_agents,
    delegate_actions,
    delegates,
    hand_back,
    handoffs,
    history,
    return_calls,
    roles,
    route_conditions,
    route_order,
    sent_names,
    start_handoffs,
    unused,
)
