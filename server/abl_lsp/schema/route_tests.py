"""A file of route tests, `*.abltest`. It is our own format, in ABL's lines and expressions."""

from abl_lsp.schema.keys import Key, free_form, listing
from abl_lsp.schema.values import BOOLEAN, CONDITION, EXPRESSION, PLAIN, READS, Kind, Value, phrase, refers

TEST_SUFFIX = ".abltest"


def is_test_name(name: str) -> bool:
    return name.lower().endswith(TEST_SUFFIX)


def _values(spellings: str, help: str, rule: str, names: Value) -> Key:
    """Written as a SET is. The names count as read, since a test defines nothing."""
    line = Key("", "`name = value`.", phrase(rule, kind=names.kind, otherwise="Write `name = value`."))
    named = free_form("", "A name and its value.", value=EXPRESSION, names=names)
    return Key(spellings, help, line.value, line=line, item=line, named=named, repeats=True)


def _conditions(spellings: str, help: str) -> Key:
    return Key(spellings, help, CONDITION, item=Key("", help, CONDITION), repeats=True)


TEST = Key(
    "TEST",
    "Starts a test, and names it in free text.",
    PLAIN,
    repeats=True,
    snippet="TEST: ${1:what holds}\nROUTE: $0",
)
TEST_DOCUMENT = Key(
    "",
    keys=(
        TEST,
        Key(
            "ROUTE",
            "The transfer to test, as `Caller -> Target`. Among several routes of the pair, their WHENs choose.",
            phrase("route", kind=Kind.AGENT, otherwise="Write `Caller -> Target`."),
        ),
        _values("GIVEN", "The caller's values, over those that it starts with. `null` is no value.", "given", READS),
        _values("STORED", "What the user and project store holds.", "given", READS),
        Key("ALLOWED", "Whether WHEN and ENABLED_WHEN let the route through. Without this key it is taken.", BOOLEAN),
        _conditions("EXPECT", "A condition, or a list of them, in the target on arrival."),
        _values("ANSWERS", "The values of the target's fields. `input` is the user's reply.", "given", READS),
        _values("TOOLS", "The result of each tool, as `tool = value`.", "tool_result", refers(Kind.TOOL)),
        Key("RUN", "Runs the target's scripted steps, from this one on.", refers(Kind.STEP)),
        listing("REFUSED", "Granted paths whose write must be refused. Any other refusal fails the test.", READS),
        _conditions("AFTER", "A condition, or a list of them, in the caller after the return."),
    ),
)
