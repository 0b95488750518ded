"""Text to trees, by the PEG files. It never fails, and knows nothing of what names mean."""

import sys

# parsimonious takes the `regex` package if it can and `re` if not. The VS Code bundle has only `re`, which also starts
# faster, so `regex` is hidden for this one import: the grammars then behave alike everywhere.
if "regex" not in sys.modules:
    sys.modules["regex"] = None  # type: ignore[assignment]
    try:
        import parsimonious  # noqa: F401
    finally:
        del sys.modules["regex"]
