"""`abl-lsp serve`: the process, which lives exactly as long as its editor."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import sys
from contextlib import suppress
from threading import Thread
from typing import BinaryIO

from pygls.io_ import StdoutWriter

from abl_lsp.lsp.server import Server
from abl_lsp.lsp.transport import read_messages


def serve() -> int:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # A stray print must not land between two messages.
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    return asyncio.run(_serve(sys.stdin.fileno(), output))


async def _serve(source: int, output: BinaryIO) -> int:
    loop, server = asyncio.get_running_loop(), Server()
    server.protocol.set_writer(StdoutWriter(output))
    # What has been imported stays for good, so no collection need look at it again.
    gc.freeze()
    # A closed file leaves cycles behind. The command line's threshold would let megabytes of them gather.
    gc.set_threshold(10_000, 10, 10)

    def read() -> None:
        # The loop may have closed.
        with suppress(RuntimeError):
            # Unbuffered, since Python aborts at exit if a thread is waiting inside a buffered stream.
            with suppress(OSError):
                for body in read_messages(lambda: os.read(source, 65_536)):
                    loop.call_soon_threadsafe(server.protocol.receive, body)
            loop.call_soon_threadsafe(server.leave, 0)

    Thread(target=read, daemon=True).start()
    return await server.exit_status
