"""Fields that the user must answer, and that nothing reads."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.builtins import SYSTEM_IDENTIFIERS
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import (
    may_name,
)
from abl_lsp.semantics.fields import Field, top_level_fields
from abl_lsp.semantics.links import incoming, knows_all_callers, named_fields
from abl_lsp.semantics.misspellings import is_meant_by_a_slip, misspellings
from abl_lsp.semantics.options import chosen
from abl_lsp.semantics.routes import TransferKind
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.semantics.units import agents

UNUSED_FIELD = Code(
    "UNUSED_REQUIRED_GATHER_FIELD",
    WARNING,
    "The user must give a value that nothing uses.",
    """No condition, text, step, route, tool parameter or memory declaration names this top-level field, and no caller
    takes it on return. Use it, make it optional, or remove it.""",
    """
      GATHER:
        city:
          prompt: "Which city?"
        street:
          prompt: "Which street?"
      COMPLETE:
    -   - WHEN: city IS SET
    +   - WHEN: city IS SET AND street IS SET
    """,
)


@project_rule()
def required_fields_are_used(unit: Unit, view: View) -> Iterator[Finding]:
    fields = _unread_fields(unit)
    if not fields or not knows_all_callers(view, unit.name):
        return
    # A delegate's whole result goes back to its caller.
    if any(link.kind is TransferKind.DELEGATE for link in incoming(view, unit.name)):
        return
    parameters = _tool_parameters(unit, view)
    if parameters is None:
        return
    for field in fields:
        if field.name in parameters or any(slip.use.node is field.node for slip in misspellings(view, unit)):
            continue
        if is_meant_by_a_slip(view, unit, field.name, Role.READ):
            continue
        # A target that is no agent's name may be an alias of this one.
        if all(target != unit.name and view.has(agents, target) for target in view.lookup(named_fields, field.name)):
            message = f"{quote(field.name)} is required, but nothing uses it. Read it somewhere, or make it optional."
            yield UNUSED_FIELD.at(field.place, message)


@derived
def _unread_fields(unit: Unit) -> list[Field]:
    """The required top-level fields that nothing in the agent's own text names."""
    unread = {name: field for name, field in top_level_fields(unit).items() if _must_be_filled(field)}
    if not unread:
        return []
    for use in chain(unit.occurrences(Kind.TARGET_VARIABLE), unit.occurrences(Kind.VARIABLE)):
        name = use.name.removeprefix("session.").partition(".")[0]
        if name in unread and use.node is not unread[name].node:
            del unread[name]
            if not unread:
                break
    return [field for name, field in unread.items() if not may_name(unit, name)]


def _must_be_filled(field: Field) -> bool:
    is_declared = not field.node.is_item and field.name.isidentifier() and field.name not in SYSTEM_IDENTIFIERS
    return is_declared and field.is_required is True and chosen(field.node, "activation") != "optional"


def _tool_parameters(unit: Unit, view: View) -> set[str] | None:
    """The names that the agent's tools take. None if some tool may take any."""
    box = toolbox(unit)
    if not box.is_known_whole(view):
        return None
    owned = set(box.names(view))
    names: set[str] = set()
    for tool in owned | box.mentioned:
        lists = [signature.parameters for signature in box.signatures(view, tool) if signature.parameters is not None]
        if tool in owned and not lists:
            return None
        names.update(parameter.name for parameters in lists for parameter in parameters)
    return names
