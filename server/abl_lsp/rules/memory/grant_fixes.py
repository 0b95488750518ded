"""The fixes for grants: rewriting a list, declaring a path, and changing its access."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from abl_lsp.document.entry import TREE, with_parents
from abl_lsp.document.unit import Unit
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.declaring import declare, declare_like, declare_new
from abl_lsp.rules.findings import Fix
from abl_lsp.rules.wording import quote, series
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.grants import grant_use, received
from abl_lsp.semantics.links import allows_writing, incoming
from abl_lsp.semantics.memory import Declaration, MemoryFact, declarers, memory
from abl_lsp.semantics.payload import sent_values
from abl_lsp.semantics.routes import Grant, GrantList, Route
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Edit

_PATH = re.compile(r"\w+(?:\.\w+)*")


def _cased(key: str, beside: Node) -> str:
    """YAML keys are lower case."""
    return key.lower() if beside.chunk.file.path.lower().endswith(".yaml") else key


def _list_key(route: Route) -> str:
    return _cased("MEMORY_GRANTS", route.node) if route.is_delegation else "memory_grants"


def add_to_route(route: Route, items: str, *, leaving: GrantList | None = None, comment: str = "") -> list[Edit]:
    """Put `- path:` items where they take effect, creating the list and CONTEXT if need be."""
    live = next((held.node for held in route.grant_lists if held.standing == "live" and held is not leaving), None)
    if live is not None:
        return edits.append_element(live, f"{comment}\n{items}" if comment else items)
    block = edits.block(f"{_list_key(route)}: {comment}".rstrip(), items)
    context = route.node.child("CONTEXT")
    if not route.is_delegation and context is not None:
        return edits.append_element(context, block)
    if not route.is_delegation:
        block = edits.block(_cased("CONTEXT:", route.node), block)
    if leaving is not None and leaving.node.parent is route.node:
        return [_overwrite(leaving.node, block)]
    return [] if route.node.expanded else [edits.append_child(route.node, block)]


def _overwrite(node: Node, text: str) -> Edit:
    return edits.replace(node.place, edits.indent(text, edits.indentation(node), node.chunk.file).lstrip())


def rewrite_list(unit: Unit, view: View, route: Route, held: GrantList) -> Iterator[Fix]:
    """For a retired key, bare strings and a misplaced list alike: the same grants, in the right form and place."""
    key = _list_key(route)
    if held.standing == "misplaced":
        yield Fix(f"Make these grants take effect, as {key}", _rewrite(route, held, set()), preferred=True)
        return
    use = grant_use(view, route.target)
    targets = with_parents(use.written if use else ())
    written = {grant.path for grant in held.grants if grant.is_bare and grant.path in targets}
    written -= {grant.path for grant in route.grants if grant.asks_to_write}
    is_whole = all(_PATH.fullmatch(grant.written) for grant in held.grants) and not is_half_typed(held.node)
    # Whether a bare path means to narrow or to repeat another grant of it is open.
    accesses = {(grant.path, grant.access) for grant in (*held.grants, *route.grants)}
    is_whole = is_whole and len(accesses) == len({path for path, _ in accesses})
    caveat = f" (read only, though {route.target} writes {series(sorted(written), 'and', 3)})" if written else ""
    yield Fix(
        f"Rewrite as {key}{caveat}", _rewrite(route, held, set()), is_whole and not written, preferred=not written
    )
    writable = {grant.path for grant in held.grants if grant.path in written and allows_writing(unit, grant)}
    if writable:
        title = f"Rewrite as {key}, with readwrite on {series(sorted(writable), 'and', 3)}"
        yield Fix(title, _rewrite(route, held, writable))


def _rewrite(route: Route, held: GrantList, writable: set[str]) -> list[Edit]:
    node, parent = held.node, held.node.parent
    # Nothing is rewritten that could not be carried over whole.
    if parent is None or any(not child.is_item for child in node.children) or node.block:
        return []
    if any(below.children or below.is_multiline for item in node.children for below in item.children):
        return []
    if node.source.text and not node.children and node.source.text.strip("[ \n]"):
        return []
    others = [other for other in route.grant_lists if other.standing == "live" and other is not held]
    listed = {(grant.written.removeprefix(TREE), grant.access) for other in others for grant in other.grants}
    # A bare path says nothing of access, so a proper item for the same path in another list stands for it.
    listed |= {(path, "read") for path, _ in listed}
    comments = {} if node.inline else edits.comments_in(node)
    comment = comments.pop(node.row, "")
    lines = _item_lines(held.grants, listed, writable, comments)
    if not any(line.startswith("- ") for line in lines):
        return edits.remove_with_emptied_parents(node, route.node)
    items = "\n".join(lines)
    is_home = held.standing == "live" or (parent is route.node) == route.is_delegation
    if node.inline:
        return _unfold(parent, node, edits.block(f"{_list_key(route)}:", items)) if is_home and not others else []
    if is_home and not others:
        first = next((item for item in node.items if not item.inline), None)
        by = edits.indentation(first) if first else edits.child_indentation(node)
        head = f"{_list_key(route)}: {comment}".rstrip()
        return [edits.replace(node.place, f"{head}\n{edits.indent(items, by, node.chunk.file)}")]
    added = add_to_route(route, items, leaving=held, comment=comment)
    if not added or added[0].span == node.place.span:
        return added
    added = add_to_route(route, edits.with_comments(node, items), leaving=held, comment=comment)
    is_emptied = parent is not route.node and parent.children == [node]
    if is_emptied and all(row >= node.row - len(edits.comments_above(node)) for row in edits.comments_in(parent)):
        return _merged(edits.remove(parent, keep_comments=False), added)
    return _merged(edits.take(node), added)


def _unfold(context: Node, node: Node, block: str) -> list[Edit]:
    """A one-line `CONTEXT: {...}` becomes a block, since only that form of grants is published."""
    if context.inline or context.is_item or context.is_multiline:
        return []
    pairs = [block if child is node else edits.lines_of(child) for child in context.children]
    return [edits.clear_value(context), edits.prepend_child(context, "\n".join(pairs))]


def _merged(removal: list[Edit], added: list[Edit]) -> list[Edit]:
    """An insertion at the end of lines that are being deleted takes their place."""
    gone, *rest = removal
    *first, new = added
    if not gone.span.start < new.span.start <= gone.span.end:
        return removal + added
    text = f"{new.text[1:]}\n" if gone.span.column == 0 and gone.span.end_column == 0 else new.text
    return [gone._replace(text=gone.text + text), *rest, *first]


def _item_lines(
    grants: Iterable[Grant], listed: set[tuple[str, str]], writable: set[str], comments: dict[int, str]
) -> list[str]:
    lines: list[str] = []
    for grant in grants:
        item, path = grant.node, grant.written.removeprefix(TREE)
        lines += [comments.pop(row) for row in list(takewhile(item.row.__gt__, comments))]
        if (path, grant.access) in listed or not (grant.written or item.children):
            continue
        listed.add((path, grant.access))
        pairs = [
            (child.row, f"{child.key}: {child.source.text}" if child.key else child.source.text)
            for child in item.children
        ]
        if grant.is_bare:
            if not item.child("access"):
                pairs.insert(0, (-1, f"access: {'readwrite' if grant.path in writable else 'read'}"))
            pairs.insert(0, (item.row, f"path: {grant.written}"))
        lines += [
            f"{'  ' if at else '- '}{pair} {comments.pop(row, '')}".rstrip() for at, (row, pair) in enumerate(pairs)
        ]
    return lines + list(comments.values())


def remove_duplicate(first: Grant, again: Grant) -> Iterator[Fix]:
    is_same = first.access == again.access and first.written == again.written
    yield Fix("Remove this grant", edits.remove(again.node), safe=is_same, preferred=True)


def _lowered(grant: Grant, declared: Declaration | None) -> list[Edit]:
    """Keeps a grant legal when its path comes to mean memory that cannot be written."""
    access = grant.node.child("access")
    is_illegal = access is not None and grant.asks_to_write and declared and not declared.allows_write_grant
    return [edits.replace(access.value_place, "read")] if access and is_illegal else []


def change_path(unit: Unit, grant: Grant, path: str) -> Iterator[Fix]:
    lowered = _lowered(grant, memory(unit).get(path.removeprefix(TREE)))
    title = f"Change to {quote(path)}{', read only' if lowered else ''}"
    yield Fix(title, [edits.replace(grant.place, path), *lowered], preferred=True)


def for_undeclared(unit: Unit, view: View, grant: Grant, guess: str | None, trees: Trees) -> Iterator[Fix]:
    if guess:
        yield from change_path(unit, grant, guess)
    if not _PATH.fullmatch(grant.path):
        return
    facts = [
        fact for fact in declarers(view, grant.path) if not grant.has_tree_prefix or fact.scope == "execution_tree"
    ]
    if facts and not unit.is_opaque:
        model = _model_declaration(view, unit, grant, facts)
        original = trees.source(model.anchor)
        copy = declare_like(unit, original)
        lowered = _lowered(grant, original)
        title = f"Declare {quote(grant.path)} as {model.agent} does{', and grant it read only' if lowered else ''}"
        yield Fix(title, copy and copy + lowered)
        return
    in_tree = grant.asks_to_write or grant.has_tree_prefix
    yield Fix(f"Declare {quote(grant.path)} in MEMORY", declare_new(unit, grant.path, in_tree=in_tree))


def _model_declaration(view: View, unit: Unit, grant: Grant, facts: list[MemoryFact]) -> MemoryFact:
    """That of a caller which grants the path, or else of any caller, or else one that allows the grant as it is."""
    granters = {link.caller for link, _ in received(view, unit.name).covering(grant.path)}
    callers = {link.caller for link in incoming(view, unit.name)}

    def fit(fact: MemoryFact) -> tuple[bool, bool, bool]:
        return fact.agent in granters, fact.agent in callers, fact.allows_write_grant or not grant.asks_to_write

    return max(facts, key=fit)


def pass_instead(route: Route, grant: Grant) -> Iterator[Fix]:
    name, target = grant.path, route.node.child("TO")
    holder = route.node.child("INPUT") if route.is_delegation else route.setting("pass")
    is_map = route.is_delegation and not (holder and (holder.items or holder.source.text.startswith("[")))
    if any(sent.name == name for sent in sent_values(route)):
        added = []
    elif holder is not None:
        added = edits.append_element(holder, f"{name}: {name}" if is_map else f"- {name}")
    elif target is not None and not target.inline:
        added = [
            edits.insert_after(
                target,
                f"{_cased('INPUT', target)}:\n\t{name}: {name}" if is_map else f"{_cased('PASS', target)}: [{name}]",
            )
        ]
    else:
        return
    removal = edits.remove_with_emptied_parents(grant.node, route.node)
    yield Fix(f"Send {quote(name)} with PASS instead", added + removal, preferred=True)


def for_illegal_access(unit: Unit, access: Node, declared: Declaration) -> Iterator[Fix]:
    yield Fix("Grant read access", [edits.replace(access.value_place, "read")], preferred=True)
    yield Fix(f"Declare {quote(declared.path)} as writable execution-tree memory", _make_writable(unit, declared))


def _make_writable(unit: Unit, declared: Declaration) -> list[Edit]:
    node, group = declared.node, declared.node.parent
    if group is None or node.expanded:
        return []
    if group.name in ("persistent", "MEMORY") and not node.inline:
        wanted = {"SCOPE": ("execution_tree", declared.scope), "ACCESS": ("readwrite", declared.access)}
        return [
            edits.set_child(node, key if node.child(key) else _cased(key, node), value)
            for key, (value, now) in wanted.items()
            if value != now
        ]
    # Session variables and the READS and WRITES lists take no SCOPE, so the declaration moves.
    kept = (child for child in node.children if child.name not in ("NAME", "PATH", "SCOPE", "ACCESS", "RESET"))
    lines = [f"{_cased('SCOPE', node)}: execution_tree"]
    for child in kept:
        text = "\n".join(line[: read_line(line).value_end] for line in edits.lines_of(child).split("\n"))
        lines += (_cased("DEFAULT_VALUE", node) + text[len(child.key) :] if child.name == "INITIAL" else text).split(
            "\n"
        )
    item = f"- {_cased('PATH', node)}: {declared.path}" + "".join(f"\n  {line}" for line in lines)
    added = declare(unit, "\n".join([*edits.comments_above(node), *edits.comments_in(node).values(), item]), True)
    is_emptied = group.children == [node] and not any(row < node.row for row in edits.comments_in(group))
    return added and _merged(edits.remove(group, keep_comments=False) if is_emptied else edits.take(node), added)
