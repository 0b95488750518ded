"""The codes of the last release. Each is marked `fix` if its example had one."""

from pathlib import Path

_LINES = Path(__file__).with_name("released_codes.txt").read_text().splitlines()
RELEASED = {name: mark for name, _, mark in (line.partition(" ") for line in _LINES)}
