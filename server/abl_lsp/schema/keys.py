"""A row of the schema: one key, what its value is, and what may stand below it."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple, TypedDict, Unpack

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


class _Traits(TypedDict, total=False):
    """The arguments of `Key` that every kind of row may be given."""

    value: Value | None
    named: Key | None
    line: Key | None
    names: Value | None
    tag: Tag | None
    required: str
    flag: Flag | None
    miscased: str
    stray: str
    valued: str
    locals: str
    snippet: str
    hidden: bool
    repeats: bool
    bare: bool
    bulleted: bool
    verbatim: bool
    split: bool


class _ListingOptions(_Traits, total=False):
    keys: Iterable[Key]
    unknown: str | None


class _FreeFormOptions(_Traits, total=False):
    item: Key | None


class _ExtensionOptions(_Traits, total=False):
    help: str
    item: Key | None
    unknown: str | None


class _Changes(_ExtensionOptions, total=False):
    keys: Iterable[Key]


class _FlagFix(TypedDict, total=False):
    rename: str
    remove: bool
    safe: bool


class Key:
    """One key of the language. Binding, the generic findings, completion and hover all come from these rows.

    The key itself:
        spellings  "NAME|alias|...". Completion writes the first. Empty for an item, or a key that the author names.
        help       One line for hover and completion.
        value      The form of what follows its colon. None if nothing may.
        names      On a `named` row, what the author's key declares or refers to. On an `item` row, the item's first
                   line is such a key, and the lines below are its own: `- city: required`.
        tag        How rules find its nodes.
        bare       It may be written without its colon.

    What may stand below it:
        keys       The rows of fixed keys. No two may share a spelling.
        item       The row of `- ` items.
        named      The row of keys that the author names.
        line       The row of lines with no key.
        bulleted   Its keys may also be written as `- KEY:` items.
        verbatim   Everything below it is text, as in a `|` block.
        split      It is a section whose children are parsed, cached and checked one by one.
        locals     Names, between spaces, that expressions below it can read and that are not the agent's variables.

    Findings:
        required   The code for leaving this key out.
        flag       The finding for writing it at all.
        unknown    The code for an unknown key below it. None if any key is fine.
        miscased   The code for a key below it in the wrong case. Without one, any case and camelCase are accepted.
        stray      The code for a line below it that has no key, where that is not the code in `unknown`.
        valued     The code for a value on its line, where it takes only a block and the vendor has a code for that.

    Completion:
        snippet    The text to insert, with a tab for each level of indentation.
        hidden     It is never offered.
        repeats    It may stand twice in one block, so it is offered even where it stands already.
    """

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
        stray: str = "",
        valued: str = "",
        locals: str = "",
        snippet: str = "",
        hidden: bool = False,
        repeats: bool = False,
        bare: bool = False,
        bulleted: bool = False,
        verbatim: bool = False,
        split: bool = False,
    ) -> None:
        self.name, *self.aliases = spellings.split("|")
        self.help = help
        self.value = value
        self.names = names
        self.tag = tag
        self.bare = bare
        self.keys = tuple(keys)
        self.item = item
        self.named = named
        self.line = line
        self.bulleted = bulleted
        self.verbatim = verbatim
        self.split = split
        self.locals = frozenset(locals.split())
        self.required = required
        self.flag = flag
        self.unknown = unknown
        self.miscased = miscased
        self.stray = stray
        self.valued = valued
        self.snippet = snippet
        self.hidden = hidden or flag is not None
        self.repeats = repeats
        self._index()

    def _index(self) -> None:
        self._exact: dict[str, Key] = {}
        for key in self.keys:
            for spelling in (key.name, *key.aliases):
                if spelling in self._exact:
                    raise ValueError(f"{self!r} has two rows for {spelling!r}")
                self._exact[spelling] = key
        self._folded = {fold(spelling): key for spelling, key in reversed(self._exact.items())}
        self.required_keys = tuple(key for key in self.keys if key.required)
        self.is_block = bool(self.keys or self.item or self.named or self.line or self.unknown is None)

    def find(self, spelling: str) -> Key | None:
        """The fixed key below this one. Beside keys that the author names, only an exact spelling counts."""
        return self._exact.get(spelling) or (None if self.named else self._folded.get(fold(spelling)))

    def spells(self, spelling: str) -> bool:
        return spelling in self._exact

    def but(self, spellings: str = "", **changes: Unpack[_Changes]) -> Key:
        """A copy of this row for another place, with some attributes changed."""
        key = copy(self)
        if spellings:
            key.name, *key.aliases = spellings.split("|")
        for attribute, value in changes.items():
            setattr(key, attribute, value)
        key.keys = tuple(key.keys)
        if "locals" in changes:
            key.locals = frozenset(changes["locals"].split())
        key.hidden = key.hidden or key.flag is not None
        key._index()
        return key

    def extended(self, *keys: Key, **changes: Unpack[_ExtensionOptions]) -> Key:
        """A copy with more keys below it. Each replaces any key of the same name."""
        replaced = {fold(key.name) for key in keys}
        return self.but(keys=[*(key for key in self.keys if fold(key.name) not in replaced), *keys], **changes)

    def __repr__(self) -> str:
        return f"Key({self.name or self.tag!r})"


def listing(
    spellings: str,
    help: str,
    element: Value = PLAIN,
    *,
    item_tag: Tag | None = None,
    **options: Unpack[_ListingOptions],
) -> Key:
    """A list of scalars, written as `[a, b]`, as `a, b` or as `- ` items."""
    return Key(spellings, help, item=Key("", help, element, tag=item_tag), **options)


def free_form(spellings: str, help: str, keys: Iterable[Key] = (), **options: Unpack[_FreeFormOptions]) -> Key:
    """A map or list whose content is the author's own. Templates in it are still read."""
    return Key(spellings, help, keys=keys, unknown=None, **options)


def flagged(spellings: str, code: str, message: str, **fix: Unpack[_FlagFix]) -> Key:
    """A key that should not be there, whatever it holds."""
    return Key(spellings, f"This key {message}", unknown=None, flag=Flag(code, message, **fix))
