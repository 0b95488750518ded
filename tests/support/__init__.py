"""Helpers that let a test read like the situation: text in, text out."""
