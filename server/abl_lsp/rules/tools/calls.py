"""Uses of tools: that the tool exists, and that the settings of a CALL stand where they are read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.project import View
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.moves import move_below
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.tools import BUILT_IN_TOOLS
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.tables import Facts, exports
from abl_lsp.semantics.tools import tools
from abl_lsp.semantics.variables import is_unsure
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node

E203 = Code(
    "E203",
    ERROR,
    "WITH or AS stands where it is not read.",
    """In ON_START both go one level below their CALL. A sub-intent takes neither: its arguments go in parentheses
    after the tool's name.""",
    """
      TOOLS:
        load_profile() -> {name: string}
      ON_START:
        CALL: load_profile
    -   AS: profile
    +     AS: profile
    """,
)
W496 = Code(
    "W496",
    WARNING,
    "The WHEN of a call stands beside the CALL.",
    "In ON_START and in hooks it guards the call only from one level below. Beside it, the call always runs.",
    """
      TOOLS:
        load_profile() -> {name: string}
      ON_START:
        CALL: load_profile
    -   WHEN: session.userId IS SET
    +     WHEN: session.userId IS SET
    """,
)
UNKNOWN_TOOL = Code(
    "unknown-tool",
    WARNING,
    "A tool is used that is not declared.",
    """It is not in the agent's TOOLS or in a tool library of the project. A call to it fails, and a rule
    that waits for it never applies. List tools that exist only on the platform under `[external]` in
    `abl-lsp.toml`.""",
    """
      TOOLS:
        load_profile() -> {name: string}
      ON_START:
    -   CALL: load_profil
    +   CALL: load_profile
    """,
)

# These name tools that are set up outside the agent, or are checked against another file.
_CHECKED_ELSEWHERE = (Tag.PROJECT_TOOL, Tag.HIDDEN_TOOL, Tag.TOOL_IMPORT, Tag.SECURE_INPUT)
_NEED_NO_DECLARATION = ("check_workflow_status", "__return_to_parent__")


@entry_rule(Tag.BESIDE_CALL, Tag.HOOK_BRANCH)
def settings_stand_below_their_call(node: Node) -> Iterator[Finding]:
    calls = node.parent.all("CALL") if node.parent else []
    if not calls or not node.has_colon or (node.name == "WHEN" and node.children):
        return
    call = next((call for call in reversed(calls) if call.row < node.row), calls[0])
    # In `- CALL: x`, a key level with the word is below the dash, and may be read as the call's.
    if call.dash >= 0 > node.dash:
        return
    fixes = None if call.child(node.name) else partial(move_below, node, call, safe=node.name != "WHEN")
    if node.name == "WHEN":
        yield W496.at(
            node.key_place, "WHEN is not read beside CALL, so the call always runs. Indent it one level.", fixes
        )
    else:
        yield E203.at(node.key_place, f"{node.name} must be indented below its CALL.", fixes)


@derived
def _undeclared(unit: Unit) -> list[tuple[Occurrence, str | None]]:
    """The uses of tools that the file does not account for, each with the name that may have been meant."""
    known = {*tools(unit), *(use.name for use in unit.occurrences(Kind.TOOL) if use.node.tag is Tag.TOOL_IMPORT)}
    uses = [
        use
        for use in unit.occurrences(Kind.TOOL)
        if use.name not in known
        and (use.name not in BUILT_IN_TOOLS or (use.node.name == "CALL" and use.name not in _NEED_NO_DECLARATION))
        and not use.node.enclosing(*_CHECKED_ELSEWHERE)
        and not (use.node.parent and use.node.parent.name == "RESULT_SECRETS")
    ]
    if not uses:
        return []
    # A signature cut short within its name is still being typed.
    unfinished = tuple(source.text.strip() for section, source in unit.unread() if section == "TOOLS")
    names = [name for name in dict.fromkeys(use.name for use in uses) if not name.startswith(unfinished)]
    guesses = {
        name: nearest(name, sorted(known)) if at < MOST_GUESSES else None
        for at, name in enumerate(names)
        if not is_unsure(unit, name, "TOOLS")
    }
    return [(use, guesses[use.name]) for use in uses if use.name in guesses]


@exports
def _tools_that_others_may_call(unit: Unit) -> Facts:
    if unit.owner is Owner.PROFILE:
        for name in tools(unit):
            yield ("profile tool", name), unit.file.path
    elif unit.owner is Owner.TOOLS and unit.unread():
        yield ("broken library", ""), unit.file.path


def _may_import_anything(unit: Unit, view: View) -> bool:
    for node in unit.nodes(Tag.TOOL_IMPORT):
        file = node.part("file")
        path = file and view.imported_path(unit.file.path, file.text)
        if not path or not (node.part("tool") or view.lookup("library", path)):
            return True
    return False


@project_rule()
def tools_exist(unit: Unit, view: View) -> Iterator[Finding]:
    uses = _undeclared(unit)
    if not uses or view.has_unreadable_file or view.lookup("broken library") or _may_import_anything(unit, view):
        return
    for use, guess in uses:
        name = use.name
        if not (
            name in view.config.external_tools or view.lookup("library tool", name) or view.lookup("profile tool", name)
        ):
            message = f"{quote(name)} is not declared in TOOLS.{did_you_mean(guess)}"
            message += " A built-in tool must be declared before it is called." * (name in BUILT_IN_TOOLS)
            yield UNKNOWN_TOOL.at(use.place, message, change_to(use.place, guess))
