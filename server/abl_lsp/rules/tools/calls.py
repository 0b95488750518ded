"""Uses of tools: that the tool exists, and that the settings of a CALL stand where they are read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.moves import move_below
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.tools import BUILT_IN_TOOLS
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.certainty import Presence, is_half_typed, may_name
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.semantics.tools import tools
from abl_lsp.spelling import nearest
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
_CHECKED_ELSEWHERE = (Tag.PROJECT_TOOL, Tag.HIDDEN_TOOL, Tag.TOOL_IMPORT, Tag.SECURE_INPUT, Tag.PARALLEL)
_NEED_NO_DECLARATION = ("check_workflow_status", "__return_to_parent__")


@entry_rule(Tag.BESIDE_CALL, Tag.HOOK_BRANCH)
def settings_stand_below_their_call(node: Node) -> Iterator[Finding]:
    calls = node.parent.all("CALL") if node.parent else []
    if not calls or is_half_typed(node) or (node.name == "WHEN" and node.children):
        return
    call = next((call for call in reversed(calls) if call.row < node.row), calls[0])
    # In `- CALL: x`, a key level with the word is below the dash, and may be read as the call's.
    if call.dash >= 0 > node.dash:
        return
    fixes = (
        None if call.child(node.name) else partial(move_below, node, call, safe=node.name != "WHEN" and len(calls) == 1)
    )
    if node.name == "WHEN":
        yield W496.at(
            node.key_place, "WHEN is not read beside CALL, so the call always runs. Indent it one level.", fixes
        )
    else:
        yield E203.at(node.key_place, f"{node.name} must be indented below its CALL.", fixes)


@derived
def _undeclared(unit: Unit) -> list[Occurrence]:
    """The uses of tools that the file does not account for."""
    known = {*tools(unit), *toolbox(unit).imported}
    if toolbox(unit).mentioned <= known:
        return []
    return [
        use
        for use in unit.occurrences(Kind.TOOL)
        if use.name not in known
        and (use.name not in BUILT_IN_TOOLS or (use.node.name == "CALL" and use.name not in _NEED_NO_DECLARATION))
        and not use.node.enclosing(*_CHECKED_ELSEWHERE)
        and not (use.node.parent and use.node.parent.name == "RESULT_SECRETS")
        and not may_name(unit, use.name, "TOOLS")
    ]


@project_rule()
def tools_exist(unit: Unit, view: View) -> Iterator[Finding]:
    box = toolbox(unit)
    missing = [use for use in _undeclared(unit) if box.presence(view, use.name) is Presence.ABSENT]
    names = islice(dict.fromkeys(use.name for use in missing), MOST_GUESSES)
    guesses = {name: nearest(name, sorted(box.names(view))) for name in names}
    for use in missing:
        guess = guesses.get(use.name)
        message = f"{quote(use.name)} is not declared in TOOLS.{did_you_mean(guess)}"
        if use.name in BUILT_IN_TOOLS:
            message += " A built-in tool must be declared before it is called."
        yield UNKNOWN_TOOL.at(use.place, message, change_to(use.place, guess))
