import pytest

from abl_lsp.document.document import Document
from abl_lsp.features.outline import folding_ranges, inlay_hints, outline
from abl_lsp.features.tokens import semantic_tokens
from abl_lsp.text import Span, Text
from support.rules import text

SOURCE = text("""
    AGENT: Desk
    TOOLS:
      find(city: string) -> {total: number}
    MEMORY:
      session:
        - region
      persistent:
        - PATH: case.id
          SCOPE: execution_tree

    HANDOFF:
      - TO: Billing
        WHEN: LENGTH(granted_memory.name) > 0
        grant_memory: [region]
        CONTEXT:
          memory_grants:
            - path: region
            - path: "case.id"
              access: readwrite
            - path: nowhere
    FLOW:
    ask:
      SET: region = "north"
      RESPOND: |
        THEN: text
      THEN: COMPLETE
""")
DOCUMENT = Document("desk.agent.abl", Text(SOURCE))
LINES = DOCUMENT.text.lines


def names(items):
    return [{item.name: names(item.children)} if item.children else item.name for item in items]


def test_outline_names_routes_by_their_target():
    sections = [{"TOOLS": ["find"]}, {"MEMORY": ["region", "case.id"]}, {"HANDOFF": ["Billing"]}, {"FLOW": ["ask"]}]
    assert names(outline(DOCUMENT)) == [{"Desk": sections}]


def test_outline_of_yaml_does_not_guess_at_tools():
    document = Document("a.agent.yaml", Text("agent: Desk\ntools:\n  - name: find\nhandoff:\n  - to: Billing\n"))
    assert names(outline(document)) == [{"Desk": ["tools", {"handoff": ["Billing"]}]}]


def test_outline_of_half_typed_text_is_one_that_editors_accept():
    """VS Code drops the whole outline for one empty name, or one name outside its range."""
    for end in range(len(SOURCE)):
        pending = outline(Document("desk.agent.abl", Text(SOURCE[:end])))
        for item in pending:
            assert item.name.strip()
            assert item.span.holds(*item.name_span[:2]) and item.span.holds(*item.name_span[2:])
            pending += item.children


def test_folding():
    folds = {LINES[start].strip(): LINES[end].strip() for start, end in folding_ranges(DOCUMENT)}
    assert folds["MEMORY:"] == folds["- PATH: case.id"] == "SCOPE: execution_tree"
    assert folds["- TO: Billing"] == "- path: nowhere"
    assert folds["FLOW:"] == folds["ask:"] == "THEN: COMPLETE"
    assert folds["RESPOND: |"] == "THEN: text"
    assert "- region" not in folds


def test_inlay_hints_show_scope_and_default_access():
    hints = inlay_hints(DOCUMENT, Span(0, 0, len(LINES), 0))
    assert [(LINES[line][:column].strip(), label) for line, column, label in hints] == [
        ("- path: region", "session scope, read"),
        ('- path: "case.id"', "execution_tree scope"),
    ]
    assert not list(inlay_hints(DOCUMENT, Span(0, 0, 5, 0)))


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("AGENT", "AGENT=keyword Desk=class.declaration"),
        ("find", "find=function.declaration city=parameter"),
        ("SCOPE", "SCOPE=property execution_tree=enumMember"),
        ("WHEN", "WHEN=property LENGTH=function.defaultLibrary granted_memory.=namespace name=variable"),
        ("grant_memory", "grant_memory=property.deprecated region=variable"),
        ("SET", "SET=property region=variable.modification"),
        ("THEN: text", ""),
        ("THEN: COMPLETE", "THEN=property COMPLETE=keyword"),
    ],
)
def test_semantic_tokens(start, expected):
    tokens = [token for token in semantic_tokens(DOCUMENT) if LINES[token.line].strip().startswith(start)]
    shown = [f"{LINES[line][first:end]}={kind}.{modifier}".rstrip(".") for line, first, end, kind, modifier in tokens]
    assert " ".join(shown) == expected
