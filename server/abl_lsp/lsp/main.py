"""`abl-lsp serve`: the host of a server in a process of its own, which lives exactly as long as its editor.

The host owns all that needs a machine: the streams and their thread, the disk, polling, and the editor's process.
"""

from __future__ import annotations

import asyncio
import logging
import os
import sys
from contextlib import suppress
from selectors import SelectSelector
from threading import Thread
from typing import BinaryIO

from abl_lsp.lsp import processes
from abl_lsp.lsp.garbage import collect_once_started
from abl_lsp.lsp.polling import poll
from abl_lsp.lsp.server import Server
from abl_lsp.lsp.transport import MessageReader, framed
from abl_lsp.workspace.disk import Disk


def serve() -> int:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # A stray print must not land between two messages.
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    # The default selector rounds each wait up to a whole millisecond, and the scheduler's are shorter.
    with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(SelectSelector())) as runner:
        return runner.run(_serve(sys.stdin.fileno(), output))


async def _serve(source: int, output: BinaryIO) -> int:
    def send(body: bytes) -> None:
        try:
            output.write(framed(body))
            output.flush()
        except OSError:
            server.leave(1)

    server = Server(Disk(), send)
    Thread(target=_read, args=(source, server, asyncio.get_running_loop()), daemon=True).start()
    chores = [asyncio.create_task(chore(server)) for chore in (poll, _leave_with_the_editor, collect_once_started)]
    try:
        return await server.exit_status
    finally:
        for chore in chores:
            chore.cancel()


def _read(source: int, server: Server, loop: asyncio.AbstractEventLoop) -> None:
    reader = MessageReader()
    # The loop may have closed.
    with suppress(RuntimeError):
        # Unbuffered, since Python aborts at exit if a thread is waiting inside a buffered stream.
        with suppress(OSError):
            while data := os.read(source, 65_536):
                loop.call_soon_threadsafe(server.protocol.receive, *reader.feed(data))
        loop.call_soon_threadsafe(server.protocol.after_the_last_message, lambda: server.leave(0))


async def _leave_with_the_editor(server: Server) -> None:
    await server.has_session.wait()
    editor = server.session.client.get("processId")
    # An id that is not there at the start belongs to another machine or container.
    if isinstance(editor, int) and processes.is_alive(editor):
        await processes.death_of(editor)
        server.leave(1)
