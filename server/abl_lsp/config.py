"""`abl-lsp.toml`: the settings that the editor and `check` share.

exclude = ["drafts/", "*.old.abl"]
baseline = "abl-baseline.json"

[severity]
unknown-key = "error"

[known]
keys = ["NEW_KEY", "EXECUTION.new_option"]

[external]
agents = ["Billing"]
tools = ["find_order"]
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any, NamedTuple

from abl_lsp.baseline import Baseline
from abl_lsp.patterns import Patterns
from abl_lsp.text import Text

CONFIG_NAME = "abl-lsp.toml"
LEVELS = ("error", "warning", "info", "hint", "off")
_OUTSIDE_TABLES = ("exclude", "baseline")
_LISTS = {"": ("exclude",), "known": ("keys",), "external": ("agents", "tools")}


class Mistake(NamedTuple):
    line: int
    message: str


class Config:
    def __init__(self, path: str = "", content: str = "") -> None:
        self.path = path
        self.text = Text(content)
        self.mistakes: list[Mistake] = []
        self.severity: dict[str, str] = {}
        self.baseline_path = ""
        # The workspace reads that file.
        self.baseline: Baseline | None = None
        self._lists: dict[str, list[str]] = {}
        if content:
            self._read(content)
        self.exclude = Patterns(os.path.dirname(path), map(_as_ignore_line, self._lists.get("exclude", ())))
        self.known_keys = frozenset(self._lists.get("keys", ()))
        self.external_agents = frozenset(self._lists.get("agents", ()))
        self.external_tools = frozenset(self._lists.get("tools", ()))

    def with_baseline(self, baseline: Baseline | None) -> Config:
        changed = copy(self)
        changed.baseline = baseline
        return changed

    def with_default_levels(self, levels: dict[str, str]) -> Config:
        """With these severities for the codes to which the file gives none."""
        changed = copy(self)
        changed.severity = levels | self.severity
        return changed

    def level_of(self, names: Iterable[str]) -> str | None:
        """The severity that is set for a code with these names, if any is."""
        return next((self.severity[name] for name in names if name in self.severity), None)

    def _read(self, content: str) -> None:
        import tomllib  # here, since most runs have no file to read

        try:
            data = tomllib.loads("\n".join(self.text.lines))
        except (ValueError, RecursionError) as error:
            cause, _, where = str(error).partition(" (at ")
            line = re.search(r"line (\d+)", where)
            last = len(Text(content.rstrip()).lines)
            self.mistakes.append(Mistake((int(line[1]) if line else last) - 1, f"This is not valid TOML: {cause}."))
            return
        for table, key, value in self._settings(data):
            if table and key in _OUTSIDE_TABLES:
                self._report(table, key, f"'{key}' belongs to [{table}] here. Move it above the first table.")
            elif key == "baseline" and isinstance(value, str) and value.isprintable() and value:
                self.baseline_path = os.path.normpath(os.path.join(os.path.dirname(self.path), value))
            elif key == "baseline":
                self._report(table, key, "'baseline' must be the path of a file, in quotes.")
            elif table == "severity" and value in LEVELS:
                self.severity[key] = value
            elif table == "severity":
                self._report(table, key, f"The severity of '{key}' must be one of {', '.join(LEVELS)}.")
            elif key not in _LISTS[table]:
                known = _LISTS[table] if table else (*_OUTSIDE_TABLES, "[severity]", "[known]", "[external]")
                self._report(table, key, f"'{key}' is not a setting here. Use {', '.join(known)}.")
            elif isinstance(value, list) and all(isinstance(item, str) for item in value):
                self._lists[key] = value
                if key == "exclude" and any(item.startswith("!") or "\\" in item for item in value):
                    self._report(table, key, "A pattern cannot start with '!', and its folders are separated by '/'.")
            else:
                self._report(table, key, f"'{key}' must be a list of strings.")

    @staticmethod
    def _settings(data: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
        for name, value in data.items():
            if name in ("severity", "known", "external") and isinstance(value, dict):
                yield from ((name, key, inner) for key, inner in value.items())
            else:
                yield "", name, value

    def _report(self, table: str, key: str, message: str) -> None:
        self.mistakes.append(Mistake(self.line_of(table, key), message))

    def line_of(self, table: str, key: str) -> int:
        """tomllib keeps no positions, so the key is looked for from its table's header on."""
        line = 0
        for name in filter(None, (table, key)):
            written = re.compile(rf"""(?<![\w-]){re.escape(name)}["']?\s*[=\].]""")
            lines = enumerate(self.text.lines[line:], line)
            line = next((number for number, text in lines if written.search(text.partition("#")[0])), line)
        return line


def _as_ignore_line(pattern: str) -> str:
    """Unlike `.gitignore`, the settings have no comments, and take `./drafts` or `a//b` as a shell would."""
    line = "/".join(part for part in pattern.split("/") if part not in ("", "."))
    if not line:
        return ""
    start = "/" if "/" in pattern.rstrip("/") else "**/"
    return start + line + ("/" if pattern.endswith("/") else "")


DEFAULT_CONFIG = Config()
