"""Definition on a path."""

import pytest

from abl_lsp.features.navigation import definition
from support.projects import at_cursor

LIBRARY = "# file: tools/shop.tools.abl\nTOOLS:\n  book(seat: string) -> object\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('TOOLS:\n  file: "../too$0ls/shop.tools.abl" [book]\n', ["shop.tools.abl"]),
        ("TOOLS:\n  file: ../tools/shop.tools.abl$0\n", ["shop.tools.abl"]),
        ('TOOLS:\n  file: "../too$0ls/gone.tools.abl"\n', []),
        ("AGENTS:\n  - REF: ./bil$0ling.agent.abl\n    ALIAS: bills\n", ["billing.agent.abl"]),
    ],
)
def test_a_path_leads_to_its_file(source, expected):
    places = definition(*at_cursor(source + LIBRARY)[:3])
    assert [(place.file.path[-len(name) :], place.span.line) for place, name in zip(places, expected, strict=True)] == [
        (name, 0) for name in expected
    ]
