import pytest

from support.rules import fixed, marks, underlined

CODE = "misspelt-reference"
BUTTON = 'ACTIONS:\n  - id: track_order\n    type: button\n    label: "Track"\n'
HANDLER = 'ACTION_HANDLERS:\n  NAME:\n    RESPOND: "On its way"\n'
STEP = 'FLOW:\n  ask:\n    REASONING: false\n    RESPOND: "Well?"\n    ACTIONS:\n      - BUTTON: "Go" -> track_order\n'
TABLE = "LOOKUP_TABLES:\n  track_order:\n    values: [a]\nGATHER:\n  x:\n    required: false\n"
TOOL = "TOOLS:\n  find(order_id: string) -> {pin: string}\n    effect: read_only\n"


@pytest.mark.parametrize(
    "source",
    [
        BUTTON + HANDLER,
        STEP + "    ON_ACTION:\n      - ACTION: NAME\n        THEN: COMPLETE\n",
        STEP + "    ON_ACTION:\n      NAME:\n        THEN: COMPLETE\n",
        "LOOKUP_TABLES:\n  track_order:\n    values: [a]\nGATHER:\n  x:\n    semantics:\n      lookup: NAME\n",
        TABLE + 'PERSONA: "Say {{lookup:NAME:a}}"\n',
        TABLE + TOOL + "    params:\n      order_id:\n        source: lookup(NAME)\n",
        TABLE + TOOL + "    params:\n      order_id:\n        source: lookup\n        table: NAME\n",
        TOOL + '    RESULT_SECRETS:\n      pin -> track_order\n    headers:\n      X-Pin: "{{_secret.NAME}}"\n',
    ],
)
def test_only_a_near_miss_is_reported(source):
    assert fixed(source.replace("NAME", "track_ordr"), CODE) == source.replace("NAME", "track_order")
    assert underlined(source.replace("NAME", "from_the_client"), CODE) == []


def test_a_button_that_misses_the_handler_of_its_twin():
    twin = '  - id: trak_order\n    type: button\n    label: "Again"\n'
    assert underlined(BUTTON + twin + HANDLER.replace("NAME", "track_order"), CODE) == ["trak_order"]


@pytest.mark.parametrize(
    "binding",
    [
        'endpoint: "{{config.URL}}/orders/{NAME}"',
        'request_variants:\n      - endpoint: "/orders/{NAME}"',
        'headers:\n      X-Order: "{{input.NAME}}"',
        'body_template: |\n      {"order": {"id": "{{input.NAME}}"}}',
        "query_template: \"SELECT at::date FROM t WHERE id = :NAME AND at > '10:30 :x'\"",
    ],
)
def test_a_binding_names_the_parameters_of_its_tool(binding):
    source = f"{TOOL}    {binding}\n"
    assert marks(source.replace("NAME", "order_id")) == []
    assert marks(source.replace("NAME", "sku")) == ["warning undeclared-parameter sku"]
    assert fixed(source.replace("NAME", "orderId"), "undeclared-parameter") == source.replace("NAME", "order_id")


@pytest.mark.parametrize("change", ['OVERRIDES:\n    NAME:\n      respond: "Hi"', "INSERTIONS:\n    - AFTER: NAME"])
def test_a_profile_names_the_steps_of_its_agents(change):
    agent = "USE BEHAVIOR_PROFILE: brief\nFLOW:\n  greet:\n    REASONING: false\n    THEN: COMPLETE\n"
    profile = "# file: behavior_profiles/brief.behavior_profile.abl\nBEHAVIOR_PROFILE: brief\nPRIORITY: 1\nWHEN: true\n"
    source = f"{agent}{profile}FLOW:\n  {change}\n"
    assert fixed(source.replace("NAME", "grete"), CODE) == source.replace("NAME", "greet")


@pytest.mark.parametrize("written", ["{input.order_id}", "${input.order_id}", "{order_id}}"])
def test_single_braces_in_a_binding_hold_only_a_parameter(written):
    assert marks(f'{TOOL}    endpoint: "/orders/{written}"\n') == [f"warning single-braces {written}"]
