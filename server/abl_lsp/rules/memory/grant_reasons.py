"""A `readwrite` grant says why, as the vendor's checklist asks."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.routes import read_grant
from abl_lsp.syntax.directives import read_directive
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.source import Chunk, Source
from abl_lsp.syntax.tree import Node

GRANT_WITHOUT_REASON = Code(
    "write-grant-without-reason",
    WARNING,
    "A `readwrite` grant has no comment that gives its reason.",
    """The vendor's checklist asks for a written reason. The comment may stand directly above the grant or among its
    lines, or above `memory_grants` if that lists nothing else. The rule is off by default: give it a severity in
    `abl-lsp.toml`, or name it in `--select` or `--extend-select`.""",
    framed(
        """
        MEMORY:
          persistent:
            - PATH: workflow.total
              SCOPE: execution_tree
        ON_START:
          SET: workflow.total = 0
        HANDOFF:
          - TO: Billing
            WHEN: workflow.total == 0
            CONTEXT:
              memory_grants:
                ...
                - path: workflow.total
                  access: readwrite
        """,
        "+ # Billing adds the fees to it.",
    ),
    is_off_by_default=True,
)


@entry_rule(Tag.GRANTS)
def write_grants_give_a_reason(grants: Node) -> Iterator[Finding]:
    for grant in map(read_grant, grants.items):
        if grant.asks_to_write and grant.path:
            described = grants if len(grants.items) == 1 or grant.node.inline else grant.node
            if not any(_has_comment(grants.chunk, row) for row in _rows_around(described)):
                access = grant.node.child("access") or grant.node
                message = f"Say in a comment above this grant why the target may write {quote(grant.written)}."
                yield GRANT_WITHOUT_REASON.at(access.value_place, message)


def _rows_around(node: Node) -> range:
    """Its own, and the comment lines directly above it."""
    lines, first = node.chunk.lines, node.row
    while first > 0 and lines[first - 1].strip() and read_line(lines[first - 1]).is_empty:
        first -= 1
    return range(first, node.end_row + 1)


def _has_comment(chunk: Chunk, row: int) -> bool:
    """One with words in it, which are no ignore comment."""
    column = read_line(chunk.lines[row]).comment
    if column < 0:
        return False
    comment = Source(chunk, row, column, chunk.lines[row][column:].rstrip())
    return any(map(str.isalnum, comment.text)) and read_directive(comment) is None
