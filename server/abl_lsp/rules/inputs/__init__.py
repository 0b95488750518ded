"""What an agent asks of the user: fields, entities, intents and secure input."""

from abl_lsp.rules.inputs import (
    caller_input,
    entities,
    gather_fields,
    intents,
    lookup_tables,
    patterns,
    secure_fields,
    secure_input,
    yaml_habits,
)

MODULES = (
    caller_input,
    entities,
    gather_fields,
    intents,
    lookup_tables,
    patterns,
    secure_fields,
    secure_input,
    yaml_habits,
)
