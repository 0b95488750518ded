import pytest

from support.rules import fixed, marks

TABLE = "LOOKUP_TABLES:\n  cities:\n    source: api\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (TABLE + "    endpoint: https://example.com/cities\n", []),
        (TABLE, ["warning missing-key cities"]),
        ('LOOKUP_TABLES:\n  links: {endpoint: "https://example.com"}\n', []),
    ],
)
def test_tables(source, expected):
    assert marks(source) == ["warning AGENT_LOOKUP_TABLE_EXPERIMENTAL LOOKUP_TABLES", *expected]


def test_an_endpoint_loses_its_quotes():
    assert (
        fixed(TABLE + '    endpoint: "https://example.com"\n', "E485") == TABLE + "    endpoint: https://example.com\n"
    )
