"""The `abl-lsp` command."""
