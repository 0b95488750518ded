"""A misspelt name, in each place where a name is read."""

from __future__ import annotations

from collections.abc import Iterator

from slips.outline import Stretch
from slips.reads import formulas
from slips.sample import Part, Sample, target_of
from slips.slip import Kind, Slip, Typist
from slips.variables import GRANTED, Origin, output_of, scope_at, scope_of, variable_in


class Name(Kind):
    TEMPLATE = "Variable in a template"
    BLOCK = "Variable after `#if` or `#each`"
    CONDITION = "Variable in a condition"
    SET = "Variable that SET reads"
    SET_TARGET = "Declared variable that SET writes"
    WITH = "Variable in WITH"
    PARAMETER = "Parameter in WITH"
    INPUT = "Variable in INPUT"
    INPUT_FIELD = "Target's field in INPUT"
    PASS = "Variable in PASS"
    CLEAR = "Variable in CLEAR"
    STORE = "Variable that STORE reads"
    STORE_TARGET = "Path that STORE writes"
    RECALL = "Path in a recall"
    ESCALATION = "Variable in the escalation context"
    TRANSFORM = "Variable or sort key in TRANSFORM"
    LOOKUP = "Lookup table"
    HANDLER = "Button that a handler names"
    BUTTON = "Id of a button that has a handler"
    PROFILE_STEP = "Step in a profile"
    PROFILE_FIELD = "Field in a profile"
    ENDPOINT = "`{id}` in an endpoint"
    TOOL_INPUT = "`{{input.x}}` in a binding"
    QUERY = "`:name` in a query"
    FUNCTION = "Function"
    INTENT_MEMBER = "Member of `intent`"


_LISTS = {"PASS": Name.PASS, "CLEAR": Name.CLEAR, "PATHS": Name.RECALL, "CONTEXT_FOR_HUMAN": Name.ESCALATION}


def slips(sample: Sample, typist: Typist) -> Iterator[Slip]:
    for part in sample.parts:
        yield from _in_formulas(sample, part, typist)
        yield from _of_buttons(part, typist)
        for kind, name in (*_in_lists(sample, part), *_in_profile(part), *_in_bindings(part)):
            yield from typist.misspell(kind, name)
        yield from _of_arguments(sample, part, typist)


def _of_arguments(sample: Sample, part: Part, typist: Typist) -> Iterator[Slip]:
    """What the misspelt name leaves out may be reported on the call or the delegation."""
    for owner in part.keys:
        for block in (key for key in owner.children if key.name in ("WITH", "INPUT")):
            about = [owner.first_line, block.first_line]
            target = sample.agents.get(target_of(owner))
            for name in (key.written for key in block.children):
                if block.name == "WITH":
                    yield from typist.misspell(Name.PARAMETER, name, about)
                # A value that the target never names may go by any name.
                elif target and any(word.text == name.text for word in target.root.lines.find(r"\w+")):
                    yield from typist.misspell(Name.INPUT_FIELD, name, about)


def _in_formulas(sample: Sample, part: Part, typist: Typist) -> Iterator[Slip]:
    for formula in formulas(part):
        scope = scope_at(sample, part, formula)
        for path in formula.paths():
            variable = variable_in(scope, path.text)
            if path.text.startswith("intent."):
                yield from typist.misspell(Name.INTENT_MEMBER, path)
            elif path.text.startswith("input.") and formula.key.trail[0] == "TOOLS":
                yield from typist.misspell(Name.TOOL_INPUT, path)
            elif variable and variable.type.origin is not Origin.EACH:
                yield from typist.misspell(Name[formula.site.name], path.part(0, len(variable.name)))
        for call in formula.tree.walk():
            # Whether `round` is ROUND is not documented.
            if call.kind == "call":
                yield from typist.misspell(Name.FUNCTION, formula.text_of(call), case_matters=False)


def _in_lists(sample: Sample, part: Part) -> Iterator[tuple[Name, Stretch]]:
    scope = scope_of(sample, part)
    for key in part.named(*_LISTS):
        yield from ((_LISTS[key.name], name) for name in key.listed() if name.text in scope)
    for key in part.named("STORE"):
        yield from ((Name.STORE_TARGET, path) for path in key.value.find(r"-> *([\w.]+)") if path.text in scope)
    tables = {table.written.text for table in part.root.below("LOOKUP_TABLES")}
    yield from ((Name.LOOKUP, key.value) for key in part.named("LOOKUP") if key.value.text in tables)
    for transform in part.named("TRANSFORM"):
        if order := transform.child("SORT_BY"):
            fields = output_of(transform, scope).fields
            yield from ((Name.TRANSFORM, name) for name in order.value.names()[:1] if name.text in fields)
    declared = {entry.label.text for entry in part.fields + part.memory("SESSION", "PERSISTENT")}
    for key, target, _ in part.assignments:
        if "CONTEXT" not in key.trail and (target.text in declared or target.text.startswith(GRANTED)):
            yield Name.SET_TARGET, target


def _of_buttons(part: Part, typist: Typist) -> Iterator[Slip]:
    buttons = {key.value.text: key.value for key in part.named("ID") if "ACTIONS" in key.trail}
    for handler in part.keys:
        if handler.under("ON_ACTION", "ACTION_HANDLERS"):
            action = handler.child("ACTION")
            name = action.value if action else handler.written
            if button := buttons.get(name.text):
                yield from typist.misspell(Name.HANDLER, name, [button])
                yield from typist.misspell(Name.BUTTON, button, [name])


def _in_profile(part: Part) -> Iterator[tuple[Name, Stretch]]:
    if not part.is_profile:
        return
    for key in part.keys:
        if key.name == "SKIP" and key.under("FLOW"):
            yield from ((Name.PROFILE_STEP, step) for step in key.listed())
        elif key.under("OVERRIDES", "OVERRIDE"):
            yield Name.PROFILE_STEP, key.written
        elif key.under("FIELD_OVERRIDES"):
            yield Name.PROFILE_FIELD, key.written


def _in_bindings(part: Part) -> Iterator[tuple[Name, Stretch]]:
    for tool in part.tools.values():
        if endpoint := tool.key.child("ENDPOINT"):
            yield from ((Name.ENDPOINT, name) for name in endpoint.value.find(r"(?<!\{)\{(\w+)\}"))
        if query := tool.key.child("QUERY_TEMPLATE"):
            yield from ((Name.QUERY, name) for name in query.value.find(r"(?<![:\w]):([A-Za-z_]\w*)"))
