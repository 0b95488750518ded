import pytest

from support.rules import marks

SIZE = "ENTITIES:\n  size:\n    TYPE: enum\n    VALUES: [small, large]\n"
FIELD = "GATHER:\n  cup:\n    required: false\n    entity_ref: size\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (SIZE + FIELD + "    type: string\n", []),
        (SIZE + FIELD + "    values: [a]\n", ["error GATHER_ENTITY_REF_CONFLICT values"]),
        (FIELD, ["error GATHER_ENTITY_REF_UNRESOLVED size"]),
        (FIELD + "# file: agents/b.agent.abl\nAGENT: B\nGOAL: x\n" + SIZE, ["error GATHER_ENTITY_REF_UNRESOLVED size"]),
        ("NLU:\n  entities:\n    - NAME: size\n      TYPE: date\n" + FIELD, []),
        ("NLU:\n  config_file: nlu.yaml\n" + FIELD, []),
        (SIZE.replace("ENTITIES", "ENTITES") + FIELD, ["error E105 ENTITES"]),
        (SIZE + "    SYNONYMS:\n      small: [tiny]\n      Large: [huge]\n", ["warning ignored-key Large"]),
        ("ENTITIES:\n  size:\n    TYPE: enum\n", ["warning missing-key size"]),
    ],
)
def test_entities(source, expected):
    assert marks(source) == expected
