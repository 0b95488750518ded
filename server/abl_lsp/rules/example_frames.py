"""For examples that only make sense deep inside a document."""

from __future__ import annotations

from textwrap import dedent


def framed(frame: str, diff: str) -> str:
    """An example: `diff`, indented to stand where `frame` has the line `...`."""
    lines = []
    for line in dedent(frame).strip("\n").split("\n"):
        if line.strip() == "...":
            lines += [changed[:2] + line[:-3] + changed[2:] for changed in dedent(diff).strip("\n").split("\n")]
        else:
            lines.append(f"  {line}")
    return "\n".join(lines)
