"""A row of the schema: one key, what its value is, and what may stand below it."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from typing import Any, NamedTuple

from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import PLAIN, Value


class Flag(NamedTuple):
    """A finding for merely writing a key: it is retired, ignored, or in the wrong place."""

    code: str
    # Follows the quoted key, as in "'MODE' is retired."
    message: str
    # The fix: another spelling of the key, or its removal.
    rename: str = ""
    remove: bool = False
    safe: bool = False


def fold(spelling: str) -> str:
    """One form for UPPER_CASE, snake_case and camelCase."""
    return spelling.replace("_", "").lower()


class Key:
    def __init__(
        self,
        spellings: str,
        help: str = "",
        value: Value | None = None,
        keys: Iterable[Key] = (),
        *,
        item: Key | None = None,
        named: Key | None = None,
        line: Key | None = None,
        names: Value | None = None,
        tag: Tag | None = None,
        required: str = "",
        flag: Flag | None = None,
        unknown: str | None = "unknown-key",
        miscased: str = "",
        locals: str = "",
        snippet: str = "",
        hidden: bool = False,
        repeats: bool = False,
        bare: bool = False,
        bulleted: bool = False,
        verbatim: bool = False,
        split: bool = False,
    ) -> None:
        # `spellings` is "NAME|alias|...". The first is the one that completion writes.
        self.name, *self.aliases = spellings.split("|")
        self.help = help
        self.value = value
        # Below it: fixed keys; the row for `- ` items; for keys that the author names; for lines with no key.
        self.keys = tuple(keys)
        self.item = item
        self.named = named
        self.line = line
        # For a `named` row, what the author's key declares or refers to. On an `item` row, the item's first
        # line is such a key, and the lines below are its own: `- city: required`.
        self.names = names
        # Rules find nodes by tag.
        self.tag = tag
        # The codes for leaving this key out, and for an unknown key below it (None: any key is fine).
        self.required = required
        self.unknown = unknown
        # The code for a key below it in the wrong case. Without one, any case and camelCase are accepted.
        self.miscased = miscased
        self.flag = flag
        # Names that expressions below it can read, and that are not the agent's variables.
        self.locals = frozenset(locals.split())
        # For completion: the text to insert, with `\t` for a level of indentation; never offered; offered again.
        self.snippet = snippet
        self.hidden = hidden or flag is not None
        self.repeats = repeats
        # May be written without its colon.
        self.bare = bare
        # Its keys may also be written as `- KEY:` items.
        self.bulleted = bulleted
        # Everything below it is text, as in a `|` block.
        self.verbatim = verbatim
        # A section whose children are parsed, cached and checked one by one.
        self.split = split
        self._index()

    def _index(self) -> None:
        self._exact = {spelling: key for key in self.keys for spelling in (key.name, *key.aliases)}
        self._folded = {fold(spelling): key for spelling, key in reversed(self._exact.items())}
        self.required_keys = tuple(key for key in self.keys if key.required)
        self.is_block = bool(self.keys or self.item or self.named or self.line or self.unknown is None)

    def find(self, spelling: str) -> Key | None:
        """The fixed key below this one. Beside keys that the author names, only an exact spelling counts."""
        return self._exact.get(spelling) or (None if self.named else self._folded.get(fold(spelling)))

    def spells(self, spelling: str) -> bool:
        return spelling in self._exact

    def but(self, spellings: str = "", **changes: Any) -> Key:
        """A copy of this row for another place, with some attributes changed."""
        key = copy(self)
        if spellings:
            key.name, *key.aliases = spellings.split("|")
        for attribute, value in changes.items():
            getattr(key, attribute)  # a misspelt attribute fails at import
            setattr(key, attribute, tuple(value) if attribute == "keys" else value)
        key.hidden = key.hidden or key.flag is not None
        key._index()
        return key

    def extended(self, *keys: Key, **changes: Any) -> Key:
        """A copy with more keys below it. Each replaces any key of the same name."""
        replaced = {fold(key.name) for key in keys}
        return self.but(keys=[*(key for key in self.keys if fold(key.name) not in replaced), *keys], **changes)

    def __repr__(self) -> str:
        return f"Key({self.name or self.tag!r})"


def listing(spellings: str, help: str, element: Value = PLAIN, *, item_tag: Tag | None = None, **options: Any) -> Key:
    """A list of scalars, written as `[a, b]`, as `a, b` or as `- ` items."""
    return Key(spellings, help, item=Key("", help, element, tag=item_tag), **options)


def free_form(spellings: str, help: str, keys: Iterable[Key] = (), **options: Any) -> Key:
    """A map or list whose content is the author's own. Templates in it are still read."""
    return Key(spellings, help, keys=keys, unknown=None, **options)


def flagged(spellings: str, code: str, message: str, **fix: Any) -> Key:
    """A key that should not be there, whatever it holds."""
    return Key(spellings, f"This key {message}", unknown=None, flag=Flag(code, message, **fix))
