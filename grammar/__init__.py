"""The PEG files, installed as `abl_lsp.grammar`."""
