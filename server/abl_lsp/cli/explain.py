"""`abl-lsp explain`."""

from __future__ import annotations

from argparse import Namespace

from abl_lsp.cli.terminal import UsageError, columns
from abl_lsp.features import explain
from abl_lsp.features.explain_names import explanations, not_a_name
from abl_lsp.rules.settings import why_left_out


def explain_command(options: Namespace) -> int:
    if options.all:
        print(explain.reference())
    elif options.code is None:
        print(*columns([(code.name, code.severity, code.summary) for code in explain.sorted_codes()]), sep="\n")
    elif code := explain.find_code(options.code):
        print(explain.explanation(code))
    elif pages := explanations(options.code):
        print(*pages, sep="\n\n")
    elif reason := why_left_out(options.code):
        print(reason)
    else:
        raise UsageError(not_a_name(options.code))
    return 0
