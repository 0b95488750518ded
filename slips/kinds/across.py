"""A change that is wrong only in the light of another file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from slips.outline import Key, Stretch
from slips.reads import formulas
from slips.sample import Grant, Part, Sample, target_of
from slips.slip import Kind, Slip, Typist, added, removed, replaced
from slips.variables import GRANTED


class Across(Kind):
    SCOPE = "Declarations of a path differ in scope"
    TYPE = "Declarations of a path differ in type"
    SENSITIVITY = "Declarations of a path differ in sensitivity"
    ONWARD_WRITE = "Write granted onward from a read"
    UNWRITTEN_PATH = "Granted path that nothing writes"
    UNWRITTEN_VARIABLE = "Granted session variable that nothing writes"
    PARTLY_GRANTED = "Read that only some routes grant"
    DRIFTED_PARAMETER = "Copy of a tool: a parameter's name or type"
    DRIFTED_RESULT = "Copy of a tool: a field of the result"
    DRIFTED_DESCRIPTION = "Copy of a tool: the description"
    BROKEN_MANIFEST = "`project.json` is no JSON"
    ENTRY_AGENT = "`project.json` names a missing entry agent"
    GONE_PATH = "`project.json` names a missing file"
    LOCALE_KEY = "Locale key that no catalogue has"


def slips(sample: Sample, typist: Typist) -> Iterator[Slip]:
    yield from _in_declarations(sample)
    yield from _in_manifest(sample.manifest, typist)
    for agent in sample.agents.values():
        yield from _onward_writes(sample, agent)
        yield from _unwritten(sample, agent)
        yield from _partly_granted(sample, agent)
        yield from _drifted(sample, agent, typist)
        yield from _locale_keys(sample, agent, typist)


def _other_type(name: str) -> str:
    return "number" if name == "string" else "string"


def _in_declarations(sample: Sample) -> Iterator[Slip]:
    by_path: dict[str, list[Key]] = defaultdict(list)
    for agent in sample.agents.values():
        for entry in agent.memory("PERSISTENT"):
            by_path[entry.label.text].append(entry)
    for entries in (entries for entries in by_path.values() if len(entries) > 1):
        about = [entry.lines for entry in entries]
        for entry in entries:
            if scope := entry.child("SCOPE"):
                yield replaced(Across.SCOPE, scope.value, "project" if scope.value.text == "user" else "user", about)
            if declared := entry.child("TYPE"):
                yield replaced(Across.TYPE, declared.value, _other_type(declared.value.text), about)
            if flag := entry.child("SENSITIVE"):
                yield replaced(Across.SENSITIVITY, flag.value, "false" if flag.value.text == "true" else "true", about)
            else:
                indent = " " * (entry.children[0].written.start - entry.lines.start)
                yield added(Across.SENSITIVITY, entry.lines, f"{indent}SENSITIVE: true\n", about)


def _grants_to(sample: Sample, agent: Part, path: str) -> list[Grant]:
    grants = (grant for caller in sample.agents.values() for grant in caller.grants)
    return [grant for grant in grants if grant.path == path and target_of(grant.route) == agent.name]


def _reads(agent: Part, path: str) -> list[Stretch]:
    return [read for formula in formulas(agent) for read in formula.paths() if read.text == GRANTED + path]


def _onward_writes(sample: Sample, agent: Part) -> Iterator[Slip]:
    for onward in agent.grants:
        received = _grants_to(sample, agent, onward.path)
        if onward.is_writable and len(received) == 1 and received[0].is_writable:
            item = received[0].item
            for access in item.lines.find(r"\breadwrite\b"):
                yield replaced(Across.ONWARD_WRITE, access, "read", [item.lines, onward.item.lines])


def _unwritten(sample: Sample, owner: Part) -> Iterator[Slip]:
    """The one line that writes it is deleted. What outlasts a conversation may be written elsewhere, and is left."""
    shared = [entry for entry in owner.memory("PERSISTENT") if entry.get("SCOPE") == "execution_tree"]
    for entry in owner.memory("SESSION") + shared:
        path = entry.label.text
        grants = [grant for grant in owner.grants if grant.path == path and target_of(grant.route) in sample.agents]
        reads = [read for grant in grants for read in _reads(sample.agents[target_of(grant.route)], path)]
        writers = [key for agent in sample.agents.values() for key in _writers(agent, path)]
        if reads and len(writers) == 1 and not entry.child("INITIAL", "DEFAULT", "DEFAULT_VALUE"):
            kind = Across.UNWRITTEN_PATH if entry in shared else Across.UNWRITTEN_VARIABLE
            about = [entry.lines, *reads, *(grant.item.lines for grant in grants)]
            yield removed(kind, [_with_emptied(writers[0])], about)


def _writers(agent: Part, path: str) -> list[Key]:
    sets = [key for key, target, _ in agent.assignments if target.text.removeprefix(GRANTED) == path]
    mapped = [key for key in agent.keys if (key.under("RETURNS", "MAP") or key.name == "AS") and key.value.text == path]
    stores = [key for key in agent.named("STORE") if key.value.text.endswith(f"-> {path}")]
    return sets + mapped + stores + [field for field in agent.fields if field.label.text == path]


def _with_emptied(key: Key) -> Stretch:
    """Its lines, and those of the keys that would have nothing left below them."""
    while key.parent and len(key.parent.children) == 1 and not key.parent.value.text:
        key = key.parent
    return key.lines


def _partly_granted(sample: Sample, agent: Part) -> Iterator[Slip]:
    for path in sorted({grant.path for caller in sample.agents.values() for grant in caller.grants}):
        grants, reads, name = _grants_to(sample, agent, path), _reads(agent, path), re.escape(GRANTED + path)
        is_guarded = agent.root.lines.find(rf"(?:#if |COALESCE\(|FIRST_NON_EMPTY\(|has\(){name}|{name} IS ")
        if len(grants) > 1 and reads and not is_guarded:
            for grant in grants:
                yield removed(Across.PARTLY_GRANTED, [_with_emptied(grant.item)], [grant.route.lines, *reads])


def _drifted(sample: Sample, agent: Part, typist: Typist) -> Iterator[Slip]:
    for name, (key, signature) in agent.tools.items():
        if name not in sample.library:
            continue
        about = [key.lines, sample.library[name].key.lines]
        for slot in signature.parameters:
            yield from typist.misspell(Across.DRIFTED_PARAMETER, key.value.at(slot.name), about)
            if slot.type and slot.type.kind == "name" and not slot.default:
                written = key.value.at(slot.type.source)
                yield replaced(Across.DRIFTED_PARAMETER, written, _other_type(written.text), about)
        if signature.result:
            for field in key.value.at(signature.result.source).find(r"(\w+)\??:"):
                yield from typist.misspell(Across.DRIFTED_RESULT, field, about)
        if description := key.child("DESCRIPTION"):
            yield replaced(Across.DRIFTED_DESCRIPTION, description.value, '"An older description"', about)


def _in_manifest(manifest: Stretch, typist: Typist) -> Iterator[Slip]:
    for comma in manifest.find(r"(,)\n"):
        yield replaced(Across.BROKEN_MANIFEST, comma, "", [manifest])
    for last in manifest.find(r"(\S)\n *\}"):
        yield added(Across.BROKEN_MANIFEST, last, ",", [manifest])
    for name in manifest.find(r'"entry_agent": *"(\w+)"'):
        yield from typist.misspell(Across.ENTRY_AGENT, name)
    # On some disks a file's name may be in any case.
    for stem in manifest.find(r'"path": *"[^"]*/(\w+)[^"/]*"'):
        yield from typist.misspell(Across.GONE_PATH, stem, case_matters=False)


def _locale_keys(sample: Sample, agent: Part, typist: Typist) -> Iterator[Slip]:
    catalogues = "".join(text for path, text in sample.files.items() if path.startswith("locales/"))
    reads = [path for formula in formulas(agent) for path in formula.paths() if path.text.startswith("locale.")]
    keys = [name for key in agent.named("MESSAGE_KEY") for name in key.value.names()]
    for name in reads + keys:
        if f'"{name.text.removeprefix("locale.")}"' in catalogues:
            yield from typist.misspell(Across.LOCALE_KEY, name)
