"""SECURE_INPUT as a whole: its delivery call, its result and its outcomes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    is_left_empty,
    lacks,
    omits,
)
from abl_lsp.semantics.secrets import (
    declared_secrets,
    delivery_calls,
    knows_all_secrets,
    result_settings,
    secret_reads,
    secure_fields,
)
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

_STEP = """
    FLOW:
      unlock:
        REASONING: false
        THEN: COMPLETE
        SECURE_INPUT:
          FIELDS:
            - pin:
                PROMPT: { en: "Key in your PIN." }
"""
_MODE = "          MODE: [dtmf]\n"
_CALL = 'CALL open_locker WITH: { pin: "{{secure.pin}}" }'
_DELIVERY = f"          {_CALL}\n"
_calling = partial(framed, _STEP + _MODE + "          ...")
_beside_the_call = partial(framed, _STEP + _MODE + _DELIVERY + "          ...")
among_the_fields = partial(framed, _STEP + "            ...\n" + _MODE + _DELIVERY)

UNREAD_LINE = Code(
    "W208",
    WARNING,
    "A line of SECURE_INPUT is not read.",
    "It is no key of the block, or it stands below an outcome. An outcome takes the name of a step and nothing else.",
    _beside_the_call("- MAX_ATEMPTS: 2\n+ MAX_ATTEMPTS: 2"),
)
SPREAD_OVER_LINES = Code(
    "W211",
    WARNING,
    "RESULT_FIELDS or SUCCESS_WHEN is not on one line.",
    "Only the key's own line is read.",
    _beside_the_call("  AS: locker\n- RESULT_FIELDS:\n-   - number\n+ RESULT_FIELDS: [number]"),
)
UNKNOWN_PROGRESS_KEY = Code(
    "W212",
    WARNING,
    "A PROGRESS_PROMPT has an unknown key.",
    "Its keys are TEXT, AFTER, REPEAT_EVERY and REPEAT_TEXT.",
    _beside_the_call('  PROGRESS_PROMPT:\n    TEXT: "One moment."\n-   DELAY: 2s\n+   AFTER: 2s'),
)
INVALID_DURATION = Code(
    "W213",
    WARNING,
    "A wait in a PROGRESS_PROMPT is not a duration.",
    "Write a whole number with `s` or `ms` after it.",
    _beside_the_call('  PROGRESS_PROMPT:\n    TEXT: "One moment."\n-   AFTER: 2\n+   AFTER: 2s'),
)
INVALID_PROGRESS_PROMPT = Code(
    "SECURE_INPUT_INVALID_PROGRESS_PROMPT",
    ERROR,
    "A PROGRESS_PROMPT has no text, or a wait out of range.",
    "TEXT is required. AFTER is at most 60 seconds, and REPEAT_EVERY from 5 to 60.",
    _beside_the_call('  PROGRESS_PROMPT:\n    TEXT: "One moment."\n-   REPEAT_EVERY: 2s\n+   REPEAT_EVERY: 5s'),
)
INVALID_MODE = Code(
    "SECURE_INPUT_INVALID_MODE",
    ERROR,
    "SECURE_INPUT does not say how the secrets are entered.",
    "MODE lists `dtmf`, `speech` or both.",
    framed(_STEP + _DELIVERY + "          ...", "- MODE: [keypad]\n+ MODE: [dtmf]"),
)
NO_DELIVERY = Code(
    "SECURE_INPUT_MISSING_DELIVER_TOOL",
    ERROR,
    "SECURE_INPUT has no CALL.",
    "The secrets are never stored, so without a tool to take them they are collected for nothing.",
    _calling(f"+ {_CALL}"),
)
EMPTY_OUTCOME = Code(
    "SECURE_INPUT_EMPTY_OUTCOME_ROUTE",
    ERROR,
    "An outcome of SECURE_INPUT names no step.",
    "An outcome is the name of a step, on the same line. Actions belong in that step.",
    _beside_the_call("- ON_TIMEOUT:\n+ ON_TIMEOUT: unlock"),
)
INVALID_RESULT = Code(
    "SECURE_INPUT_INVALID_RESULT_CONTRACT",
    ERROR,
    "What SECURE_INPUT keeps of the tool's answer is not well defined.",
    """AS is a plain name, and it and RESULT_FIELDS need each other. A path has at most five parts, is listed once, and
    is not `failure`. SUCCESS_WHEN gives at least one path, each with a value.""",
    _beside_the_call("  AS: locker\n+ RESULT_FIELDS: [number]"),
)
EMBEDDED_SECRET = Code(
    "SECURE_EMBEDDED_PLACEHOLDER",
    ERROR,
    "A secret is only part of an argument.",
    "The platform swaps a whole argument for the secret, and never builds text from one.",
    _calling('- CALL open_locker WITH: { pin: "PIN-{{secure.pin}}" }\n+ ' + _CALL),
)
UNKNOWN_SECRET = Code(
    "SECURE_UNKNOWN_FIELD",
    ERROR,
    "An argument names a secret that this step does not collect.",
    "`secure.<name>` reads the FIELDS of the same SECURE_INPUT. Secrets do not outlive their step.",
    _calling('- CALL open_locker WITH: { pin: "{{secure.pins}}" }\n+ ' + _CALL),
)
SECRET_IN_PROMPT = Code(
    "SECURE_INPUT_PROMPT_SECURE_REFERENCE",
    ERROR,
    "A prompt would speak a secret.",
    "Secrets can be used only as the arguments of a call.",
    among_the_fields('-     RETRY_PROMPT: "{{secure.pin}} is wrong."\n+     RETRY_PROMPT: "That is wrong."'),
)
ASYNCHRONOUS_DELIVERY = Code(
    "SECURE_INPUT_WORKFLOW_TOOL_NOT_SYNC",
    ERROR,
    "Secrets are delivered to a workflow that answers later.",
    "The step needs the answer at once, to choose its outcome.",
    framed(
        _STEP
        + _MODE
        + _DELIVERY
        + """\
    TOOLS:
      open_locker(pin: string) -> object
        type: workflow
        workflow_id: lockers
        ...
    """,
        "- mode: async\n+ mode: sync",
    ),
)

_WAITS = {"AFTER": (0, 60), "REPEAT_EVERY": (5, 60)}


@entry_rule(Tag.SECURE_INPUT)
def block_is_whole(block: Node) -> Iterator[Finding]:
    if not delivery_calls(block) and omits(block, "CALL"):
        yield NO_DELIVERY.at(block.key_place, "No tool takes the secrets. Add `CALL tool WITH: { ... }`.")
    if omits(block, "MODE"):
        yield INVALID_MODE.at(
            block.key_place,
            "SECURE_INPUT has no MODE.",
            lambda: [Fix("Add 'MODE: [dtmf]'", [] if block.expanded else [edits.prepend_child(block, "MODE: [dtmf]")])],
        )
    for mode in block.all("MODE"):
        if is_left_empty(mode):
            yield INVALID_MODE.at(mode.key_place, "MODE is empty. List dtmf, speech or both.")


@entry_rule(Tag.SECURE_INPUT)
def arguments_are_whole_secrets(block: Node) -> Iterator[Finding]:
    fields = secure_fields(block)
    names = declared_secrets(block)
    is_sure = knows_all_secrets(block)
    calls = [call for call in delivery_calls(block) if call.parts]
    for holder in (*calls, *(checks for field in fields for checks in field.all("VALIDATE"))):
        for read in secret_reads(holder):
            if is_sure and read.name not in names:
                guess = nearest(read.name, names)
                message = f"{quote(read.name)} is not among this step's FIELDS.{did_you_mean(guess)}"
                yield UNKNOWN_SECRET.at(read.name_place, message, change_to(read.name_place, guess))
            elif not read.is_whole_argument:
                message = f"The secret {quote(read.name)} must be the whole argument, with no more."
                yield EMBEDDED_SECRET.at(read.place, message)


@entry_rule(Tag.SECURE_PROMPT, Tag.SECURE_PROGRESS)
def prompts_speak_no_secret(prompt: Node) -> Iterator[Finding]:
    # The keys of a PROGRESS_PROMPT block come here on their own.
    if prompt.tag is Tag.SECURE_PROMPT or not prompt.children:
        for read in secret_reads(prompt):
            yield SECRET_IN_PROMPT.at(read.place, f"A prompt must not speak the secret {quote(read.name)}.")


@entry_rule(Tag.SECURE_PROGRESS)
def progress_prompt_is_valid(progress: Node) -> Iterator[Finding]:
    if (progress.expanded or not progress.value) and omits(progress, "TEXT"):
        yield INVALID_PROGRESS_PROMPT.at(progress.key_place, "PROGRESS_PROMPT has no TEXT.")
    for wait in progress.all(*_WAITS):
        amount, unit = wait.part("amount"), wait.part("unit")
        low, high = _WAITS[wait.name]
        seconds = int(amount.text) / (1000 if unit.text == "ms" else 1) if amount and unit else low
        if not low <= seconds <= high:
            fixes = change_to(wait.value_place, f"{low if seconds < low else high}s")
            yield INVALID_PROGRESS_PROMPT.at(wait.value_place, f"{wait.name} runs from {low}s to {high}s.", fixes)


@entry_rule(Tag.SECURE_ONE_LINER)
def setting_is_on_one_line(node: Node) -> Iterator[Finding]:
    if node.end_row > node.row:
        message = f"{node.name} is read only from its own line. Write it there, in brackets."
        yield SPREAD_OVER_LINES.at(node.key_place, message, partial(_join_lines, node))


def _join_lines(node: Node) -> Iterator[Fix]:
    members = node.children
    if node.source.text or edits.comments_in(node) or not all(m.source.text and m.end_row == m.row for m in members):
        return
    text = ", ".join(f"{member.key}: {member.source.text}" if member.key else member.source.text for member in members)
    if all(member.is_item for member in members) or all(member.key for member in members):
        below = node.place._replace(column=node.key_end)
        yield Fix("Write it on one line", [edits.replace(below, f": [{text}]" if node.items else f": {{ {text} }}")])


@entry_rule(Tag.SECURE_INPUT)
def result_is_well_defined(block: Node) -> Iterator[Finding]:
    calls, holders = delivery_calls(block), result_settings(block, "AS")
    kept = result_settings(block, "RESULT_FIELDS")
    names = [(node.value, node.value_place) for node in holders]
    names += [(target.text, target.place) for call in calls if (target := call.part("target"))]
    # A half-typed key is taken for a call that cannot be read.
    is_sure = all(call.parts for call in calls)
    for name, place in names:
        if name and not name.isidentifier():
            yield INVALID_RESULT.at(place, f"AS takes a plain name, not {quote(name)}.")
        elif name and is_sure and all(lacks(holder, "RESULT_FIELDS") for holder in (block, *calls)):
            yield INVALID_RESULT.at(place, f"List in RESULT_FIELDS what {quote(name)} may keep of the answer.")
    for listed in kept:
        if is_sure and not names and all(lacks(holder, "AS") for holder in (block, *calls)):
            yield INVALID_RESULT.at(listed.key_place, "RESULT_FIELDS needs an AS, the variable that takes them.")
        yield from _kept_path_findings(listed)
    for tests in result_settings(block, "SUCCESS_WHEN"):
        if tests.expanded and not tests.children:
            yield INVALID_RESULT.at(tests.key_place, "SUCCESS_WHEN is empty. Give a field and its value.")
        for test in tests.children:
            if test.key and not _is_path(test.key):
                yield INVALID_RESULT.at(test.key_place, f"{quote(test.key)} is not a path of at most five parts.")
            elif test.key and not test.children and test.source.text in ("", "[]"):
                yield INVALID_RESULT.at(test.key_place, f"{quote(test.key)} has no value to compare with.")


def _kept_path_findings(listed: Node) -> Iterator[Finding]:
    seen: set[str] = set()
    for item in listed.items:
        path = item.value
        if path in seen:
            yield INVALID_RESULT.at(item.value_place, f"{quote(path)} is listed twice.")
        elif path.partition(".")[0] == "failure":
            yield INVALID_RESULT.at(item.value_place, "'failure' is reserved for the platform's own use.")
        elif path and not _is_path(path):
            yield INVALID_RESULT.at(item.value_place, f"{quote(path)} is not a path of at most five parts.")
        seen.add(path)


def _is_path(path: str) -> bool:
    parts = path.split(".")
    return len(parts) <= 5 and all(parts) and " " not in path


@project_rule(needs_whole_project=False)
def delivery_answers_at_once(unit: Unit, view: View) -> Iterator[Finding]:
    for name in filter(None, (call.part("tool") for call in unit.nodes(Tag.SECURE_CALL))):
        bindings = (signature.is_asynchronous for signature in toolbox(unit).signatures(view, name.text))
        if next((answers_later for answers_later in bindings if answers_later is not None), False):
            message = f"{quote(name.text)} is a workflow with `mode: async`. Secrets need one with `mode: sync`."
            yield ASYNCHRONOUS_DELIVERY.at(name.place, message)
