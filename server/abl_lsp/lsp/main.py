"""`abl-lsp serve`: the process, which lives exactly as long as its editor."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import sys
from threading import Thread
from typing import BinaryIO

from pygls.io_ import StdoutWriter

from abl_lsp.lsp.server import Server
from abl_lsp.lsp.transport import read_messages


def serve() -> int:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # A stray print must not land between two messages.
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    return asyncio.run(_serve(sys.stdin.buffer, output))


async def _serve(source: BinaryIO, output: BinaryIO) -> int:
    loop, server = asyncio.get_running_loop(), Server()
    server.protocol.set_writer(StdoutWriter(output))
    # What has been imported stays for good, so no collection need look at it again.
    gc.freeze()

    def read() -> None:
        try:
            for body in read_messages(source):
                loop.call_soon_threadsafe(server.protocol.receive, body)
            loop.call_soon_threadsafe(server.leave, 0)
        except (OSError, MemoryError):
            loop.call_soon_threadsafe(server.leave, 1)
        except RuntimeError:
            pass  # the loop has closed

    Thread(target=read, daemon=True).start()
    watch = asyncio.create_task(_watch_editor(server))
    try:
        return await server.exit_status
    finally:
        watch.cancel()


async def _watch_editor(server: Server) -> None:
    """An editor that is killed may leave the pipe open in a process that it started."""
    while not server.protocol.is_initialized:
        await asyncio.sleep(0.05)
    # An id that is not there at the start belongs to another machine or container.
    if server.process_id is not None and _is_alive(server.process_id):
        while _is_alive(server.process_id):
            await asyncio.sleep(1)
        server.leave(1)


def _is_alive(process: int) -> bool:
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        synchronize, still_running = 0x100000, 0x102
        handle = kernel.OpenProcess(synchronize, False, process)
        state = kernel.WaitForSingleObject(handle, 0)
        kernel.CloseHandle(handle)
        return bool(state == still_running)
    try:
        os.kill(process, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True
