"""Something said twice."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from slips.outline import ITEM, Key
from slips.sample import Part, Sample
from slips.slip import Kind, Slip, Typist, added, replaced


class Twice(Kind):
    KEY = "Key"
    SECTION = "Section"
    FIELD = "Field"
    GUARDRAIL = "Guardrail"
    TEMPLATE = "Template"
    BUTTON = "Button id"
    ARGUMENT = "Argument in WITH or INPUT"
    PARAMETER = "Parameter of a tool"
    MEMORY = "MEMORY entry"
    DECLARATION = "Step, tool, entity, intent or handler"
    DASH = "Route whose dash was forgotten"


# Keys that may be repeated, in some places at least.
_REPEATABLE = ("", ITEM, "SET", "CLEAR", "LOG", "DO", "FILE", "INTENTS", "USE BEHAVIOR_PROFILE", "USE_BEHAVIOR_PROFILE")
_ACTION_BLOCKS = ("ON_START", "HOOKS", "ON_RETURN")
_HEADERS = ("AGENT", "SUPERVISOR", "BEHAVIOR_PROFILE")


def slips(sample: Sample, typist: Typist) -> Iterator[Slip]:
    for part in sample.parts:
        declarations = dict(_declarations(part))
        for key, kind in declarations.items():
            yield _copied(kind, key)
        for key in part.keys:
            if key not in declarations and _is_single(key):
                yield _section_again(key) if key.parent is part.root else _copied(Twice.KEY, key)
        for route in part.routes:
            yield replaced(Twice.DASH, route.written, " ", [route.lines])
        for actions in part.named("ACTIONS"):
            ids = [key.value for key in actions.below(ITEM) if key.name == "ID"]
            yield from (replaced(Twice.BUTTON, second, first.text, [first]) for first, second in pairwise(ids))
        for key, signature in part.tools.values():
            for first, second in pairwise(key.value.at(slot.name) for slot in signature.parameters):
                yield replaced(Twice.PARAMETER, second, first.text)


def _declarations(part: Part) -> Iterator[tuple[Key, Twice]]:
    tools = [tool.key for tool in part.tools.values()]
    others = part.root.below("ENTITIES", "LOOKUP_TABLES", "RETURN_HANDLERS", "ACTION_HANDLERS")
    for kind, keys in (
        (Twice.FIELD, part.fields),
        (Twice.GUARDRAIL, part.root.below("GUARDRAILS")),
        (Twice.TEMPLATE, part.root.below("TEMPLATES")),
        (Twice.ARGUMENT, [key for key in part.keys if key.under("WITH", "INPUT")]),
        (Twice.MEMORY, part.memory("SESSION", "PERSISTENT")),
        (Twice.DECLARATION, part.steps + tools + part.intents + others),
    ):
        yield from ((key, kind) for key in keys)


def _is_single(key: Key) -> bool:
    """Whether it is a section, or a key with a value of its own, that may stand only once."""
    if key.name in _REPEATABLE or key.first_line.text.lstrip().startswith(ITEM):
        return False
    if len(key.trail) == 1:
        return key.name not in _HEADERS
    is_action = key.name in ("CALL", "WHEN", "RESPOND") and not set(key.trail).isdisjoint(_ACTION_BLOCKS)
    return bool(key.value.text) and not is_action


def _copied(kind: Kind, key: Key) -> Slip:
    return added(kind, key.lines, key.lines.text, [key.first_line])


def _section_again(section: Key) -> Slip:
    """Its last entry gets a heading of its own, so that nothing but the section is said twice."""
    if len(section.children) < 2:
        return _copied(Twice.SECTION, section)
    return replaced(Twice.SECTION, section.children[-1].lines.part(0, 0), section.first_line.text, [section.first_line])
