"""Strategies for ABL that is nearly right: the examples, cut up and shuffled."""

from hypothesis import strategies as st

from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.examples import example_side
from support.projects import EXAMPLES, files_of

# Every code's wrong example is a seed, so every rule and fix is within reach.
SEEDS = [path.read_text() for path in sorted(EXAMPLES.rglob("*.abl"))] + [
    content
    for _, code in sorted(CODES.items())
    if 0 < len(code.example) < 2000
    for content in files_of(example_side(code, wrong=True) + "\n").values()
]
_LINES = sorted({line for seed in SEEDS for line in seed.split("\n")})
_AWKWARD = [
    *"\n\r\t :-#|>\"'[]{}(),.=\\",
    *("\r\n", "  ", "- ", "{{", "}}", " # note", "//", "->", " AND ", "granted_memory.", "execution_tree."),
    *("\U0001f6b2", "\u2028", "\u00e9", "\u00a0", "\u201c", "\ufeff", "\x0c", "\u00b2", "\u0130"),
]
fragments = st.one_of(st.sampled_from(_AWKWARD), st.sampled_from(_LINES).map("{}\n".format), st.text(max_size=3))


@st.composite
def mutated(draw, seeds=SEEDS):
    lines = draw(st.sampled_from(seeds)).split("\n")
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(lines) - 1))
        line = lines[at]
        column = draw(st.integers(0, len(line)))
        replacements = [
            [],
            [line, line],
            [line[:column]],
            [f"  {line}"],
            [line[2:]],
            [f"{line} # note"],
            [line, "    # note"],
            [line, draw(st.sampled_from(_LINES))],
            [line[:column] + draw(fragments) + line[column:]],
        ]
        lines[at : at + 1] = draw(st.sampled_from(replacements))
        lines = lines or [""]
    return "\n".join(lines)
