"""Noticing the editor's death. One that is killed may leave our input open in a process that it started."""

from __future__ import annotations

import asyncio
import os
import sys
from collections.abc import Callable

_SECONDS_BETWEEN_LOOKS = 1


def watch(process: int, on_death: Callable[[], None]) -> None:
    def look() -> None:
        if _is_alive(process):
            asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_LOOKS, look)
        else:
            on_death()

    # An id that is not there at the start belongs to another machine or container.
    if process > 0 and _is_alive(process):
        look()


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
