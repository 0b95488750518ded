"""Garbage collection in a server, whose host turns it off for the start."""

import gc

from abl_lsp.lsp.server import Server


async def collect_once_started(server: Server) -> None:
    """Nearly all that is imported and first read stays, so no garbage collection need ever look at it."""
    await server.has_session.wait()
    await server.session.scheduler.finish()
    gc.freeze()
    # A closed file leaves cycles behind. The command line's threshold would let megabytes of them gather.
    gc.set_threshold(10_000, 10, 10)
    gc.enable()
