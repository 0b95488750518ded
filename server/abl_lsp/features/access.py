"""The table of who can read and write a memory path, in words."""

from __future__ import annotations

from abl_lsp.features import markdown
from abl_lsp.semantics.access import Holder, PathAccess
from abl_lsp.semantics.grants import Defect
from abl_lsp.semantics.repeats import UNKNOWN

CAVEAT = (
    "This lists grants, not copies of a value. PASS, INPUT, summaries and history can carry a copy further. "
    "A local handoff also copies the caller's other values, but for gathered fields and names that start with an "
    "underscore."
)
HOLDER_COLUMNS = ("Agent", "Read", "Write", "How")
_DEFECTS = {
    Defect.RETIRED: "retired grant_memory",
    Defect.WRITE_NOT_ALLOWED: "readwrite is written, and not allowed",
    Defect.UNKNOWN_ACCESS: "its access is not understood",
    Defect.DISPUTED_ACCESS: "its access rests on a setting that is written twice",
    Defect.DISPUTED_SUBJECT: "its path or its route's target is written twice",
}


def note(holder: Holder) -> str:
    """What is unusual about a holder's grant; empty if nothing is."""
    remarks = (
        f"as {holder.granted_as}" if holder.granted_as else "",
        "remote agent" if holder.is_remote else "",
        _DEFECTS[holder.defect] if holder.defect else "",
    )
    return "; ".join(filter(None, remarks))


def _how(holder: Holder) -> str:
    if not holder.through:
        return "declares it"
    *earlier, caller = holder.through
    how = f"{holder.by} from {caller}"
    if earlier:
        how += f", onward from {' > '.join(earlier)}"
    return f"{how} ({note(holder)})" if note(holder) else how


def holder_cells(holder: Holder) -> tuple[str, str, str, str]:
    if holder.access == UNKNOWN:
        return holder.agent, "yes" if holder.defect is Defect.DISPUTED_ACCESS else UNKNOWN, UNKNOWN, _how(holder)
    can_read, can_write = holder.access != "write", "write" in holder.access
    return holder.agent, "yes" if can_read else "no", "yes" if can_write else "no", _how(holder)


def markdown_table(access: PathAccess) -> str:
    rows = [
        (markdown.code(agent), read, "**yes**" if write == "yes" else write, markdown.plain(how))
        for agent, read, write, how in map(holder_cells, access.holders)
    ]
    return markdown.table(HOLDER_COLUMNS, rows)
