"""The subcommands and their options."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from abl_lsp import __version__
from abl_lsp.cli.terminal import inert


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
    check.add_argument(
        "--extend-select",
        type=_codes,
        action="extend",
        default=[],
        metavar="CODES",
        help="these codes too, also if they are off by default",
    )
    check.add_argument("--ignore", type=_codes, action="extend", default=[], metavar="CODES", help="not these codes")
    check.add_argument("--statistics", action="store_true", help="count the findings by code, and list none")
    baseline = check.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="FILE", help="report only the findings that this file does not record")
    baseline.add_argument("--write-baseline", metavar="FILE", help="record the present findings in this file")
    baseline.add_argument("--no-baseline", action="store_true", help="do without the baseline of abl-lsp.toml")
    check.add_argument("--stdin-filename", metavar="PATH", help="check standard input as this file, within its project")

    formatter = commands.add_parser(
        "format",
        help="put indentation, spaces and blank lines into one style",
        epilog="Exit status: 1 if --check or --diff finds a change, 2 if a file cannot be read or written, else 0.",
    )
    formatter.add_argument(
        "paths", nargs="*", metavar="PATH", help="files or folders; - reads standard input (default: .)"
    )
    formatter.add_argument("--check", action="store_true", help="list the files that would change, and change none")
    formatter.add_argument("--diff", action="store_true", help="print what would change, and change nothing")
    formatter.add_argument("--stdin-filename", metavar="PATH", help="format standard input as this file")

    explain = commands.add_parser("explain", help="say what a diagnostic code, a key or a run-time term means")
    which = explain.add_mutually_exclusive_group()
    which.add_argument(
        "code", nargs="?", metavar="NAME", help="such as E322 or HANDOFF.CONTEXT; without one, all codes are listed"
    )
    which.add_argument("--all", action="store_true", help="print the whole reference as Markdown")

    access = commands.add_parser("access", help="list who can read and write each memory path")
    access.add_argument("path", nargs="?", default=".", metavar="PATH", help="a file or folder (default: .)")
    instead = access.add_mutually_exclusive_group()
    instead.add_argument("--sensitive", action="store_true", help="list where each sensitive value can end up instead")
    instead.add_argument(
        "--against",
        metavar="REV|FOLDER",
        help="list what is wider or narrower than in a git revision or a copy of PATH; status 1 if anything is wider",
    )
    access.add_argument(
        "--format",
        choices=("text", "markdown", "json", "github"),
        default="text",
        help="(default: text; github only with --against)",
    )

    graph = commands.add_parser("graph", help="draw the agents and their routes, or the steps of a flow")
    graph.add_argument("path", nargs="?", default=".", metavar="PATH", help="a file or folder (default: .)")
    graph.add_argument("--flow", metavar="AGENT", help="draw this agent's steps, with their conditions and exits")
    graph.add_argument("--format", choices=("mermaid", "dot"), default="mermaid")

    test = commands.add_parser(
        "test",
        help="run the route tests (*.abltest) against a model of the documentation",
        epilog="Exit status: 0 if all pass, 1 if not, 2 if there is no test or they could not be run.",
    )
    test.add_argument("path", nargs="?", default=".", metavar="PATH", help="a file or folder (default: .)")
    test.add_argument(
        "--coverage",
        action="store_true",
        help="list each grant that lacks a test with a value, without one, or of its write",
    )
    test.add_argument("--strict", action="store_true", help="with --coverage, fail on such a grant")
    test.add_argument("--format", choices=("text", "json", "junit", "github"), default="text", help="(default: text)")

    preview = commands.add_parser(
        "preview",
        help="show what a route hands its target, by a model of the documentation",
        epilog='A VALUE is an ABL literal, such as 12, true, "text" or {tier: "gold"}; null means "has no value".',
    )
    preview.add_argument("caller", metavar="FROM", help="the agent that has the route")
    preview.add_argument("target", metavar="TO", help="the agent that it leads to")
    preview.add_argument("path", nargs="?", default=".", metavar="PATH", help="a file or folder (default: .)")
    for option, holder in (("--given", "the caller"), ("--stored", "the user and project store")):
        preview.add_argument(option, action="append", default=[], metavar="NAME=VALUE", help=f"a value of {holder}")
    preview.add_argument("--format", choices=("text", "json"), default="text")

    for command in (check, access, graph, test, preview):
        command.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")

    serve = commands.add_parser("serve", help="run the language server on standard input and output")
    serve.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")
    serve.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    return parser


def options_of(arguments: Sequence[str]) -> argparse.Namespace:
    """Raises SystemExit after a wrong call, `--help` or `--version`."""
    # Building the parser would delay each start in an editor.
    if list(arguments) in (["serve"], ["serve", "--stdio"]):
        return argparse.Namespace(command="serve")
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    # argparse takes only the first run of paths in `check a.abl --fix b.abl`.
    if options.command in ("check", "format") and not any(word.startswith("-") for word in rest):
        options.paths = [*options.paths, *rest]
    # Nor does it take PATH after an option in `preview A B --given x=1 PATH`.
    elif options.command == "preview" and options.path == "." and len(rest) == 1 and not rest[0].startswith("-"):
        options.path = rest[0]
    elif rest:
        parser.error(f"unrecognized arguments: {inert(' '.join(rest))}")
    return options


def is_filter(arguments: Sequence[str]) -> bool:
    """Whether this is `--fix` or `format` on standard input. It reads the words itself, as the call may be wrong."""
    names = [word.partition("=")[0] for word in arguments]

    def has(option: str, shortest: str) -> bool:
        # argparse takes any unambiguous start of an option.
        return any(name.startswith(shortest) and option.startswith(name) for name in names)

    formats = "format" in arguments[:1] and not (has("--check", "--c") or has("--diff", "--d"))
    return (formats or has("--fix", "--fi")) and (
        "-" in arguments or has("--stdin-filename", "--s" if formats else "--std")
    )
