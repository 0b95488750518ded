"""Route tests, in `*.abltest` files."""

from abl_lsp.rules.route_tests import names, shape

MODULES = (names, shape)
