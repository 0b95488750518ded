"""The actions that set and clear the language of a conversation."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, INFO, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.semantics.options import boolean
from abl_lsp.syntax.tree import Node

E394 = Code(
    "E394",
    ERROR,
    "SET_INTERACTION_LANGUAGE is not given a language.",
    "It takes a BCP 47 tag such as `fr-CA`, the path of a variable, or a placeholder.",
    """
      ON_START:
    -   SET_INTERACTION_LANGUAGE: "Canadian French"
    +   SET_INTERACTION_LANGUAGE: "fr-CA"
    """,
)
E395 = Code(
    "E395",
    ERROR,
    "CLEAR_INTERACTION_LANGUAGE has a value.",
    "It stands alone, with or without a colon.",
    """
      ON_START:
    -   CLEAR_INTERACTION_LANGUAGE: true
    +   CLEAR_INTERACTION_LANGUAGE:
    """,
)
NOT_BEFORE_TURN = Code(
    "HOOK_LANGUAGE_ACTION_NOT_BEFORE_TURN",
    ERROR,
    "A hook other than `before_turn` switches the language.",
    """The language of a turn is chosen before it starts. Without a WHEN this is a warning, since the documentation both
    allows and forbids it. The platform's compiler calls it HOOK_LANGUAGE_ACTION_UNSUPPORTED_HOOK.""",
    """
      HOOKS:
    -   after_turn:
    +   before_turn:
          WHEN: session.languageDetection.language == "fr"
            SET_INTERACTION_LANGUAGE: fr
    """,
)
CATCH_ALL_NOT_LAST = Code(
    "HOOK_LANGUAGE_CATCH_ALL_NOT_LAST",
    WARNING,
    "A language action with no WHEN stands above another.",
    "The first that applies is taken, and one with no WHEN always applies.",
    """
      HOOKS:
        before_turn:
    -     SET_INTERACTION_LANGUAGE: en
          WHEN: session.languageDetection.language == "fr"
            SET_INTERACTION_LANGUAGE: fr
    +     SET_INTERACTION_LANGUAGE: en
    """,
)
REQUIRES_SETTING = Code(
    "HOOK_LANGUAGE_ACTIONS_REQUIRE_SETTING",
    INFO,
    "A hook's language actions depend on a project setting.",
    "They run only while language detection is on. The platform gives this notice whether it is or not.",
    """
    - HOOKS:
    -   before_turn:
    -     SET_INTERACTION_LANGUAGE: fr
    + ON_START:
    +   SET_INTERACTION_LANGUAGE: fr
    """,
)


@entry_rule(Tag.LANGUAGE_ACTION)
def clearing_takes_no_value(node: Node) -> Iterator[Finding]:
    if node.name == "CLEAR_INTERACTION_LANGUAGE" and node.source.text:
        yield E395.at(
            node.source.place,
            "CLEAR_INTERACTION_LANGUAGE takes no value.",
            lambda: [Fix("Remove the value", [edits.clear_value(node)], boolean(node) is True, preferred=True)],
        )


@entry_rule(Tag.HOOK)
def hooks_switch_before_the_turn(hook: Node) -> Iterator[Finding]:
    actions = [node for node in hook.walk() if node.tag is Tag.LANGUAGE_ACTION]
    if hook.name != "before_turn":
        for action in actions:
            message = f"{action.name} works only in 'before_turn', not in {quote(hook.name)}."
            yield NOT_BEFORE_TURN.at(action.key_place, message, severity=WARNING if action.parent is hook else ERROR)
    elif actions:
        yield REQUIRES_SETTING.at(actions[0].key_place, "This runs only while the project has language detection on.")
        catch_all = next((action for action in actions[:-1] if action.parent is hook), None)
        if catch_all and is_whole(hook):
            message = f"{catch_all.name} has no WHEN, so the language actions below it never run. Put it last."
            yield CATCH_ALL_NOT_LAST.at(catch_all.key_place, message, lambda: _move_last(catch_all, hook))


def _move_last(action: Node, hook: Node) -> Iterator[Fix]:
    if not action.inline and sum(child.tag is Tag.LANGUAGE_ACTION for child in hook.children) == 1:
        text = edits.with_comments(action, ("- " if action.dash >= 0 else "") + edits.lines_of(action))
        by = edits.indentation(action)[: action.dash if action.dash >= 0 else None]
        added = edits.insert_below(hook.chunk.file, hook.end_line, text, by)
        yield Fix("Move it to the end", [*edits.take(action), added], preferred=True)
