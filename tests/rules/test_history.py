from textwrap import indent

import pytest

from support.rules import fixed, marks

LEAK, NO_SUMMARY = "whole-history-sent", "HANDOFF_SUMMARY_ONLY_WITHOUT_SUMMARY"


def route(body):
    return f"HANDOFF:\n  - TO: Billing\n{indent(body, '    ')}\n"


@pytest.mark.parametrize(
    "body",
    [
        "HISTORY: last_0",
        'HISTORY: "Last_12"',
        "history: NONE",
        "HISTORY: auto",
        "HISTORY: { mode: full }",
        "HISTORY:\n  mode: last_n\n  count: 10",
        "HISTORY:\n  mode: none",
        'HISTORY: summary_only\nCONTEXT:\n  summary: "A dispute."',
        "CONTEXT:\n  history: summary_only\n  summary: |\n    A dispute.",
    ],
)
def test_valid_settings(body):
    assert marks(route(body)) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("HISTORY: recent", f"warning {LEAK} recent"),
        ("HISTORY:", f"warning {LEAK} HISTORY"),
        ("HISTORY:\n  mode: last_n\n  count:", "error E331 last_n"),
        ("HISTORY:\n  mode: last_n\n  cout: 3", "warning unknown-key cout"),
        ("HISTORY:\n  mode: last_n\n  count: few", "warning invalid-value few"),
        ("HISTORY:\n  mode: newest", "error E330 newest"),
        ("HISTORY:\n  count: 3", "warning missing-key HISTORY"),
        ("HISTORY: { mode: last_n,", f"warning {LEAK} {{ mode: last_n,"),
        ("HISTORY: { mode: lats_n }", f"warning {LEAK} {{ mode: lats_n }}"),
        ("HISTORY:\n  mode: summary_only", f"warning {NO_SUMMARY} summary_only"),
        ("HISTORY: summary_only\nSUMM", "error syntax-error SUMM"),
        ("CONTEXT:\n  HISTORY: recent", "warning ignored-key HISTORY"),
        ("SUMMARY: |\n  Two\n  lines", "warning misread-value SUMMARY"),
    ],
)
def test_one_mistake_gives_one_finding(body, expected):
    assert marks(route(body)) == [expected]


@pytest.mark.parametrize(
    ("before", "code", "after"),
    [
        ("HISTORY: nnoe", LEAK, "HISTORY: none"),
        ("HISTORY: last_n", LEAK, "HISTORY: last_5"),
        ("CONTEXT:\n  history: last 8", LEAK, "CONTEXT:\n  history: last_8"),
        ("HISTORY:\n  mode: last_n\n  count: 0", LEAK, "HISTORY:\n  mode: none"),
        ("HISTORY: { mode: last_n, count: 3 }  # few", LEAK, "HISTORY:  # few\n  mode: last_n\n  count: 3"),
        ("HISTORY:\n  mode: last_n", "E331", "HISTORY:\n  mode: last_n\n  count: 5"),
    ],
)
def test_fixes(before, code, after):
    assert fixed(route(before), code) == route(after)
