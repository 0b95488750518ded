"""The Language Server Protocol: the only layer that imports pygls and lsprotocol."""
