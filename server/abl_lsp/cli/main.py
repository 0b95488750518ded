"""The command line. Each subcommand is imported only when it is run, since start-up is most of a small check."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from abl_lsp import __version__
from abl_lsp.cli.terminal import UsageError, complain, inert


def _codes(text: str) -> list[str]:
    return [code.strip() for code in text.split(",") if code.strip()]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="abl-lsp", description="Check and explore ABL (Agent Blueprint Language) projects."
    )
    parser.add_argument("--version", action="version", version=f"abl-lsp {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    check = commands.add_parser(
        "check",
        help="report the findings in files and folders",
        epilog="Exit status: 0 with no error, 1 with one, 2 if the check itself could not be done.",
    )
    check.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; - reads standard input (default: .)")
    check.add_argument("--format", choices=("text", "json", "sarif", "github"), default="text", help="(default: text)")
    fixing = check.add_mutually_exclusive_group()
    fixing.add_argument("--fix", action="store_true", help="apply the safe fixes, then report what is left")
    fixing.add_argument("--diff", action="store_true", help="print what --fix would change, and change nothing")
    check.add_argument("--strict", action="store_true", help="fail on warnings too")
    check.add_argument(
        "--select",
        type=_codes,
        action="extend",
        default=[],
        metavar="CODES",
        help="only these codes, separated by commas",
    )
    check.add_argument("--ignore", type=_codes, action="extend", default=[], metavar="CODES", help="not these codes")
    check.add_argument("--stdin-filename", metavar="PATH", help="check standard input as this file, within its project")

    explain = commands.add_parser("explain", help="say what a diagnostic code means")
    which = explain.add_mutually_exclusive_group()
    which.add_argument("code", nargs="?", metavar="CODE", help="without one, all codes are listed")
    which.add_argument("--all", action="store_true", help="print the whole reference as Markdown")

    access = commands.add_parser("access", help="list who can read and write each memory path")
    access.add_argument("path", nargs="?", default=".", metavar="PATH", help="a file or folder (default: .)")
    access.add_argument("--format", choices=("text", "markdown", "json"), default="text")

    graph = commands.add_parser("graph", help="draw the agents and their routes")
    graph.add_argument("path", nargs="?", default=".", metavar="PATH", help="a file or folder (default: .)")
    graph.add_argument("--format", choices=("mermaid", "dot"), default="mermaid")

    serve = commands.add_parser("serve", help="run the language server on standard input and output")
    serve.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")
    serve.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    return parser


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    # argparse takes only the first run of paths in `check a.abl --fix b.abl`.
    if options.command == "check" and not any(word.startswith("-") for word in rest):
        options.paths = [*options.paths, *rest]
    elif rest:
        parser.error(f"unrecognized arguments: {inert(' '.join(rest))}")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    options = _options(arguments)
    try:
        if options.command == "serve":
            from abl_lsp.lsp.main import serve

            return serve()
        if options.command == "check":
            from abl_lsp.cli.check import check_command

            return check_command(options)
        from abl_lsp.cli import reports

        command = {"explain": reports.explain_command, "access": reports.access_command, "graph": reports.graph_command}
        return command[options.command](options)
    except UsageError as error:
        for line in error.args:
            complain(line)
        return 2


def run() -> NoReturn:
    # Nearly all that is allocated is kept, so frequent collections would only cost time.
    gc.set_threshold(50_000, 20, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = main()
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        status = 141
    except Exception:
        # Not status 1, which would pass for a finding.
        sys.excepthook(*sys.exc_info())
        status = 2
    sys.stderr.flush()
    # Tearing down every tree is slow, and the server has a thread that is blocked on its input.
    os._exit(status)
