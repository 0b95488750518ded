"""One module per topic. Every module here is loaded, and registers its own codes and checks."""
