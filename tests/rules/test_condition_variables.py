import pytest

from support.rules import fixed, marks, underlined

CODE = "UNDEFINED_CONDITION_VAR"
READS = "COMPLETE:\n  - WHEN: order.total > 1\n"
CALLER = "# file: agents/hub.agent.abl\nAGENT: Hub\nGOAL: x\n"


def test_a_name_is_reported_once_by_its_root():
    assert underlined(READS + "  - WHEN: order IS SET AND state == open\n", CODE) == ["order", "state", "open"]


@pytest.mark.parametrize(
    "source",
    [
        "GATHER:\n  order:\n    prompt: x\n",
        "GATHER: order\n",
        "GATHER:\n  ord\n",
        "MEMORY:\n  persistent:\n    - order.id\n",
        "ON_START:\n  SET: order = 1\n",
        "TOOLS:\n  find() -> {order: object}\n",
        "TOOLS:\n  find() -> object\n",
        "FLOW:\n  ask:\n    REASONING: true\n    EXIT_WHEN: order IS SET\n",
        CALLER + "HANDOFF:\n  - TO: Desk\n    PASS: [order]\n",
        CALLER + "DELEGATE:\n  - TO: Desk\n    INPUT: {order: input}\n",
        CALLER + "DELEGATE:\n  - TO: Desk\n    MEMORY_GRANTS:\n      - path: execution_tree.order\n",
    ],
)
def test_any_source_will_do(source):
    assert underlined(READS + source, CODE) == []


@pytest.mark.parametrize("name", ["session.plan", "_metadata.plan", "granted_memory.plan", "execution_tree.plan"])
def test_open_roots_are_never_reported(name):
    assert underlined(f"COMPLETE:\n  - WHEN: {name} IS SET\n", CODE) == []


def test_a_slip_is_reported_even_beside_a_tool_with_unknown_results():
    source = "TOOLS:\n  find() -> object\nON_START:\n  SET: orders = session.list\n"
    assert fixed(source + READS, CODE) == source + READS.replace("order", "orders")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("channel.capabilities.media AND NOT caller.is_authenticated", []),
        ('channel.tags.contains("a")', []),
        ('channel.tags.exists(tag, tag == "a")', []),
        ("channel.tags.exists(tag, tag == wanted)", []),
        ("true", []),
        ('tier == "gold" OR context.tier == "gold" OR session.plan == 1 OR env.stage == "test"', []),
        ('channel == "sms" OR context.channel == "sms"', ["channel", "context.channel"]),
        ("context.caller.is_authenticated", ["context.caller.is_authenticated"]),
        ('channel.nmae == "sms" OR caller.loyalty == 1', ["channel.nmae"]),
    ],
)
def test_a_profile_reads_session_values_and_the_platforms_facts(condition, expected):
    source = f"AGENT: Desk\nGOAL: x\nBEHAVIOR_PROFILE: brief\nPRIORITY: 1\nWHEN: {condition}\n"
    assert underlined(source, "unavailable-variable") == expected
    assert underlined(source, CODE) == []


def test_the_channel_has_another_name_at_the_start():
    source = 'ON_START:\n  BRANCHES:\n    - IF: channel.name == "sms"\n      RESPOND: "Hi"\n'
    assert fixed(source, "unavailable-variable") == source.replace("channel.name", "session.channel")


def test_a_route_cannot_count_intents():
    source = "HANDOFF:\n  - TO: Billing\n    WHEN: intent.intent_count > 1\n"
    assert marks(source) == ["warning unavailable-variable intent.intent_count"]
