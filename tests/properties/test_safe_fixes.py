"""What fix-all keeps, judged without the proof's own notion of meaning, on files whose prose looks like code."""

import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from abl_lsp.features.graph import agent_graph
from abl_lsp.index.view import View
from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.examples import example_side
from abl_lsp.rules.fix_all import fixed_text
from abl_lsp.semantics.access import AccessTable
from support.mutations import mutated
from support.projects import MAIN, build, files_of
from support.rules import findings_in

WRITER = 'AGENT: Billing\nGOAL: "Bill"\nON_START:\n  SET: granted_memory.case.id = 1\n'
# Many safe fixes, each beside text, a comment, a grant or an unknown key.
CROWDED = """\
AGENT: Desk
GOAL: PROSE
MEMORY:
  persistent:
    - PATH: case.id
      SCOPE: execution_tree
    - PATH: user.seat
      MODEL_WRITERS: Desk
BEHAVIOR:
  role: orchestrator
  forbiddenActions: [refund]
  novelty:
    PROSE
GATHER:
  code:
    prompt: PROSE
    required: true # note
    options: ["a", "b"]
HANDOFF:
  - TO: Billing
    WHEN: PROSE
    RETURN: True
    ON_FAILURE: PROSE
    CONTEXT:
      summary: PROSE
      memory_grants:
        - user.seat # note
        - path: case.id
          access: readwrite
  - TO: Billing
    WHEN:
      code = "PROSE"
    CONTEXT:
      # note
      grant_memory: [user.seat]
"""
EXAMPLES = [files_of(example_side(code, wrong=True) + "\n").get(MAIN) for code in CODES.values() if code.example]
FIXABLE = [seed for seed in EXAMPLES if seed and len(seed) < 2000 and fixed_text(build({MAIN: seed})[MAIN], [])[1]]
_AWKWARD = [
    "#",
    "# ",
    "//",
    "==",
    "=",
    "===",
    "&",
    "|",
    "->",
    "OR",
    "AND",
    "IN",
    "WHEN",
    "True",
    "it's",
    "'",
    ":",
    "- ",
]
prose = st.lists(st.sampled_from([*_AWKWARD, "press", "Oslo"]), min_size=1, max_size=4).map(" ".join)


@st.composite
def with_prose(draw):
    """A file, and the sentences in it. Each runs from `say` to `now`."""
    seed = draw(st.sampled_from([CROWDED] * len(FIXABLE) + FIXABLE))
    seed = re.sub(r'(?m)^( *(?:GOAL|RESPOND|prompt): )".*"$', r"\1PROSE", seed)

    def sentence(match):
        quote = '"' if match[1] or draw(st.booleans()) else ""
        return f"{quote}say {draw(prose)} now{quote}"

    return draw(mutated([re.sub(r'("?)PROSE"?', sentence, seed)]))


def sentences(content):
    """Of those in quotes or behind a key for text. What a comment holds is no sentence."""
    quoted = re.findall(r'"(say [^"\n]* now)"', content)
    return Counter(quoted + re.findall(r"(?m)^[ -]*(?:GOAL|RESPOND|prompt|summary): (say .* now)$", content))


def grants_and_routes(members):
    desk = members[MAIN]
    paths = AccessTable(View(desk)).all_paths()
    access = {(path.path, holder.agent, holder.access) for path in paths for holder in path.holders}
    return access, [(edge.source, edge.target, edge.kind) for edge in agent_graph(desk.project).edges]


def problems(members):
    found = findings_in(members)
    return Counter((one.place.file.path, one.code.name) for one in found if one.severity != "hint")


@settings(max_examples=max(settings.default.max_examples, 150))
@given(with_prose())
def test_fix_all_keeps_words_grants_routes_unknown_keys_and_comments_and_causes_no_finding(content):
    before = build({MAIN: content, "agents/billing.agent.abl": WRITER})
    fixed = str(fixed_text(before[MAIN], [])[0])
    after = build({MAIN: fixed, "agents/billing.agent.abl": WRITER})
    assert sentences(content) <= sentences(fixed)
    assert grants_and_routes(after) == grants_and_routes(before)
    assert fixed.count("# note") == content.count("# note")
    assert re.findall(r"novelty:\n.*", fixed) == re.findall(r"novelty:\n.*", content) or "novelty:\n    " not in content
    assert problems(after) <= problems(before)


def test_the_seeds_have_fixes_to_make():
    assert len(FIXABLE) >= 15
    plain = CROWDED.replace('"PROSE"', "PROSE").replace("PROSE", '"say it now"')
    assert fixed_text(build({MAIN: plain, "agents/billing.agent.abl": WRITER})[MAIN], [])[1] >= 8
