"""PARALLEL: several calls that a step makes at once."""

from abl_lsp.schema import actions
from abl_lsp.schema.keys import Key
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import (
    EXPRESSION,
    PLAIN,
    READS,
    Kind,
    Value,
    boolean,
    choice,
    condition,
    number,
    phrase,
    refers,
)

MOST_CALLS = 10
MOST_REQUESTS = 20
DEFAULT_MAX_ITEMS = 10
LONGEST_TIMEOUT_MS = 120_000
LONGEST_CHAIN = 3
DEFAULT_ITEM = "item"

_BOOLEAN = boolean("E584")
_DURATION = phrase("milliseconds", code="E584", otherwise="Write a whole number above 0, with `ms` or `s` if you like.")
_VARIABLE = phrase("plain_holder", code="E584", kind=Kind.VARIABLE, otherwise="Write a name with no dots or spaces.")
_LOCAL = phrase("item_name", code="E584", otherwise="Write a name with no dots or spaces.")
_CONDITION = condition("PARALLEL_EXPRESSION_INVALID")


def _count(least: int, most: int) -> Value:
    return number(least, most, "E584", integer=True)._replace(range_code="PARALLEL_LIMIT_EXCEEDED")


LIST_KEYS = (
    Key("ITEM_AS", "With FOR_EACH: the name of one item. Default: `item`.", _LOCAL),
    Key("INDEX_AS", "With FOR_EACH: the name of the item's position.", _LOCAL),
    Key("FILTER", "With FOR_EACH: call only for the items for which this holds.", _CONDITION),
    Key("MAX_ITEMS", "With FOR_EACH: a longer list fails the call. Default: 10.", _count(1, MOST_REQUESTS)),
    Key("KEY_BY", "With FOR_EACH: makes the result a map with these keys.", EXPRESSION),
)
_CALL = Key(
    "",
    "One of the calls. Its other keys stand level with CALL.",
    keys=(
        Key(
            "CALL",
            "The tool, which must only read.",
            phrase("call", code="E585", kind=Kind.TOOL, otherwise="Write the name of a tool."),
            tag=Tag.CALL,
        ),
        actions.WITH,
        Key("AS", "The variable that takes the result, and the name by which AFTER knows this call.", _VARIABLE),
        Key("WHEN", "Make the call only if this holds.", _CONDITION),
        Key("REQUIRED", "`true` fails the step if this call fails.", _BOOLEAN),
        Key("TIMEOUT", "How long to wait, retries included.", _DURATION),
        Key("RETRY", "How often to try again.", _count(0, 3)),
        Key("RETRY_DELAY", "How long to wait before trying again.", _DURATION),
        Key("RETRY_BACKOFF", "How that wait grows.", choice("fixed linear exponential", "E584")),
        actions.SET.but(
            help="Assignments made if the call succeeds. They can read `result`.", locals="result", repeats=False
        ),
        Key("DEFAULT", "What AS holds if the call does not succeed, as JSON on one line.", PLAIN),
        Key("ERROR_AS", "The variable that takes the error, or null.", _VARIABLE),
        Key(
            "FALLBACK", "A tool to try once the retries are spent, with the same arguments.", refers(Kind.TOOL, "E584")
        ),
        Key(
            "AFTER",
            "The AS name of the call that this one waits for, and may read.",
            READS._replace(code="E584"),
            tag=Tag.AWAITED_CALL,
        ),
        Key("FOR_EACH", "A list. The tool is called once for each item.", READS._replace(code="E584")),
        *LIST_KEYS,
    ),
    unknown="E581",
    miscased="E581",
    stray="E583",
    tag=Tag.PARALLEL_CALL,
    snippet="- CALL: $1\n  AS: $2",
)
PARALLEL = Key(
    "PARALLEL",
    "Run several tools that only read, at once. List the calls here, or below CALLS if there are options.",
    keys=(
        Key(
            "WAIT",
            "Which calls to wait for: a word, or how many must succeed. Default: `all`.",
            choice("all first first_success", None),
        ),
        Key("FAIL_FAST", "`true` cancels the other calls when a REQUIRED one fails.", _BOOLEAN),
        Key("MAX_CONCURRENCY", "How many requests run at once. Default: 5.", _count(1, 10)),
        Key("TIMEOUT", "How long to wait for all of them. Default: `30s`.", _DURATION),
        Key("STATUS_AS", "The variable that takes the status of every call.", _VARIABLE),
        Key("CALLS", "The calls.", item=_CALL, unknown="E583", stray="E583", valued="E583"),
    ),
    item=_CALL,
    unknown="E581",
    miscased="E581",
    stray="E583",
    valued="E580",
    tag=Tag.PARALLEL,
    snippet="PARALLEL:\n\t- CALL: $1\n\t  AS: $2",
)
