"""A document's headers and sections, and behavior profiles."""

from abl_lsp.rules.documents import profiles, structure

MODULES = (profiles, structure)
