"""The command line. Each subcommand is imported only when it is run, since start-up is most of a small check."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from abl_lsp.cli.arguments import is_filter, options_of
from abl_lsp.cli.streams import InputError, Streams
from abl_lsp.cli.terminal import UsageError, complain

_NOT_DONE, _INTERRUPTED, _READER_LEFT = 2, 130, 141
# For the formats that can spell `##[` so that GitHub does not obey it, and lose nothing.
_ESCAPED_BRACKETS = {"json": r"\u005b", "sarif": r"\u005b", "dot": "&#91;", "junit": "&#91;"}


def _serve(streams: Streams) -> int:
    # Collecting during these imports frees nothing. `serve` turns it on again.
    gc.disable()
    # asyncio does without it. It costs megabytes, and the server has no use for a network.
    sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]
    from abl_lsp.lsp.main import serve

    streams.input.require()
    return serve()


def _dispatch(options: argparse.Namespace, streams: Streams) -> int:
    match options.command:
        case "check":
            from abl_lsp.cli.check import check_command

            return check_command(options, streams)
        case "format":
            from abl_lsp.cli.format import format_command

            return format_command(options, streams)
        case "test":
            from abl_lsp.cli.test import test_command

            return test_command(options, streams)
        case "access" if options.against is not None:
            from abl_lsp.cli.against import against_command

            return against_command(options, streams.output)
        case "access":
            from abl_lsp.cli.access import access_command

            return access_command(options)
        case "explain":
            from abl_lsp.cli.explain import explain_command

            return explain_command(options)
        case "graph":
            from abl_lsp.cli.graph import graph_command

            return graph_command(options)
        case "preview":
            from abl_lsp.cli.preview import preview_command

            return preview_command(options)
        case _:
            return _serve(streams)


def _dispatch_with_cache(options: argparse.Namespace, streams: Streams) -> int:
    """The command finds the cache among its options. One that ends in an exception stores nothing."""
    from abl_lsp.cache.run import Cache

    options.cache = Cache() if options.no_cache else Cache.of_user()
    status = _dispatch(options, streams)
    options.cache.save()
    return status


def _status_of(arguments: Sequence[str], streams: Streams) -> int:
    """Runs the command, and turns every way in which it can end into an exit status."""
    try:
        options = options_of(arguments)
        if bracket := _ESCAPED_BRACKETS.get(getattr(options, "format", "")):
            streams.output.bracket = streams.errors.bracket = bracket
        return _dispatch_with_cache(options, streams) if "no_cache" in options else _dispatch(options, streams)
    except SystemExit as leaving:
        return _NOT_DONE if leaving.code else 0
    except (UsageError, InputError) as error:
        for line in error.args:
            complain(line)
        return _NOT_DONE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception:
        # Not status 1, which would pass for a finding.
        sys.excepthook(*sys.exc_info())
        return _NOT_DONE


def main(arguments: Sequence[str]) -> int:
    streams = Streams()
    output, errors = streams.output.buffer, streams.errors.buffer
    with streams.installed():
        status = _NOT_DONE if output.failure else _status_of(arguments, streams)
        # An editor replaces its buffer with the answer, so whatever went wrong, it gets its text back.
        if is_filter(arguments) and not output.is_used:
            streams.output.write_verbatim(streams.input.whole_or_nothing())
        streams.output.flush()
        has_reader_left = isinstance(output.failure, BrokenPipeError)
        if output.failure and not has_reader_left:
            complain(f"standard output cannot be written: {output.failure.strerror}")
    if not output.failure and not errors.failure:
        return status
    if "serve" in arguments[:1]:
        # The protocol gives a server's status its own meaning.
        return status or _NOT_DONE
    return _READER_LEFT if has_reader_left else _NOT_DONE


def run() -> NoReturn:
    # Nearly all that is allocated is kept, so a project of 100,000 lines is checked without one collection.
    gc.set_threshold(3_000_000)
    try:
        status = main(sys.argv[1:])
    except KeyboardInterrupt:
        status = _INTERRUPTED
    # Tearing down every tree is slow, and the server has a thread that is blocked on its input.
    os._exit(status)
