"""Joins the server's embedded host to JavaScript. The value of this file is `start`."""

import asyncio
import gc
import json
import logging


def start(send, ask, leave):
    async def inquire(questions):
        return (await ask(json.dumps(questions))).to_py()

    # What is imported stays for good, so no collection need look at it.
    gc.disable()
    from abl_lsp.lsp.embedded import Host

    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    host = Host(lambda body: send(body.decode()), inquire)
    gc.freeze()
    gc.set_threshold(10_000, 10, 10)
    gc.enable()
    asyncio.ensure_future(host.run()).add_done_callback(lambda _: leave())
    return lambda method, body: host.receive(method, body.encode())


start  # noqa: B018
