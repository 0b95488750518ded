"""A small project for route tests to be about."""

from abl_lsp.runtime.route_tests import run_file
from support.projects import build, files_of
from support.rules import text

TESTS = "routes.abltest"
SHOP = files_of("""
    # file: agents/hub.agent.abl
    SUPERVISOR: Hub
    GOAL: "Route callers"
    INTENTS:
      verify: "Prove who they are"
      claim: "Make a claim"
    MEMORY:
      session:
        - region
      persistent:
        - PATH: workflow.customer_id
          SCOPE: execution_tree
        - user.tier
        - user.nickname
    ON_START:
      SET: workflow.customer_id = "c-1"
      RESPOND: "Hello {{user.nickname}}"
    GATHER:
      case_number:
        required: false
    HANDOFF:
      - TO: Verifier
        WHEN: intent.category == "verify"
        CONTEXT:
          pass: [region]
          summary: "From the {{region}}."
          memory_grants:
            - path: workflow.customer_id
              access: readwrite
            - path: user.tier
        RETURN: true
      - TO: Partner
        LOCATION: remote
        ENDPOINT: "https://partner.example.com/agent"
        WHEN: intent.category == "claim"
        CONTEXT:
          pass: [region, case_number]
          history: none
          memory_grants:
            - path: user.tier
        RETURN: false
    # file: agents/verifier.agent.abl
    AGENT: Verifier
    GOAL: "Verify a {{granted_memory.user.tier}} caller from {{region}}"
    TOOLS:
      look_up(code: number) -> {id: string}
        description: "Find a customer"
    FLOW:
      entry_point: ask
      ask:
        REASONING: false
        GATHER:
          - code: required
            type: number
        THEN: check
      check:
        REASONING: false
        CALL: look_up
          WITH:
            code: code
          AS: found
        THEN: record
      record:
        REASONING: false
        SET: granted_memory.workflow.customer_id = found.id
        THEN: COMPLETE
""")


def with_tests(tests):
    return {**SHOP, TESTS: text(tests)}


def results(tests, files=SHOP, **options):
    return run_file(build({**files, TESTS: text(tests)}, **options)[TESTS])


def result(lines, files=SHOP, route="Hub -> Verifier", **options):
    """Of one test, from the lines below its ROUTE."""
    (only,) = results(f"TEST: one\nROUTE: {route}\n{text(lines)}\n", files, **options)
    return only


def changed(files, old, new):
    """The files, with a text replaced in the one that has it."""
    assert sum(content.count(old) for content in files.values()) == 1
    return {name: content.replace(old, new) for name, content in files.items()}
