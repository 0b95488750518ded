"""`explain` for keys, built-in names and run-time terms."""

import pytest

from abl_lsp.features.explain_names import explanations
from abl_lsp.rules.catalogue import CODES
from abl_lsp.schema.documents import AGENT_DOCUMENT
from abl_lsp.schema.runtime_terms import TERMS


@pytest.mark.parametrize(
    ("typed", "title", "said"),
    [
        ("HANDOFF.CONTEXT", "HANDOFF.CONTEXT", "| memory_grants | Memory that the target may read"),
        ("handoff.context.history", "HANDOFF.CONTEXT.history", "`summary_only`"),
        ("HANDOFF.TO:", "HANDOFF.TO", "Required: yes"),
        ("DELEGATE.AGENT", "DELEGATE.TO", "Also written: `AGENT`"),
        ("FLOW.CALL.WITH", "FLOW.CALL.WITH", "arguments"),
        ("EXECUTION.temperature", "EXECUTION.temperature", "a number from 0 up to 2"),
        ("HAND_BACK", "HANDOFF.HAND_BACK", "`after_reply` or `when_finished`"),
        ("memory_grants", "memory_grants", "| DELEGATE.MEMORY_GRANTS |"),
        ("APPLIES_TO", "APPLIES_TO (in a profile)", "`all_agents`"),
        ("GIVEN", "GIVEN (in a route test)", "caller"),
        ("MODE", "MODE", "Reported as: `E560`"),
        ("granted_memory_read_only", "granted_memory_read_only", "`write-to-read-only-grant`"),
        ("invalid_escalation_reason", "INVALID_ESCALATION_REASON", "that abl-lsp does not report"),
        ("handoff_from", "handoff_from", "built-in variable"),
        ("MASK", "MASK", "MASK(text, pattern, char?)"),
    ],
)
def test_a_name_is_explained(shell, typed, title, said):
    result = shell.run("explain", typed)
    assert result.status == 0
    assert result.out.startswith(f"# {title}\n")
    assert said in result.out


def test_a_key_that_should_not_be_written_is_not_advertised(shell):
    assert "grant_memory" not in shell.run("explain", "HANDOFF.CONTEXT").out
    assert "DELEGATE.CONTEXT" not in shell.run("explain", "memory_grants").out


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("HANDOFF.CONTEX", "Did you mean 'HANDOFF.CONTEXT'?"),
        ("HANDOF.CONTXT.histroy", "Did you mean 'HANDOFF.CONTEXT.history'?"),
        ("granted_memory_readonly", "Did you mean 'granted_memory_read_only'?"),
        ("unkown-key", "Did you mean 'unknown-key'?"),
        ("HANDOFF.CONTEXT.zzz", "HANDOFF.CONTEXT has pass, summary, history, set and memory_grants."),
        (".", "is not a diagnostic code, a key or a run-time term.\n"),
    ],
)
def test_a_near_miss_gets_advice(shell, typed, advice):
    result = shell.run("explain", typed)
    assert (result.status, result.out) == (2, "")
    assert advice in result.err


def test_every_section_is_explained_as_itself():
    for key in AGENT_DOCUMENT.keys:
        assert explanations(key.name)[-1].startswith(f"# {key.name}\n")


def test_what_a_term_refers_to_can_be_explained():
    assert [name for term in TERMS.values() for name in term.see if name not in CODES and not explanations(name)] == []
