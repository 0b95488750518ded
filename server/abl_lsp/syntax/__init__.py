"""Text to trees, by the PEG files. It never fails, and knows nothing of what names mean."""
