"""A document's headers and sections, and behavior profiles."""

from abl_lsp.rules.documents import (
    execution,
    identity,
    manifest,
    profiles,
    references,
    repeats,
    secrets_in_text,
    step_profiles,
    structure,
)

MODULES = (execution, identity, manifest, profiles, references, repeats, secrets_in_text, step_profiles, structure)
