"""The fields of SECURE_INPUT, and the ones that are kept readable."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.inputs.secure_input import among_the_fields
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    Presence,
    is_left_empty,
    lacks,
    omits,
    presence,
)
from abl_lsp.semantics.options import boolean, choice, is_on
from abl_lsp.semantics.secrets import delivery_calls, knows_all_secrets, result_settings, secret_reads, secure_fields
from abl_lsp.syntax.tree import Node

_POSTCODE = '  - postcode:\n      PROMPT: { en: "And your postcode." }\n      NOT_SECRET: true\n'
_READABLE = _POSTCODE + "      SAVE_AS: postcode\n"

UNKNOWN_FIELD_KEY = Code(
    "W210",
    WARNING,
    "A secure field has an unknown key.",
    'The keys of an ordinary field do not apply here. In place of MESSAGE_KEY, write `PROMPT: "{{locale.KEY}}"`.',
    among_the_fields("-     DTMF: { digits: 4..6 }\n+     COLLECT: { digits: 4..6 }"),
)
NO_PROMPT = Code(
    "SECURE_INPUT_MISSING_PROMPT",
    ERROR,
    "SECURE_INPUT has no fields, or a field has no prompt.",
    "No model writes the question here. PROMPT gives its text by language, a template, or a locale key.",
    among_the_fields('  - code:\n      COLLECT: { digits: 3..3 }\n+     PROMPT: { en: "And the code." }'),
)
UNUSED_PROGRESS_PROMPT = Code(
    "SECURE_INPUT_PROGRESS_PROMPT_UNUSED",
    WARNING,
    "A field has a PROGRESS_PROMPT and nothing to wait for.",
    "It is said while a CALL in the field's VALIDATE runs. The one for the delivery call goes on the block.",
    among_the_fields('-     PROGRESS_PROMPT: "One moment."'),
)
INVALID_SAVE_AS = Code(
    "SECURE_INPUT_INVALID_SAVE_AS",
    ERROR,
    "SAVE_AS is not a free, plain name.",
    "It must differ from the block's AS, its SAFE_DETAILS_AS, and every other SAVE_AS.",
    among_the_fields(_POSTCODE + "-     SAVE_AS: address.postcode\n+     SAVE_AS: postcode"),
)
INVALID_NOT_SECRET = Code(
    "SECURE_INPUT_INVALID_NOT_SECRET",
    ERROR,
    "A field cannot be kept readable.",
    """NOT_SECRET and SAVE_AS need each other. Outside its own VALIDATE the field is read through that variable, and
    it cannot be READ_ONCE. Some other field must stay secret, and be delivered.""",
    among_the_fields(_POSTCODE + "+     SAVE_AS: postcode"),
)
READABLE_CARD_DATA = Code(
    "SECURE_INPUT_NOT_SECRET_CARD_DATA",
    WARNING,
    "A readable field is checked as if it were card data.",
    "`luhn` and `date_mmYY` test a card's number and expiry date, which must stay secret.",
    among_the_fields(_READABLE + "-     VALIDATE: [luhn]"),
)
VOICE_SETTING_ON_SECRET = Code(
    "SECURE_INPUT_FIELD_VOICE_ON_SECRET",
    ERROR,
    "A secret field has MODE, RECORD or SPEECH_AS.",
    "Only a NOT_SECRET field may be recorded, or entered in another way than the block says.",
    among_the_fields("-     RECORD: true"),
)
INVALID_FIELD_MODE = Code(
    "SECURE_INPUT_INVALID_FIELD_MODE",
    ERROR,
    "A field's MODE is empty or unknown.",
    "It lists `dtmf`, `speech` or both.",
    among_the_fields(_READABLE + "-     MODE: [voice]\n+     MODE: [speech]"),
)
INVALID_SPEECH_AS = Code(
    "SECURE_INPUT_INVALID_SPEECH_AS",
    ERROR,
    "SPEECH_AS is neither `digits` nor `text`.",
    "It says how a spoken answer is written down.",
    among_the_fields(_READABLE + "      MODE: [speech]\n-     SPEECH_AS: words\n+     SPEECH_AS: text"),
)
UNUSED_SPEECH_AS = Code(
    "SECURE_INPUT_SPEECH_AS_UNUSED",
    WARNING,
    "A field has SPEECH_AS and cannot be spoken.",
    "Neither the field's MODE nor, in its absence, the block's lists `speech`.",
    among_the_fields(_READABLE + "+     MODE: [speech]\n      SPEECH_AS: text"),
)


@entry_rule(Tag.SECURE_INPUT)
def fields_are_listed(block: Node) -> Iterator[Finding]:
    if omits(block, "FIELDS"):
        yield NO_PROMPT.at(block.key_place, "SECURE_INPUT has no FIELDS.")
    for listed in block.all("FIELDS"):
        if is_left_empty(listed):
            yield NO_PROMPT.at(listed.key_place, "FIELDS is empty. List the secrets as `- name:` items.")


@entry_rule(Tag.SECURE_FIELD)
def field_is_whole(field: Node) -> Iterator[Finding]:
    prompt = field.child("PROMPT")
    if omits(field, "PROMPT"):
        yield NO_PROMPT.at(field.key_place, f"{quote(field.key)} has no PROMPT.")
    elif prompt and not prompt.children and (prompt.expanded or prompt.source.text == '""'):
        yield NO_PROMPT.at(prompt.key_place, 'PROMPT is empty. Write `{ en: "..." }`.')
    checks = [node for listed in field.all("VALIDATE") for node in listed.walk()]
    is_called = any((node.key or node.source.text).startswith("CALL") for node in checks)
    if (progress := field.child("PROGRESS_PROMPT")) and not is_called and (checks or lacks(field, "VALIDATE")):
        message = "This is never said: the field's VALIDATE makes no CALL. For the delivery, move it to the block."
        yield UNUSED_PROGRESS_PROMPT.at(progress.key_place, message)
    for mode in field.all("MODE"):
        if is_left_empty(mode):
            yield INVALID_FIELD_MODE.at(mode.key_place, "MODE is empty. List dtmf, speech or both.")


def _marker(field: Node) -> Node | None:
    """The NOT_SECRET that makes a field readable."""
    marker = field.child("NOT_SECRET")
    return marker if marker and boolean(marker) is not False else None


@entry_rule(Tag.SECURE_FIELD)
def settings_suit_the_secrecy(field: Node) -> Iterator[Finding]:
    block = field.enclosing(Tag.SECURE_INPUT)
    if _marker(field) is None:
        if presence(field, "NOT_SECRET") is Presence.UNKNOWN:
            return
        for node in field.all("MODE", "RECORD", "SPEECH_AS"):
            yield VOICE_SETTING_ON_SECRET.at(node.key_place, f"Only a NOT_SECRET field can have {node.name}.")
        for node in field.all("SAVE_AS"):
            yield INVALID_NOT_SECRET.at(node.key_place, "A secret is never saved. SAVE_AS needs `NOT_SECRET: true`.")
    elif (speech := field.child("SPEECH_AS")) and block:
        mode = field.child("MODE") or (block.child("MODE") if lacks(field, "MODE") else None)
        if mode and set(map(choice, mode.items)) == {"dtmf"}:
            yield UNUSED_SPEECH_AS.at(speech.key_place, "SPEECH_AS has no effect: the MODE does not list speech.")


@entry_rule(Tag.SECURE_INPUT)
def saved_names_are_free(block: Node) -> Iterator[Finding]:
    taken = {node.value for node in (*result_settings(block, "AS"), *block.all("SAFE_DETAILS_AS"))}
    taken.update(name.text for call in delivery_calls(block) if (name := call.part("target")))
    for node in (node for field in secure_fields(block) for node in field.all("SAVE_AS") if node.value):
        if not node.value.isidentifier():
            yield INVALID_SAVE_AS.at(node.value_place, f"SAVE_AS takes a plain name, not {quote(node.value)}.")
        elif node.value in taken:
            yield INVALID_SAVE_AS.at(node.value_place, f"This block already stores something in {quote(node.value)}.")
        taken.add(node.value)


@entry_rule(Tag.SECURE_INPUT)
def readable_fields_are_harmless(block: Node) -> Iterator[Finding]:
    fields = secure_fields(block)
    readable = [(field, marker) for field in fields if (marker := _marker(field))]
    if not readable:
        return
    for field, marker in readable:
        if problem := _refusal(field, is_alone=len(readable) == len(fields)):
            yield INVALID_NOT_SECRET.at(marker.key_place, f"{quote(field.key)} cannot be NOT_SECRET: {problem}.")
        for check in (node for listed in field.all("VALIDATE") for node in listed.walk()):
            if (name := check.key or check.value) in ("luhn", "date_mmYY"):
                yield READABLE_CARD_DATA.at(check.key_place, f"{quote(name)} tests card data, which must stay secret.")


def _refusal(field: Node, *, is_alone: bool) -> str | None:
    if lacks(field, "SAVE_AS"):
        return "it has no SAVE_AS"
    if is_on(field, "READ_ONCE"):
        return "it is READ_ONCE"
    return "no field would stay secret" if is_alone else None


@entry_rule(Tag.SECURE_INPUT)
def only_secrets_are_read_as_secrets(block: Node) -> Iterator[Finding]:
    fields, calls = secure_fields(block), delivery_calls(block)
    readable = {field.key for field in fields if _marker(field)}
    if not readable or len(readable) == len(fields):
        return
    delivered = [read for call in calls for read in secret_reads(call)]
    checked_by_others = [
        read
        for field in fields
        for checks in field.all("VALIDATE")
        for read in secret_reads(checks)
        if read.name != field.key
    ]
    for read in (*checked_by_others, *delivered):
        if read.name in readable:
            message = f"{quote(read.name)} is not a secret. Read it through its SAVE_AS variable."
            yield INVALID_NOT_SECRET.at(read.place, message)
    # Arguments with no `secure` in them at all are not on their way to naming a secret.
    arguments = calls[0].part("secure_arguments") if len(calls) == 1 else None
    if arguments and "secure" not in arguments.text and knows_all_secrets(block):
        message = "Beside a NOT_SECRET field, the call must deliver one that is secret, as `{{secure.<name>}}`."
        yield INVALID_NOT_SECRET.at(arguments.place, message)
