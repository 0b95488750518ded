"""Text with `{{ }}` tags as a tree. grammar/templates.peg reads each tag; the blocks are nested here."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import Parsed, parse_expression
from abl_lsp.syntax.source import Source

# `{{x}}`, `{{#if x}}`, `{{else}}`, `{{else if x}}` and `{{/if}}`.
TagKind = Literal["value", "opener", "otherwise", "else_if", "closer"]
FaultKind = Literal["unclosed-tag", "malformed-tag", "unclosed-block", "mismatched-closer", "stray-tag"]

_KINDS: dict[str, TagKind] = {"opener": "opener", "otherwise": "otherwise", "else_if": "else_if", "closer": "closer"}
_CAPTURES = frozenset({*_KINDS, "body", "filter_name", "filter_arguments"})
_LOOKUP = "lookup"


class Verbatim(NamedTuple):
    """The text between tags, as written."""

    source: Source


class Filter(NamedTuple):
    """`| upper`. The vendor documents no arguments, so whatever follows the name stays as written."""

    name: Source
    arguments: Source


class TemplateTag(NamedTuple):
    """One `{{ }}`; `source` includes the braces. It holds an expression, a helper with arguments, or neither."""

    kind: TagKind
    source: Source
    # The `if` of `{{#if x}}` and of `{{/if}}`.
    block_name: str = ""
    expression: Parsed | None = None
    helper: Source | None = None
    arguments: tuple[Parsed, ...] = ()
    filters: tuple[Filter, ...] = ()
    # That of `{{lookup:table:key}}`, whose helper is `lookup`.
    table: Source | None = None

    def expressions(self) -> tuple[Parsed, ...]:
        return self.arguments if self.expression is None else (self.expression,)


class Branch(NamedTuple):
    """An opener or an `else`, and what stands between it and the next tag of its block."""

    head: TemplateTag
    body: tuple[Part, ...]


class Block(NamedTuple):
    """`{{#if x}}...{{else}}...{{/if}}`. With no closer, it runs to the end of whatever holds it."""

    head: TemplateTag
    body: tuple[Part, ...]
    # Each `else if` and `else`, in order.
    alternatives: tuple[Branch, ...]
    closer: TemplateTag | None

    @property
    def name(self) -> str:
        return self.head.block_name


class Fault(NamedTuple):
    """Something broken, with the text to underline.

    unclosed-tag: a `{{` with no `}}` of its own. malformed-tag: a tag with braces inside.
    unclosed-block: an opener with no closer. mismatched-closer: a closer that names another block than it ends.
    stray-tag: a closer or an `else` outside any block, or an `else` after the last one.
    """

    kind: FaultKind
    source: Source


class Braced(NamedTuple):
    """`{x}`, `${x}`, `{x}}` or `x}}`: text that may be meant as a tag."""

    source: Source
    # A path, or the call of a function.
    inside: str
    # It has one brace to open and two to close, and no JSON around it accounts for that.
    is_lopsided: bool


Part: TypeAlias = Verbatim | TemplateTag | Block | Fault


class Template(NamedTuple):
    """A text as its parts, which together hold each of its characters once."""

    # With any quotes that stand around it, which are then the first and last characters of its text.
    source: Source
    # A broken or stray tag stands among them as its fault. An unclosed or mismatched block stands as a block.
    parts: tuple[Part, ...]
    # All tags and all faults, at any depth, in the order of the text.
    tags: tuple[TemplateTag, ...]
    faults: tuple[Fault, ...]
    braced: tuple[Braced, ...]
    # The third brace of `{{{x}}` or `{{x}}}`, if the text has no other outside its tags.
    spare_brace: Source | None

    @property
    def has_blocks(self) -> bool:
        return any(tag.kind == "opener" for tag in self.tags)

    def blocks(self) -> Iterator[Block]:
        """At any depth."""
        pending = list(self.parts)
        while pending:
            if isinstance(part := pending.pop(), Block):
                yield part
                pending += [*part.body, *(inner for branch in part.alternatives for inner in branch.body)]

    def expressions(self) -> Iterator[Parsed]:
        """The expression in each tag; for a helper such as `add n 1`, each argument."""
        for tag in self.tags:
            yield from tag.expressions()


def parse_template(source: Source) -> Template:
    """The tree of any text. Raises LimitError if a tag is too long or the blocks nest too deep."""
    nesting = _Nesting()
    tags = []
    braced: list[Braced] = []
    texts: list[Source] = []
    has_spare_closer = source.text.count("}") > source.text.count("{")
    for piece in _pieces(source):
        if isinstance(piece, TemplateTag):
            tags.append(piece)
            nesting.add_tag(piece)
        elif isinstance(piece, Fault):
            nesting.add_fault(piece)
        else:
            nesting.parts.append(piece)
            texts.append(piece.source)
            if "{" in piece.source.text:
                braced += _braced(piece.source, has_spare_closer)
    if has_spare_closer and not any("{" in piece.text for piece in texts):
        braced += (found for piece in texts for found in _unopened(piece))
    while nesting.open_blocks:
        nesting.end_block(None)
    faults = sorted(nesting.faults, key=lambda fault: (fault.source.row, fault.source.column))
    return Template(
        source, tuple(nesting.parts), tuple(tags), tuple(faults), tuple(braced), _spare_brace(source, tags, texts)
    )


def _braced(source: Source, has_spare_closer: bool) -> Iterator[Braced]:
    text, closing = source.text, -1
    while (opening := text.find("{", closing + 1)) >= 0 and (closing := text.find("}", opening)) >= 0:
        opening = text.rfind("{", opening, closing)
        inside = text[opening + 1 : closing]
        if peg.is_token("templates", "braced_path", inside) or peg.is_token("templates", "braced_call", inside):
            is_lopsided = has_spare_closer and text.startswith("}}", closing)
            start = opening - 1 if text.endswith("$", 0, opening) and not is_lopsided else opening
            yield Braced(source.slice(start, closing + (2 if is_lopsided else 1)), inside.strip(), is_lopsided)


def _unopened(source: Source) -> Iterator[Braced]:
    """The first `x}}` of a text in which no brace opens."""
    ahead, closer, _ = source.text.partition("}}")
    word = ahead[-200:].rpartition(" ")[2].lstrip("\"'")
    if closer and peg.is_token("templates", "braced_path", word):
        yield Braced(source.slice(len(ahead) - len(word), len(ahead) + 2), word, is_lopsided=False)


def _spare_brace(source: Source, tags: list[TemplateTag], texts: list[Source]) -> Source | None:
    if (at := source.text.find("{{{")) < 0 and (at := source.text.find("}}}")) >= 0:
        at += 2
    if at < 0 or not tags or sum(piece.text.count("{") + piece.text.count("}") for piece in texts) != 1:
        return None
    return source.slice(at, at + 1)


def leading_path(text: str) -> str:
    """The path that a text starts with, with any spaces ahead of it; empty if there is none."""
    lengths = range(min(len(text), 200), 0, -1)
    return next((text[:end].rstrip() for end in lengths if peg.is_token("templates", "braced_path", text[:end])), "")


def binding_parameters(source: Source, rule: str) -> list[Source]:
    """The names in the `{id}` of a URL or the `:id` of a query. Raises LimitError if the text is too long."""
    found = peg.captures("templates", rule, source.text, {"parameter"})
    return [source.slice(start, end) for _, start, end in found or ()]


def looked_up_table(source: Source, rule: Literal["lookup_body", "lookup_source"]) -> Source | None:
    """The name of the table, if the text is a lookup of this form."""
    found = peg.captures("templates", rule, source.text, {"table"}) if source.text.startswith(_LOOKUP) else None
    return source.slice(found[0].start, found[0].end) if found else None


def _pieces(source: Source) -> Iterator[Verbatim | TemplateTag | Fault]:
    text, done = source.text, 0
    # Tag by tag: one packrat table for a whole prompt would be large.
    while (closing := _next_closing(text, done)) >= 0:
        opening = text.rfind("{{", done, closing)
        yield from _untagged(source, done, opening)
        done = closing + 2
        yield _read_tag(source.slice(opening, done))
    yield from _untagged(source, done, len(text))


def _next_closing(text: str, start: int) -> int:
    """The offset of the first `}}` that follows a `{{`, or -1. Alone, `}}` is text, as it is in JSON."""
    opening = text.find("{{", start)
    return text.find("}}", opening) if opening >= 0 else -1


def _untagged(source: Source, start: int, end: int) -> Iterator[Verbatim | Fault]:
    while (opening := source.text.find("{{", start, end)) >= 0:
        if opening > start:
            yield Verbatim(source.slice(start, opening))
        start = opening + 2
        yield Fault("unclosed-tag", source.slice(opening, start))
    if end > start:
        yield Verbatim(source.slice(start, end))


class _Outline(NamedTuple):
    """What the grammar finds in a tag, by offsets."""

    kind: TagKind
    block_name: str
    body: tuple[int, int] | None
    # For each filter: where its name starts, where that ends, and where its arguments end.
    filters: tuple[tuple[int, int, int], ...]


def _outline(tag: str) -> _Outline | None:
    # Most tags are a body alone, and that one rule costs a tenth of the whole.
    if peg.is_token("templates", "plain_tag", tag):
        return _Outline("value", "", (2, len(tag) - 2), ())
    found = peg.captures("templates", "tag", tag, _CAPTURES)
    if found is None:
        return None
    kind: TagKind = "value"
    block_name, body, filters, name_start = "", None, [], 0
    for rule, start, end in found:
        if rule in _KINDS:
            kind = _KINDS[rule]
            if kind in ("opener", "closer"):
                block_name = tag[start + 1 : end].rstrip()
        elif rule == "body":
            body = start, end
        elif rule == "filter_name":
            name_start = start
        else:
            filters.append((name_start, start, end))
    return _Outline(kind, block_name, body, tuple(filters))


def _read_tag(source: Source) -> TemplateTag | Fault:
    outline = _outline(source.text)
    if outline is None:
        return Fault("malformed-tag", source)
    if outline.body is None:
        return TemplateTag(outline.kind, source, outline.block_name)
    filters = tuple(
        Filter(source.slice(start, name_end), source.slice(name_end, end).stripped())
        for start, name_end, end in outline.filters
    )
    body = source.slice(*outline.body).unescaped().stripped()
    if table := looked_up_table(body, "lookup_body"):
        helper = body.slice(0, len(_LOOKUP))
        return TemplateTag(outline.kind, source, outline.block_name, helper=helper, filters=filters, table=table)
    parsed = parse_expression(body)
    call = None if parsed.tree else peg.captures("templates", "helper_call", body.text, {"helper", "argument"})
    if call is None:
        return TemplateTag(outline.kind, source, outline.block_name, expression=parsed, filters=filters)
    helper, *words = (body.slice(start, end) for _, start, end in call)
    arguments = tuple(parse_expression(word) for word in words)
    return TemplateTag(outline.kind, source, outline.block_name, helper=helper, arguments=arguments, filters=filters)


class _OpenBlock(NamedTuple):
    name: str
    # The parts that the block will join.
    outside: list[Part]
    branches: list[tuple[TemplateTag, list[Part]]]


class _Nesting:
    """Pairs openers with closers. `parts` is the list that the next piece joins."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.faults: list[Fault] = []
        self.open_blocks: list[_OpenBlock] = []

    def add_fault(self, fault: Fault) -> None:
        self.parts.append(fault)
        self.faults.append(fault)

    def add_tag(self, tag: TemplateTag) -> None:
        if tag.kind == "value":
            self.parts.append(tag)
        elif tag.kind == "opener":
            if len(self.open_blocks) == peg.MAX_NESTING:
                raise peg.LimitError(peg.TOO_DEEP)
            self.open_blocks.append(_OpenBlock(tag.block_name, self.parts, []))
            self._start_branch(tag)
        elif self.open_blocks and tag.kind == "closer":
            self._close(tag)
        elif self.open_blocks and not self._is_past_else():
            self._start_branch(tag)
        else:
            self.add_fault(Fault("stray-tag", tag.source))

    def _is_past_else(self) -> bool:
        head, _ = self.open_blocks[-1].branches[-1]
        return head.kind == "otherwise"

    def _start_branch(self, head: TemplateTag) -> None:
        self.parts = []
        self.open_blocks[-1].branches.append((head, self.parts))

    def _close(self, closer: TemplateTag) -> None:
        """End the nearest block of the closer's name; if there is none, the innermost."""
        if any(block.name == closer.block_name for block in self.open_blocks):
            while self.open_blocks[-1].name != closer.block_name:
                self.end_block(None)
        else:
            self.faults.append(Fault("mismatched-closer", closer.source))
        self.end_block(closer)

    def end_block(self, closer: TemplateTag | None) -> None:
        block = self.open_blocks.pop()
        first, *alternatives = (Branch(head, tuple(body)) for head, body in block.branches)
        if closer is None:
            self.faults.append(Fault("unclosed-block", first.head.source))
        self.parts = block.outside
        self.parts.append(Block(first.head, first.body, tuple(alternatives), closer))
