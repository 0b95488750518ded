"""A document's headers and sections, and behavior profiles."""

from abl_lsp.rules.documents import execution, identity, profiles, repeats, structure

MODULES = (execution, identity, profiles, repeats, structure)
