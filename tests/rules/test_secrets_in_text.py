import pytest

from support.rules import underlined


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("INSTRUCTIONS: |\n  The key is {{secrets.KEY}}.\n", ["secrets.KEY"]),
        ('TEMPLATES:\n  welcome: "{{secrets.KEY}}"\n', ["secrets.KEY"]),
        ('ON_START:\n  RESPOND: "{{secrets.KEY}}"\n', ["secrets.KEY"]),
        ('TOOLS:\n  find() -> object\n    headers:\n      X-Key: "{{secrets.KEY}}"\n', []),
    ],
)
def test_a_secret_stays_in_a_tools_definition(source, expected):
    assert underlined(source, "secret-in-text") == expected
