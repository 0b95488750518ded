"""Noticing the editor's death. One that is killed may leave our input open in a process that it started."""

from __future__ import annotations

import asyncio
import os
import sys

_SECONDS_BETWEEN_LOOKS = 1


async def death_of(process: int) -> None:
    while is_alive(process):
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)


def is_alive(process: int) -> bool:
    if process <= 0:
        return False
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
