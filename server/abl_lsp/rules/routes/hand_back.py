"""HAND_BACK, which only a target with no ending of its own heeds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules.common_codes import IGNORED_KEY
from abl_lsp.rules.findings import Finding
from abl_lsp.rules.moves import key_removal
from abl_lsp.rules.scopes import project_rule
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.hand_back import why_unheeded
from abl_lsp.semantics.options import choice
from abl_lsp.semantics.routes import routes


@project_rule()
def hand_back_is_heeded(unit: Unit, view: View) -> Iterator[Finding]:
    # `after_reply` is the default, so writing it asks for nothing.
    asking = {node.parent: node for node in unit.nodes(Tag.HAND_BACK) if choice(node) == "when_finished"}
    if not asking:
        return
    for route in routes(unit):
        node = asking.get(route.node)
        if node and route.returns and (reason := why_unheeded(view, route)):
            yield IGNORED_KEY.at(node.key_place, f"{node.key} has no effect: {reason}.", partial(key_removal, node))
