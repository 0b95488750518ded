"""The agents that are measured: valid both as ABL and as YAML, and with no line written twice.

A line that the language repeats, such as `REASONING: false`, is made distinct by its trailing blanks, since a
comment there can change what ABL means. So no cache that is keyed by a line's text can flatter a result.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path

TOPICS = ("parcel", "invoice", "refund", "address")
AGENT_LINES = 200


def write_project(folder: Path, agents: int, first_lines: int = AGENT_LINES) -> Path:
    """A tree in which each agent hands off to four others. Gives the file of the first."""
    (folder / "agents").mkdir(parents=True)
    (folder / "project.json").write_text('{"format_version": "2.0"}\n')
    for number in range(agents):
        children = range(number * len(TOPICS) + 1, min((number + 1) * len(TOPICS) + 1, agents))
        text = agent(number, children, AGENT_LINES if number else first_lines)
        (folder / "agents" / f"desk-{number}.agent.abl").write_text(text)
    return folder / "agents" / "desk-0.agent.abl"


def agent(number: int, children: range, length: int) -> str:
    lines = [*_header(number), *_memory(children), *_handoffs(children), "FLOW:", f"  entry_point: {_step_name(0)}"]
    for index in count():
        step = _step(number, index)
        if len(lines) + len(step) + 4 > length:
            break
        lines += step
    lines += [f"  {_step_name(index)}:", "    REASONING: false", '    RESPOND: "That is all."', "    THEN: COMPLETE"]
    notes = [f"# Reviewed in week {week}." for week in range(length - len(lines))]
    return "".join(f"{line}\n" for line in _distinct(notes + lines))


def _distinct(lines: list[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for line in lines:
        earlier = f"{seen[line]:b}" if seen[line] else ""
        yield line + earlier.replace("1", " ").replace("0", "\t")
        seen[line] += 1


def _paths(child: int) -> list[str]:
    return [f"workflow.{topic}_{child}_reference" for topic in TOPICS[:2]]


def _header(number: int) -> list[str]:
    granted = " and ".join(f"{{{{granted_memory.{path}}}}}" for path in _paths(number))
    return [f"AGENT: Desk_{number}", f'GOAL: "Settle the case of {granted if number else "a customer"}"']


def _memory(children: range) -> Iterator[str]:
    yield from ("MEMORY:", "  persistent:") if children else ()
    for path in (path for child in children for path in _paths(child)):
        yield f"    - PATH: {path}"
        yield "      SCOPE: execution_tree"
        yield "      TYPE: string"
        yield f'      DEFAULT_VALUE: "no {path.partition(".")[2]}"'


def _handoffs(children: range) -> Iterator[str]:
    yield from ("HANDOFF:",) if children else ()
    for child in children:
        yield f"  - TO: Desk_{child}"
        yield f'    WHEN: "the customer asks for desk {child}"'
        yield "    CONTEXT:"
        yield "      history: last_4"
        yield "      memory_grants:"
        yield from (f"        - path: {path}" for path in _paths(child))
        yield "    RETURN: true"


def _step_name(index: int) -> str:
    return f"{('ask', 'price', 'confirm')[index % 3]}_{index // 3}_details"


def _step(number: int, index: int) -> list[str]:
    """In turn a question, a sum and a choice."""
    item = f"{TOPICS[index // 3 % len(TOPICS)]}_{number}_{index // 3}"
    following = _step_name(index + 1)
    bodies = (
        [
            "GATHER:",
            f"  - {item}: required",
            f'    prompt: "How many of item {index} do you need from desk {number}?"',
            "    type: number",
            f"THEN: {following}",
        ],
        [
            f"SET: {item}_total = ROUND(MUL({item}, {index}.5), 2)",
            f"RESPOND: \"{{{{{item}}}}} of them come to {{{{FORMAT_CURRENCY({item}_total, 'EUR')}}}}.\"",
            f"THEN: {following}",
        ],
        [
            f'RESPOND: "Shall I add {{{{{item}}}}} to the order?"',
            "ON_INPUT:",
            f'  - IF: input contains "yes" AND {item}_total < {index}00',
            f"    THEN: {following}",
            "  - ELSE:",
            f'    RESPOND: "Then {{{{{item}_total}}}} is not charged."',
            f"    THEN: {_step_name(index - 2)}",
        ],
    )
    return [f"  {_step_name(index)}:", *(f"    {line}" for line in ["REASONING: false", *bodies[index % 3]])]
