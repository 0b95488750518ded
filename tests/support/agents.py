"""Small agents for the tests of the command line."""

CLEAN = 'AGENT: Desk\nGOAL: "Help"\n'
BILLING = 'AGENT: Billing\nGOAL: "Bill in {{granted_memory.user.language}}"\n'
# One warning, unknown-key.
WARNED = CLEAN + "NLU:\n  sparkle: true\n"
_ROUTE = """\
MEMORY:
  persistent:
    - PATH: user.language
HANDOFF:
  - TO: Billing
    WHEN: "a bill is in question"
    CONTEXT:
"""
# Beside BILLING: one error, E322, and what its safe fix makes of it.
RETIRED = CLEAN + _ROUTE + "      grant_memory: [user.language]\n"
REWRITTEN = CLEAN + _ROUTE + "      memory_grants:\n        - path: user.language\n          access: read\n"
