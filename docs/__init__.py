"""Installed as `abl_lsp.docs`, so that diagnostics can link to rules.md offline."""
