"""The Language Server Protocol: the only layer that imports pygls and lsprotocol."""

from abl_lsp.lsp.lazy_types import import_lsprotocol

import_lsprotocol()
