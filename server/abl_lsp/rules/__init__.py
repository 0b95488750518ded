"""The checks, one module per topic. A code, its explanation, its check and its fix stand together."""
