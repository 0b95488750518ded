"""What an agent asks of the user: fields, entities, intents and secure input."""

from abl_lsp.rules.inputs import (
    caller_input,
    entities,
    field_dependencies,
    gather_fields,
    intents,
    keypad,
    lookup_tables,
    patterns,
    secure_fields,
    secure_input,
    unused_fields,
    yaml_habits,
)

MODULES = (
    caller_input,
    entities,
    field_dependencies,
    gather_fields,
    intents,
    keypad,
    lookup_tables,
    patterns,
    secure_fields,
    secure_input,
    unused_fields,
    yaml_habits,
)
