"""That a CALL gives its tool the arguments that the signature asks for."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tools import BUILT_IN_TOOLS
from abl_lsp.semantics.actions import setting_of
from abl_lsp.semantics.calls import Call, calls
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.semantics.tools import Parameter, tools
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

UNKNOWN_ARGUMENT = Code(
    "unknown-argument",
    WARNING,
    "A call gives an argument that the tool has no parameter for.",
    "The names under WITH, or in the parentheses, must be those of the tool's signature.",
    """
      TOOLS:
        load_profile(customer: string) -> {name: string}
      ON_START:
        CALL: load_profile
          WITH:
    -       customers: session.userId
    +       customer: session.userId
    """,
)
MISSING_ARGUMENT = Code(
    "missing-argument",
    WARNING,
    "A call leaves out an argument that the tool needs.",
    """A parameter is needed unless it has a `?`, a default, or a source of its own. A call that names no arguments at
    all is not checked, since the platform may take them from the session.""",
    """
      TOOLS:
        load_profile(customer: string, region: string) -> {name: string}
      ON_START:
        CALL: load_profile
          WITH:
            customer: session.userId
    +       region: "north"
    """,
)
EMPTY_ARGUMENT = Code(
    "CALL_WITH_REQUIRED_PARAM_EMPTY",
    WARNING,
    "WITH gives an empty text to a parameter that the tool needs.",
    "An empty text counts as no value, so the call is stopped. Give a value, or mark the parameter with `?`.",
    """
      TOOLS:
    -   load_profile(customer: string, region: string) -> {name: string}
    +   load_profile(customer: string, region?: string) -> {name: string}
      ON_START:
        CALL: load_profile
          WITH:
            customer: session.userId
            region: ""
    """,
)

# The platform fills these in, though not `user_id`.
_FILLED_IN = ("session_id", "tenant_id", "project_id")


@derived
def _own_parameters(unit: Unit) -> dict[str, tuple[set[str], set[str]]]:
    """For each tool with a signature here: the names that a call must give, and those that it may."""
    signatures = (tool.signature for tool in tools(unit).values())
    return {
        name: ({p.name for p in parameters if p.is_required}, {p.name for p in parameters})
        for name, parameters, *_ in signatures
        if parameters is not None
    }


@derived
def _doubtful_calls(unit: Unit) -> list[Call]:
    """Those that name arguments, and give an empty one, do not fit the file's own signature or have none to fit."""
    own, found = _own_parameters(unit), []
    for call in calls(unit):
        if call.arguments and call.tool not in BUILT_IN_TOOLS:
            needed, allowed = own.get(call.tool, (set(), set()))
            if call.empty_arguments or not needed <= call.arguments.keys() <= allowed:
                found.append(call)
    return found


@project_rule(needs_whole_project=False)
def arguments_fit(unit: Unit, view: View) -> Iterator[Finding]:
    for call in _doubtful_calls(unit):
        declared = (signature.parameters for signature in toolbox(unit).signatures(view, call.tool))
        if signatures := [parameters for parameters in declared if parameters is not None]:
            yield from _misfits(call, signatures)


def _misfits(call: Call, signatures: list[tuple[Parameter, ...]]) -> Iterator[Finding]:
    """Where the agent and a library both give a signature, only what is wrong by all of them is wrong."""
    names = list(dict.fromkeys(p.name for signature in signatures for p in signature))
    needed = set.intersection(*({p.name for p in signature if p.is_required} for signature in signatures))
    unused = [name for name in names if name not in call.arguments]
    unknown = [name for name in call.arguments if name not in names]
    missing = [name for name in unused if name in needed]
    for name in unknown:
        guess = nearest(name, unused) or (missing[0] if len(missing) == len(unknown) == 1 else None)
        advice = did_you_mean(guess) or (f" It takes {series(names, 'and')}." if names else " It takes none.")
        message = f"{quote(call.tool)} has no parameter {quote(name)}.{advice}"
        yield UNKNOWN_ARGUMENT.at(call.arguments[name], message, change_to(call.arguments[name], guess))
    for pair in call.empty_arguments:
        if pair.key in needed and pair.key not in _FILLED_IN:
            message = f"{quote(call.tool)} needs {quote(pair.key)}, so an empty text stops the call."
            yield EMPTY_ARGUMENT.at(pair.source.place, f"{message} Give a value, or mark the parameter with `?`.")
    # A wrong name is most likely the missing one.
    if missing and not unknown and call.names_all_arguments:
        message = f"{quote(call.tool)} also needs {series(map(quote, missing), 'and')}."
        yield MISSING_ARGUMENT.at(call.place, message, partial(_add_arguments, call.node, missing))


def _add_arguments(call: Node, names: list[str]) -> Iterator[Fix]:
    holder = setting_of(call, "WITH")
    if holder is not None:
        pairs = (", " if holder.expanded else "\n").join(f"{name}: {name}" for name in names)
        yield Fix(f"Add {series(map(quote, names), 'and')}", edits.append_element(holder, pairs))
