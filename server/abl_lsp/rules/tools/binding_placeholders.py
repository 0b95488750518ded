"""The parameters that a tool's binding names: `{id}` in a URL, `{{input.id}}`, and `:id` in SQL."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules.findings import Finding
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.tools.tool_definitions import UNDECLARED_PARAMETER
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.occurrences import occurrences_in
from abl_lsp.spelling import meant_by, nearest
from abl_lsp.syntax.tree import Node


@entry_rule(Tag.TOOL)
def placeholders_name_parameters(tool: Node) -> Iterator[Finding]:
    named = [use for use in occurrences_in(tool, Kind.PARAMETER) if use.via == "template"] if tool.signature else []
    if not named:
        return
    listed = [source.text for rule, source in tool.parts if rule == "parameter_name"]
    # A `params` block may compute further ones, and `context_access` hands the binding variables.
    more = [node.key or node.value for node in tool.walk() if node.parent and node.parent.name in ("params", "read")]
    known = dict.fromkeys([*listed, *more])
    for use in named:
        if use.name not in known and not is_half_typed(use.node):
            guess = meant_by(use.name, known) or nearest(use.name, known)
            advice = did_you_mean(guess) or (f" It takes {series(listed, 'and')}." if listed else " It takes none.")
            message = f"{quote(use.name)} is not a parameter of this tool.{advice}"
            yield UNDECLARED_PARAMETER.at(use.place, message, change_to(use.place, guess))
