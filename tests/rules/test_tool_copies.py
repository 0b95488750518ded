"""An agent's copy of a library's tool."""

import pytest

from support.rules import findings, fixed, marks

SIGNATURE = 'find(card: string, limit?: number, kind: string = "book") -> {id: string, due: date[]}'
DESCRIPTION = '    description: "Find a reader\'s loans"\n'


def project(signature=SIGNATURE, description=DESCRIPTION):
    library = f'TOOLS:\n  {SIGNATURE}\n{DESCRIPTION}    type: mcp\n    server: "loans"\n'
    return f"TOOLS:\n  {signature}\n{description}# file: tools/loans.tools.abl\n{library}"


@pytest.mark.parametrize(
    ("old", "new", "subject", "clause"),
    [
        ("card: string", "card: number", "card", "has the parameter 'card: string'"),
        ("card:", "cards:", "cards", "has the parameter 'card: string'"),
        ("limit?", "limit", "limit", "has the parameter 'limit?: number'"),
        ('"book"', '"film"', "kind", "has the parameter 'kind: string = \"book\"'"),
        ("card: string, ", "", "find", "also has the parameter 'card: string'"),
        ("(", "(branch: string, ", "branch", "has no parameter 'branch'"),
        ("date[]", "date", "due", "has the result field 'due: date[]'"),
        ("id: string, ", "", "{due: date[]}", "also has the result field 'id: string'"),
        ("{id: string, due: date[]}", "object", "object", "returns '{due: date[], id: string}'"),
    ],
)
def test_a_signature_that_has_drifted(old, new, subject, clause):
    source = project(SIGNATURE.replace(old, new))
    (finding,) = findings(source, "W721")
    assert finding.subject == subject
    assert finding.message == f"This copy of 'find' differs from 'loans.tools.abl', which {clause}."
    assert fixed(source, "W721") == project()


def test_a_description_that_has_drifted():
    source = project(description='    description: "Find loans"\n')
    assert marks(source, "W721") == ["warning W721 Find loans"]
    assert fixed(source, "W721") == project()


@pytest.mark.parametrize(
    "source",
    [
        project(),
        project("find( limit?:number,card:string, kind?: string='book' )->{ due: date[], id: string }"),
        project(description=""),
        project(description="    description: |\n      Find a\n      reader's loans\n"),
        project("look_up(card: number) -> object"),
        project("find(card: number) -> object")
        + "# file: tools/old.tools.abl\nTOOLS:\n  find(card: number) -> object\n",
    ],
)
def test_what_is_no_drift(source):
    assert marks(source, "W721") == []


def test_typing_a_copy_gives_no_finding():
    text = f"{SIGNATURE}\n{DESCRIPTION}"
    assert [end for end in range(len(text)) if marks(project(text[:end] + "\n", ""), "W721")] == []
