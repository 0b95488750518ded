"""The output formats of `check`. Each is a module with a function `write`, and is imported only when it is chosen."""
