"""The codes that several families report, or the engine itself."""

from abl_lsp.rules.findings import ERROR, WARNING, Code

SYNTAX_ERROR = Code(
    "syntax-error",
    ERROR,
    "A line cannot be read.",
    "The line has none of the shapes that its place allows. Only that line is lost; its neighbours are still checked.",
    """
      EXECUTION:
    -   max_tokens 500
    +   max_tokens: 500
    """,
    limit=10,
)
UNKNOWN_KEY = Code(
    "unknown-key",
    WARNING,
    "A key is not one that its block is known to have.",
    """Most blocks drop an unknown key without a word. It is a warning, since the platform may have added the key after
    this release; list such keys under `[known]` in `abl-lsp.toml`.""",
    """
      BEHAVIOR:
    -   rolle: assistant
    +   role: assistant
    """,
)
INVALID_VALUE = Code(
    "invalid-value",
    WARNING,
    "A value is not of the form that its key takes.",
    "The message lists the valid choices or gives the range. The platform mostly falls back to a default in silence.",
    """
      EXECUTION:
    -   verbosity: terse
    +   verbosity: low
    """,
)
MISSING_KEY = Code(
    "missing-key",
    WARNING,
    "A block lacks a key that it needs.",
    "The reference marks the key as required, and names no code for leaving it out.",
    """
      COMPLETE:
    -   - RESPOND: "Goodbye."
    +   - WHEN: input == "bye"
    +     RESPOND: "Goodbye."
    """,
)
IGNORED_KEY = Code(
    "ignored-key",
    WARNING,
    "A key compiles and is then dropped.",
    """It is retired, in a case that its block does not read, or valid only somewhere else. CONTEXT reads lower-case
    keys alone, so an upper-case `HISTORY: none` there sends the whole conversation.""",
    """
      HANDOFF:
        - TO: Billing
          CONTEXT:
    -       HISTORY: none
    +       history: none
    """,
)
BOOLEAN_READ_AS_FALSE = Code(
    "boolean-read-as-false",
    WARNING,
    "A value that means yes is read as false.",
    """For `RETURN`, `required` and several other keys only a bare, lower-case `true` is true. `True`, `yes` and
    `"true"` all compile and are false, and on a field so is `true` with a comment after it.""",
    """
      HANDOFF:
        - TO: Billing
    -     RETURN: True
    +     RETURN: true
    """,
)
MISREAD_VALUE = Code(
    "misread-value",
    WARNING,
    "A YAML habit that ABL drops or reads as something else.",
    """ABL looks like YAML and is not. Some keys take only a one-line list, some only a block, and some keep quotes or
    a trailing comment as part of the value. The message says what becomes of this one.""",
    """
      GATHER:
    -   - city: optional
    +   city:
    +     required: false
    """,
)
INVALID_CEL_SYNTAX = Code(
    "INVALID_CEL_SYNTAX",
    ERROR,
    "A condition does not parse.",
    """The usual causes are an operator from another language, such as `===`, a bracket or quote that is not closed,
    and a constraint that has WHEN ahead of BEFORE.""",
    """
      COMPLETE:
    -   - WHEN: input === "bye"
    +   - WHEN: input == "bye"
    """,
)
PARALLEL_EXPRESSION_INVALID = Code(
    "PARALLEL_EXPRESSION_INVALID",
    ERROR,
    "An expression in a call of a PARALLEL block does not parse.",
    "This covers WHEN, FILTER and KEY_BY, and the formulas of SET and WITH.",
    """
      TOOLS:
        list_loans() -> {titles: string[]}
          effect: read_only
      FLOW:
        load:
          REASONING: false
          PARALLEL:
            - CALL: list_loans
    -         WHEN: session.tier === "gold"
    +         WHEN: session.tier == "gold"
    """,
)
MODEL_CONTEXT_INVALID = Code(
    "MODEL_CONTEXT_INVALID",
    ERROR,
    "MODEL_CONTEXT has the wrong form for its place.",
    """Beside a RESPOND it is text, which the model remembers in place of the reply. On a tool it holds either a list
    of FIELDS or a TEMPLATE, and not both.""",
    """
      FLOW:
        show:
          REASONING: false
          RESPOND: "Basic, Plus or Premium?"
    -     MODEL_CONTEXT:
    -       TEMPLATE: "Offered three plans."
    +     MODEL_CONTEXT: "Offered three plans."
    """,
)
UNUSED_IGNORE = Code(
    "unused-ignore",
    WARNING,
    "An ignore comment silences nothing.",
    """The finding that it was written for is gone, or the code is misspelt. A comment covers the next key or list item
    and all that is nested below it, and must stand on a line of its own.""",
    """
    - # abl: ignore[E322]
      PERSONA: "Brief"
    """,
    limit=50,
)
