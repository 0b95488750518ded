"""The vocabulary of ABL: one declarative table per section. It knows nothing of text or files."""
