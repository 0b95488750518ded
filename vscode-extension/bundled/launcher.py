"""Starts the bundled server. Run with `python -I -S`, so that it sees only the standard library and `libs`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent / "libs"))

    from abl_lsp.cli.main import run

    sys.exit(run())
