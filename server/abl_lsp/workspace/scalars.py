"""The keys and values of a JSON or YAML file, each with the way to it and its place."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from abl_lsp.text import File, Span

# The json module keeps no positions. Once it has accepted the text, these are all that the text can hold.
_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}]|[^\s\[\]{}",:]+')
_MOST_LEVELS = 64


class MalformedError(Exception):
    """The file is not JSON, or not YAML."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


class Scalar(NamedTuple):
    # The keys and list positions that lead to it. That of a key ends in the key itself.
    path: tuple[str | int, ...]
    is_key: bool
    text: str
    # Inside any quotes.
    span: Span


class Collection(NamedTuple):
    """A map or a list."""

    path: tuple[str | int, ...]
    is_map: bool
    has_brackets: bool
    # That of its opening bracket, or else of its first entry.
    line: int
    # The line and column behind its last entry, or behind its opening bracket if it has none.
    content_end: tuple[int, int] = (0, 0)


class Outline(NamedTuple):
    scalars: list[Scalar]
    # In the order in which they end.
    collections: list[Collection]


class _Token(NamedTuple):
    # `{`, `[`, `end` or `scalar`.
    kind: str
    text: str = ""
    start: int = 0
    end: int = 0
    # Behind any closing quote, where that is not `end`.
    outer_end: int = 0


def scalars(file: File) -> list[Scalar]:
    """In the order of the text; none for an empty file. Raises MalformedError."""
    return outline(file).scalars


def outline(file: File) -> Outline:
    """Raises MalformedError."""
    content = "\n".join(file.text.lines)
    starts = [0, *accumulate(len(line) + 1 for line in file.text.lines)]

    def position(offset: int) -> tuple[int, int]:
        line = bisect_right(starts, min(offset, len(content))) - 1
        return line, offset - starts[line]

    found, reached = Outline([], []), 0
    # The collections that are open, and how many keys and values each has had.
    opened: list[Collection] = []
    counts: list[int] = []
    path: list[str | int] = []
    for token in _json_tokens(content) if file.path.endswith(".json") else _yaml_tokens(content):
        if token.kind == "end":
            found.collections.append(opened[-1]._replace(content_end=position(reached)))
            reached = token.end if opened[-1].has_brackets else reached
            del opened[-1], counts[-1], path[-1]
            continue
        reached = token.outer_end or token.end
        is_key = bool(opened) and opened[-1].is_map and counts[-1] % 2 == 0
        if opened:
            path[-1] = token.text if is_key else path[-1] if opened[-1].is_map else counts[-1]
            counts[-1] += 1
        if token.kind == "scalar":
            span = Span(*position(token.start), *position(token.end))
            found.scalars.append(Scalar(tuple(path), is_key, token.text, span))
        elif len(opened) == _MOST_LEVELS:
            raise MalformedError(position(token.start)[0], f"It nests more than {_MOST_LEVELS} levels deep.")
        else:
            has_brackets = content.endswith(token.kind, token.start, token.end)
            opened.append(Collection(tuple(path), token.kind == "{", has_brackets, position(token.start)[0]))
            counts.append(0)
            path.append("")
    return found


def _json_tokens(content: str) -> Iterator[_Token]:
    try:
        json.loads(content if content.strip() else "{}")
    except json.JSONDecodeError as error:
        raise MalformedError(error.lineno - 1, f"It is not valid JSON: {error.msg.removesuffix(' at')}.") from None
    except (ValueError, RecursionError):
        raise MalformedError(0, "It nests too deep, or has a number that is too long.") from None
    for match in _JSON_TOKEN.finditer(content):
        if match[0] in "{[":
            yield _Token(match[0], "", *match.span())
        elif match[0] in "}]":
            yield _Token("end", "", *match.span())
        elif match[0].startswith('"'):
            yield _Token("scalar", json.loads(match[0]), match.start() + 1, match.end() - 1, match.end())
        else:
            yield _Token("scalar", match[0], *match.span())


def _yaml_tokens(content: str) -> Iterator[_Token]:
    import yaml  # here, since few projects have a manifest in YAML

    try:
        for event in yaml.parse(content, yaml.SafeLoader):
            assert event.start_mark and event.end_mark
            start, end = event.start_mark.index, event.end_mark.index
            if isinstance(event, yaml.CollectionStartEvent):
                yield _Token("{" if isinstance(event, yaml.MappingStartEvent) else "[", "", start, end)
            elif isinstance(event, yaml.CollectionEndEvent):
                yield _Token("end", "", start, end)
            elif isinstance(event, yaml.AliasEvent):
                yield _Token("scalar", content[start:end], start, end)
            elif isinstance(event, yaml.ScalarEvent):
                # The event also covers quotes, and any anchor or tag.
                inner = content.rfind(event.value, start, end)
                span = (inner, inner + len(event.value)) if inner >= 0 else (start, end)
                yield _Token("scalar", event.value, *span, end)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        line = content.count("\n", 0, mark.index) if mark else 0
        raise MalformedError(line, f"It is not valid YAML: {problem or 'it has a control character'}.") from None
