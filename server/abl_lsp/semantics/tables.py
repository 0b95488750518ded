"""Every table of facts. Looking one up that is not listed here is an error."""

from __future__ import annotations

from typing import Any

from abl_lsp.index.facts import Table
from abl_lsp.semantics import (
    definitions,
    fields,
    granted_values,
    grants,
    hand_back,
    inputs,
    keypad,
    links,
    memory,
    parallel,
    profiles,
    reach,
    scope,
    shared_paths,
    tool_copies,
    toolbox,
    units,
    variables,
)

TABLES: tuple[Table[Any], ...] = (
    definitions.definitions_by_agent,
    definitions.definitions_by_tool,
    fields.demanded_fields,
    granted_values.granted_reads,
    grants.grant_uses,
    inputs.awaited_names,
    keypad.profiles_with_lone_key_input,
    hand_back.working_sections,
    links.link_order,
    links.links_to,
    links.named_fields,
    links.permanent_handoffs,
    memory.declared_paths,
    memory.model_writers,
    memory.readonly_marks,
    parallel.shared_fitness,
    profiles.attachments,
    profiles.named_steps,
    profiles.profile_settings,
    profiles.universal_profiles,
    reach.callers,
    reach.supervisors,
    scope.set_by_tools,
    scope.variables_by_agent,
    shared_paths.statements,
    tool_copies.definitions,
    toolbox.broken_libraries,
    toolbox.libraries,
    toolbox.shared_tools,
    units.agents,
    units.opaque_files,
    units.profiles,
    units.unreadable_files,
    variables.writers,
)
