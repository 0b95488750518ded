"""A document's headers and sections, and behavior profiles."""

from abl_lsp.rules.documents import execution, identity, manifest, profiles, repeats, structure

MODULES = (execution, identity, manifest, profiles, repeats, structure)
