"""The small project that the protocol and workspace tests work on."""

import re

DESK, BILLING = "agents/desk.agent.abl", "agents/billing.agent.abl"
DESK_TEXT = """\
AGENT: Desk
GOAL: "Help"
MEMORY:
  persistent:
    - PATH: workflow.total
      SCOPE: execution_tree
      DEFAULT: 0
HANDOFF:
  - TO: Billing
    WHEN: input == "pay"
    CONTEXT:
      memory_grants:
        - path: workflow.total
          access: readwrite
"""
BILLING_TEXT = """\
AGENT: Billing
GOAL: "Settle bills"
ON_START:
  SET: granted_memory.workflow.total = ABS(-1)
"""
SHOP = {"project.json": "{}", DESK: DESK_TEXT, BILLING: BILLING_TEXT}
# With this in Desk, Billing has a finding.
READ_ONLY_DESK = DESK_TEXT.replace("readwrite", "read")
RETIRED_DESK = DESK_TEXT.partition("memory_grants")[0] + "grant_memory: [workflow.total]\n"
UNKNOWN_AGENT, READ_ONLY = "INVALID_HANDOFF_TARGET", "write-to-read-only-grant"
_UNIT_SIZES = {"utf-8": 1, "utf-16": 2, "utf-32": 4}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def crowd(count):
    """Enough agents to make indexing take a while."""
    steps = "".join(f'  s{n}:\n    REASONING: false\n    RESPOND: "{n}"\n    THEN: s{n + 1}\n' for n in range(30))
    flow = steps.replace("s30", "COMPLETE")
    return {f"agents/a{n}.agent.abl": f'AGENT: A{n}\nGOAL: "Wait"\nFLOW:\n{flow}' for n in range(count)}


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def position(text, offset, encoding="utf-16"):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    units = len(lines[-1].encode(encoding if encoding == "utf-8" else f"{encoding}-le")) // _UNIT_SIZES[encoding]
    return {"line": len(lines) - 1, "character": units}


def range_of(text, part, encoding="utf-16"):
    """Of the last place where the text has this part."""
    start = text.rindex(part)
    return {"start": position(text, start, encoding), "end": position(text, start + len(part), encoding)}


def applied(text, edits):
    """For ASCII text."""
    starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def offset(point):
        return starts[point["line"]] + point["character"]

    for edit in reversed(sorted(edits, key=lambda edit: offset(edit["range"]["start"]))):  # noqa: C413 (keeps ties)
        text = text[: offset(edit["range"]["start"])] + edit["newText"] + text[offset(edit["range"]["end"]) :]
    return text
