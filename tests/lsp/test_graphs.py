"""The graph panel's requests over real stdio."""

import pytest
from lsprotocol import types

from lsp.samples import write
from lsp.stdio import connected

pytestmark = pytest.mark.asyncio
DESK = "agents/desk.agent.abl"
PROJECT = {
    DESK: (
        'AGENT: Desk\nGOAL: "Help"\nHANDOFF:\n  - TO: Billing\n    PASS: [region]\n'
        "FLOW:\n  greet:\n    REASONING: false\n    THEN: HANDOFF Billing\n"
    ),
    "agents/billing.agent.abl": 'AGENT: Billing\nGOAL: "Bill"\n',
    "agents/torn.agent.abl": "AGENT: Torn\n<<<<<<< ours\n=======\n>>>>>>> theirs\n",
}


async def test_the_agents_and_a_flow(tmp_path):
    write(tmp_path, PROJECT)
    async with connected(tmp_path, types.ClientCapabilities(), None) as editor:
        agents = await editor.ask("abl/graph", {"uri": editor.uri(DESK)})
        flow = await editor.ask("abl/flow", {"uri": editor.uri(DESK), "agent": "Desk"})
        none = await editor.ask("abl/flow", {"uri": editor.uri(DESK), "agent": "Billing"})

    assert [node.name for node in agents.nodes if node.hasFlow] == ["Desk"]
    assert agents.warnings == flow.warnings == ["This graph is incomplete: agents/torn.agent.abl could not be read."]
    assert [node.name for node in flow.nodes] == ["start", "greet", "Billing"]
    for edge, line in ((agents.edges[0], 3), (flow.edges[1], 8)):
        (rows,) = edge.details
        assert ("PASS", "region") in [(row.label, row.text) for row in rows]
        assert edge.location.range.start.line == line
    assert none.problem == "'Billing' has no FLOW. These have a FLOW: 'Desk'."
