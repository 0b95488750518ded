"""Joins the server's embedded host to JavaScript. The value of this file is `start`."""

import asyncio
import gc
import json
import logging

tasks = []


def start(send, ask, leave):
    gc.disable()
    from abl_lsp.lsp.embedded import Host
    from abl_lsp.lsp.garbage import collect_once_started

    async def inquire(questions):
        return (await ask(json.dumps(questions))).to_py()

    async def serve():
        await host.run()
        leave()

    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    host = Host(lambda body: send(body.decode()), inquire)
    tasks.extend(map(asyncio.create_task, (serve(), collect_once_started(host.server))))
    return lambda method, body: host.receive(method, body.encode())


start  # noqa: B018
