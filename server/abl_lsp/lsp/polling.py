"""Looking at the files now and then, for a host whose files can change without a word from the editor."""

from __future__ import annotations

import asyncio

from abl_lsp.lsp.server import Server

# Not every editor watches files, and those that do miss some events.
_SECONDS, _SECONDS_WHEN_WATCHED = 1.0, 10.0
# Polling takes at most this share of the time.
_SHARE = 0.02


def pause_after(server: Server, cost: float) -> float:
    """The seconds to wait, after a look that took so many."""
    return max(_SECONDS_WHEN_WATCHED if server.is_watched else _SECONDS, cost / _SHARE)


async def poll(server: Server) -> None:
    """Runs until it is cancelled."""
    await server.has_session.wait()
    session, spent = server.session, 0.0
    while True:
        await session.scheduler.finish()
        cost = session.scheduler.seconds_scanning - spent
        await asyncio.sleep(pause_after(server, cost))
        spent = session.scheduler.seconds_scanning
        session.look_again()
