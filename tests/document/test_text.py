import pytest

from abl_lsp.text import Span, Text, common_ends


def test_only_lf_crlf_and_cr_end_a_line():
    assert Text("a\u2028b\x0cc\r\nd\re\n").lines == ["a\u2028b\x0cc", "d", "e", ""]


@pytest.mark.parametrize(
    ("before", "span", "new", "after"),
    [
        ("abc", (0, 0, 0, 99), "", ""),
        ("a\r\nb", (0, 5, 0, 5), "!", "a!\r\nb"),
        ("a\n", (7, 0, 7, 0), "b", "a\nb"),
        ("a\rb", (1, 0, 1, 0), "\n", "a\r\nb"),
        ("a\nb", (0, 1, 0, 1), "\r", "a\r\nb"),
    ],
)
def test_edits_are_clamped_and_line_endings_pair_up(before, span, new, after):
    edited = Text(before).replace(Span(*span), new)
    assert (edited.lines, edited.endings) == (Text(after).lines, Text(after).endings)


@pytest.mark.parametrize(("encoding", "units"), [("utf-8", 10), ("utf-16", 5), ("utf-32", 4)])
def test_columns_in_each_encoding(encoding, units):
    text = Text("a\u00e9\u20ac\U0001f6b2z")
    assert text.to_units(0, 4, encoding) == (0, units)
    assert text.from_units(0, units, encoding) == (0, 4)


@pytest.mark.parametrize("length", [0, 1, 127, 128, 129, 256, 400])
def test_the_common_ends_of_lists_of_any_length(length):
    old = list(range(length))
    assert common_ends(old, list(old)) == (length, 0)
    for at in range(length):
        assert common_ends(old, [*old[:at], -1, *old[at + 1 :]]) == (at, length - at - 1)
        assert common_ends(old, old[:at] + old[at + 1 :]) == (at, length - at - 1)
        assert common_ends(old, [*old[:at], -1, *old[at:]]) == (at, length - at)
