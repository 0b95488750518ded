"""Measures abl-lsp against its speed targets, with yaml-language-server as the peer. Linux only."""
