"""The names that an agent has, and their types as far as its author could tell from the files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from abl_lsp.syntax.signatures import WrittenType
from slips.outline import Key
from slips.reads import Formula
from slips.sample import Part, Sample, Tool, target_of

GRANTED = "granted_memory."
_NUMBERS = ("integer", "float")


class Origin(Enum):
    """The last thing that a type came through."""

    DECLARATION = auto()
    RESULT = auto()
    SET = auto()
    EACH = auto()
    TRANSFORM = auto()
    TRANSFER = auto()


class Type(NamedTuple):
    # Empty if it is not known.
    name: str = ""
    origin: Origin = Origin.DECLARATION
    values: tuple[str, ...] = ()
    fields: Mapping[str, Type] = MappingProxyType({})
    element: Type | None = None

    def through(self, origin: Origin) -> Type:
        return self._replace(origin=origin)


class Variable(NamedTuple):
    """A path as the variable that it starts with, and the fields that follow."""

    name: str
    type: Type
    members: list[str]

    def types(self) -> list[Type]:
        """The variable's, then that of each member for as long as the records list them."""
        found = [self.type]
        for member in self.members:
            if member not in found[-1].fields:
                break
            found.append(found[-1].fields[member].through(self.type.origin))
        return found


Scope = dict[str, Type]


def variable_in(scope: Scope, path: str) -> Variable | None:
    segments = path.split(".")
    for length in range(len(segments), 0, -1):
        if (name := ".".join(segments[:length])) in scope:
            return Variable(name, scope[name], segments[length:])
    return None


def type_in(scope: Scope, path: str) -> Type:
    variable = variable_in(scope, path)
    return variable.types()[-1] if variable and len(variable.types()) > len(variable.members) else Type()


def written_type(written: WrittenType | None) -> Type:
    if written is None:
        return Type()
    if written.kind == "record":
        return Type("object", fields={slot.name.text: written_type(slot.type) for slot in written.fields})
    if written.kind == "list":
        return Type("array", element=written_type(written.members[0]))
    return Type("number" if written.name in _NUMBERS else written.name)


def declared_type(part: Part, declaration: Key) -> Type:
    """Of a field or a MEMORY entry."""
    entities = {entity.written.text: entity for entity in part.root.below("ENTITIES")}
    source = entities.get(declaration.get("ENTITY_REF"), declaration)
    options, name = source.child("OPTIONS", "VALUES"), source.get("TYPE")
    values = tuple(value.text for value in options.listed()) if options else ()
    return Type("number" if name in _NUMBERS else name, values=values)


def scope_at(sample: Sample, part: Part, formula: Formula) -> Scope:
    """The agent's names, and those that exist only where this formula stands."""
    scope = dict(scope_of(sample, part))
    if formula.loop:
        element = type_in(scope, formula.loop).element or Type()
        scope |= {name: field.through(Origin.EACH) for name, field in element.fields.items()}
        scope["this"] = element.through(Origin.EACH)
    for transform in part.named("TRANSFORM"):
        if formula.key in transform.walk():
            scope[transform.get("AS")] = _element_of(transform, scope)
    for tool in part.tools.values():
        if formula.key in tool.key.walk():
            scope["result"] = _result_of(tool)
    return scope


@cache
def scope_of(sample: Sample, part: Part) -> Scope:
    if part.is_profile:
        return {name: found for user in sample.users_of(part) for name, found in scope_of(sample, user).items()}
    scope = dict(_received(sample, part)) | _declared(part)
    for call in part.named("CALL"):
        tool = sample.tool(part, call.value.text)
        scope.setdefault(call.get("AS") or call.value.text, _result_of(tool) if tool else Type())
    for key, target, value in part.assignments:
        if "CONTEXT" not in key.trail:
            scope.setdefault(target.text, type_in(scope, value.text).through(Origin.SET))
    for transform in part.named("TRANSFORM"):
        scope.setdefault(transform.get("INTO"), Type("array", element=output_of(transform, scope)))
    for key in part.keys:
        if key.under("RETURNS") or (key.under("MAP") and "ON_RETURN" in key.trail):
            scope.setdefault(key.value.text, Type())
    return scope


def output_of(transform: Key, scope: Scope) -> Type:
    """An element of the list that a TRANSFORM makes."""
    element = _element_of(transform, scope)
    inside = scope | {transform.get("AS"): element}
    mapped = {key.written.text: type_in(inside, key.value.text) for key in transform.below("MAP")}
    return Type("object", fields=mapped) if mapped else element


def _element_of(transform: Key, scope: Scope) -> Type:
    return (type_in(scope, transform.get("SOURCE")).element or Type()).through(Origin.TRANSFORM)


def _result_of(tool: Tool) -> Type:
    return written_type(tool.signature.result).through(Origin.RESULT)


def _declared(part: Part) -> Scope:
    scope: Scope = {}
    for declaration in part.fields + part.memory("SESSION", "PERSISTENT"):
        scope.setdefault(declaration.label.text, declared_type(part, declaration))
    return scope


def _received(sample: Sample, agent: Part) -> Iterator[tuple[str, Type]]:
    for caller, route in sample.routes_to(agent):
        theirs = _declared(caller)
        # Each name here, with the caller's name for it.
        names = {GRANTED + grant.path: grant.path for grant in caller.grants if target_of(grant.route) == agent.name}
        for key in route.walk():
            if key.name == "PASS":
                names |= {name.text: name.text for name in key.listed()}
            elif key.under("INPUT") or key.trail[-3:-1] == ("CONTEXT", "SET"):
                names[key.written.text] = key.value.text
        yield from ((name, type_in(theirs, source).through(Origin.TRANSFER)) for name, source in names.items())
