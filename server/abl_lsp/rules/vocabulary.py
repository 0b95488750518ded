"""Everything that a row of the schema can say: unknown, retired and missing keys, and values of the wrong form."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from abl_lsp.document.binding import FREE
from abl_lsp.document.entry import Entry
from abl_lsp.document.values import VERBS
from abl_lsp.rules import edits
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.common_codes import IGNORED_KEY, INVALID_VALUE, SYNTAX_ERROR
from abl_lsp.rules.dashes import add_dash, is_loose_key, may_be_an_item, opens_an_item
from abl_lsp.rules.findings import Finding, Fix
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.keys import Flag, Key, fold
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form, Value
from abl_lsp.semantics.certainty import lacks
from abl_lsp.spelling import nearest
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

_MEANS_TRUE = ("true", "yes", "y", "on", "1")
_MEANS_FALSE = ("false", "no", "n", "off", "0")


def follows_the_schema(entry: Entry) -> Iterator[Finding]:
    for problem in entry.problems:
        if problem.code != "curly-quotes":
            yield CODES[problem.code].at(problem.place, problem.message)
    pending = [entry.root]
    while pending:
        parent = pending.pop()
        assert parent.spec is not None
        for at, node in enumerate(parent.children):
            spec = node.spec
            if spec is None:
                # The keys of one item that lacks its dash are one mistake.
                if not (at and is_loose_key(node) and is_loose_key(parent.children[at - 1])):
                    yield _with_dash(_stranger(node, parent, parent.spec), node, parent)
            elif spec is not FREE:
                pending.append(node)
                if finding := _key_finding(node, spec, parent.spec) or _value_finding(node, spec):
                    yield finding
                if spec.required_keys and not spec.flag and not spec.split and (node.has_colon or node.is_item):
                    yield from _missing_keys(node, spec)


def _where(parent: Node) -> str:
    named: Node | None = parent
    while named is not None and not (named.name or named.key):
        named = named.parent
    if named is None:
        return "the top level"
    name = named.key or named.name
    return (name if named.name else quote(name)) if named is parent else f"an entry of {name}"


def _stranger(node: Node, parent: Node, holder: Key) -> Finding:
    """A line that the schema has no row for."""
    code, where = CODES[holder.unknown or "unknown-key"], _where(parent)
    if node.key and not node.is_item:
        present = {child.name for child in parent.children[:100]}
        guess = nearest(node.key, [key.name for key in holder.keys if not key.hidden and key.name not in present])
        what = (
            "a section of this kind of document" if parent.parent is None and not holder.name else f"a key of {where}"
        )
        dropped = " It is dropped in silence." if parent.tag is Tag.DELEGATE else ""
        message = f"{quote(node.key)} is not {what}.{dropped}{did_you_mean(guess)}"
        return code.at(node.key_place, message, change_to(node.key_place, guess))
    if node.is_item:
        code = CODES[holder.stray] if holder.valued else INVALID_VALUE
        return code.at(node.key_place, f"A list item cannot stand here: {where} takes no list.")
    if holder.stray:
        code = CODES[holder.stray]
    own_code = code.is_vendors and code.name not in ("E105", "W170")
    expected = "a `- ` item" if holder.item and not holder.keys and not holder.named else "`key: value`"
    return (code if own_code else SYNTAX_ERROR).at(node.key_place, f"Expected {expected} in {where}.")


def _with_dash(finding: Finding, node: Node, parent: Node) -> Finding:
    """A stranger's finding, with the advice to add a dash where that would make the line an item."""
    if opens_an_item(node):
        message = f"{quote(node.key)} is a key of an item, and stands directly in {_where(parent)}. Is a dash missing?"
        return finding._replace(message=message, fixes=partial(add_dash, node))
    return finding._replace(fixes=lambda: finding.list_fixes() or add_dash(node)) if may_be_an_item(node) else finding


def _key_finding(node: Node, spec: Key, holder: Key) -> Finding | None:
    if node.key and not (node.has_colon or node.is_item or spec.bare):
        whole = f"{node.key if holder.spells(node.key) or not spec.name else spec.name}:"
        return SYNTAX_ERROR.at(
            node.key_place, f"Expected {quote(whole)}, with a colon.", change_to(node.key_place, whole)
        )
    if (
        spec.name
        and not holder.spells(node.key)
        and spec.tag is not Tag.GRANTS
        and (wrong := _misspelling(node, spec, holder))
    ):
        return wrong
    if spec.flag:
        message = f"{quote(node.key or node.value)} {spec.flag.message}"
        return CODES[spec.flag.code].at(node.key_place, message, partial(_flag_fixes, node, spec.flag))
    if spec.names and spec.names.form is Form.CHOICE:
        return _choice_finding(node.key, node.key_place, spec.names, _where(node.parent or node))
    return None


def _misspelling(node: Node, spec: Key, holder: Key) -> Finding | None:
    meant = next((name for name in (spec.name, *spec.aliases) if fold(name) == fold(node.key)), None)
    if meant is None or holder.named:
        message = f"{quote(node.key)} is not known here.{did_you_mean(meant or spec.name)}"
        code = CODES[holder.unknown or "unknown-key"]
        return code.at(node.key_place, message, change_to(node.key_place, meant or spec.name))
    if not holder.miscased:
        return None
    is_dropped = holder.miscased == IGNORED_KEY.name
    verdict = "is ignored here" if is_dropped else "is in the wrong case"
    # Bringing a dropped key to life changes what the agent does.
    fixes = change_to(node.key_place, meant, safe=not is_dropped)
    return CODES[holder.miscased].at(node.key_place, f"{quote(node.key)} {verdict}. Write {quote(meant)}.", fixes)


def _flag_fixes(node: Node, flag: Flag) -> Iterator[Fix]:
    if flag.rename and not (node.parent and node.parent.child(flag.rename)):
        yield Fix(f"Change to {quote(flag.rename)}", [edits.replace(node.key_place, flag.rename)], flag.safe, True)
    if flag.remove:
        yield Fix(f"Remove {quote(node.key)}", edits.remove(node), flag.safe, True)


def _missing_keys(node: Node, spec: Key) -> Iterator[Finding]:
    for key in spec.required_keys:
        if not lacks(node, key.name) or (node.is_item and not node.children and not node.source.text):
            continue
        subject = quote(node.key or node.value) if node.key and not node.is_item else "This entry"
        yield CODES[key.required].at(node.key_place, f"{subject} has no {key.name}.", partial(insertions, node, key))


def insertions(node: Node, key: Key) -> Iterator[Fix]:
    """One fix for each value that a missing key could have."""
    if key.value is None or key.value.form is not Form.BOOLEAN or node.inline or node.expanded:
        return
    for value in reversed(key.value.choices):
        line = f"{key.name}: {value}"
        yield Fix(f"Add {quote(line)}", [(edits.append_child if node.is_item else edits.prepend_child)(node, line)])


def _value_finding(node: Node, spec: Key) -> Finding | None:
    value, text = spec.value, node.source.text
    if spec.valued and text:
        return CODES[spec.valued].at(
            node.source.place, f"{node.key} takes its content on the lines below it, indented."
        )
    if node.expanded or (value is None and (not text or spec.unknown is None)):
        return None
    name = node.key or (node.parent.key if node.parent else "") or "this"
    if value is None:
        return INVALID_VALUE.at(node.value_place, f"{name} takes its content on the lines below it, indented.")
    if value.code is None or ("{{" in text and value.form in (Form.CHOICE, Form.NUMBER, Form.BOOLEAN)):
        return None
    if not node.value:
        is_needed = value.form is not Form.CONDITION and not (node.children or spec.bare or spec.split)
        is_own_code = value.form in (Form.NAME, Form.PHRASE) and value.code != "syntax-error"
        code = CODES[value.code] if is_own_code or value.literal else INVALID_VALUE
        return code.at(node.key_place, f"{name} has no value.") if is_needed and not node.is_item else None
    if value.literal and value.form in (Form.NUMBER, Form.BOOLEAN) and node.source.is_quoted:
        return _report(value, node.source.place, f"In quotes, this is text and no value for {name}.", node.value)
    if value.form is Form.CHOICE:
        return _choice_finding(node.value, node.value_place, value, name)
    if value.form is Form.BOOLEAN:
        return _boolean_finding(node, value, name)
    if value.form is Form.NUMBER:
        return _number_finding(node, value, name)
    return _phrase_finding(node, value, name) if value.form is Form.PHRASE else None


def _report(value: Value, place: Place, message: str, guess: str | None = None, safe: bool = False) -> Finding:
    full = f"{message} {value.otherwise}".rstrip()
    return CODES[value.code or "invalid-value"].at(place, full, change_to(place, guess, safe=safe))


def _choice_finding(text: str, place: Place, value: Value, name: str) -> Finding | None:
    accepted = value.choices + value.also
    if value.code is None or text in accepted:
        return None
    recased = next((choice for choice in accepted if choice.lower() == text.lower()), None)
    if recased and value.any_case:
        return None
    message = f"{quote(text)} is not valid for {name}. Use {series(value.choices)}."
    finding = _report(value, place, message)
    guess = recased or nearest(text, value.choices)
    # Another case is the same word, unless it would widen a grant.
    is_safe = recased is not None and recased != "readwrite"
    options = [guess] if guess else value.choices if len(value.choices) <= 7 else ()
    return finding._replace(
        fixes=lambda: [
            Fix(f"Change to {quote(option)}", [edits.replace(place, option)], is_safe, option == guess != "readwrite")
            for option in options
        ]
    )


def _boolean_finding(node: Node, value: Value, name: str) -> Finding | None:
    word = node.value.lower()
    written = word if value.any_case and not value.literal else node.source.text
    if written in value.choices + value.also or (not value.any_case and word in _MEANS_FALSE):
        return None
    meant = "true" if word in _MEANS_TRUE else "false" if word in _MEANS_FALSE else None
    if value.any_case:
        return _report(value, node.source.place, f"{name} takes true or false, not {quote(node.value)}.", meant)
    message = f"{quote(node.source.text)} is read as false: only a bare, lower-case true is true."
    return _report(value, node.source.place, message, meant, safe=True)


def _number_finding(node: Node, value: Value, name: str) -> Finding | None:
    try:
        amount = float(node.value)
    except ValueError:
        amount = math.nan
    low = -math.inf if value.minimum is None else value.minimum
    high = math.inf if value.maximum is None else value.maximum
    if math.isfinite(amount) and low <= amount <= high and (amount.is_integer() or not value.integer):
        return None
    message = f"{name} takes {'a whole' if value.integer else 'a'} number{_bounds(low, high)}, not {quote(node.value)}."
    guess = None
    if math.isfinite(amount):
        is_percentage = high == 1 and 2 <= amount <= 100
        guess = _plain(
            amount / 100 if is_percentage else min(max(round(amount) if value.integer else amount, low), high)
        )
        if value.range_code and (amount.is_integer() or not value.integer):
            value = value._replace(code=value.range_code)
    return _report(value, node.value_place, message, guess)


def _bounds(low: float, high: float) -> str:
    if high < math.inf:
        return f" from {_plain(low)} to {_plain(high)}"
    return f" from {_plain(low)} up" if low > -math.inf else ""


def _plain(amount: float) -> str:
    return f"{amount:.12g}"


def _phrase_finding(node: Node, value: Value, name: str) -> Finding | None:
    if not node.parts:
        return _report(
            value, node.source.place, f"{quote(node.source.text)} cannot be read as {name}.".replace(" as this.", ".")
        )
    verb, verbs = node.part(*VERBS), value.choices + value.also
    if not verbs or value.rule == "event" or len(node.parts) == 1 or (verb is None and node.part("step")):
        return None
    is_accepted = verb.text.upper() in verbs if verb else value.prose
    if is_accepted:
        return None
    choices = series(("a step", *value.choices) if value.kind else value.choices)
    place, written = (verb.place, verb.text) if verb else (node.source.place, node.source.text)
    guess = nearest(written, value.choices) if verb else f"RESPOND {written}" if "RESPOND" in verbs else None
    return _report(value, place, f"{quote(written)} is not valid for {name}. Use {choices}.", guess)
