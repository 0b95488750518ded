"""Packs the standard library and the server into one zip file. It runs inside Pyodide, whose bytecode it makes.

Pyodide keeps no bytecode, and compiling at each start would double the wait.
"""

import hashlib
import importlib
import marshal
import pkgutil
import re
import sys
import zipfile
from importlib.util import MAGIC_NUMBER
from pathlib import Path

LIBS, CACHE = Path("/libs"), Path("/cache")
CUSTOMIZATION = Path("/worker/sitecustomize.py")
STANDARD_LIBRARY = next(path for path in sys.path if path.endswith(".zip"))
# Other code imports these when it first needs them.
LATE_IMPORTS = ("pygls.progress", "yaml", "pathspec", "tomllib")
# A standard module that is not in use stays as source, in case it is imported after all. These large ones never are.
NEVER_USED = re.compile(
    r"(_pyrepl|ctypes|doctest|email|http|multiprocessing|pdb|pydoc|sqlite3|tarfile|unittest|wsgiref|xml|xmlrpc)\b"
    r"|encodings/(cp(?!437)|iso|koi|mac)"
)
# The flags of bytecode that is never compared with its source, and a blank in place of the source's hash.
UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
used_from_cache = set()


def bytecode(name, source):
    cached = CACHE / hashlib.sha256(name.encode() + b"\0" + source).hexdigest()
    used_from_cache.add(cached)
    if not cached.exists():
        partial = cached.with_suffix(".partial")
        partial.write_bytes(UNCHECKED + marshal.dumps(compile(source, name, "exec", dont_inherit=True)))
        partial.replace(cached)
    return cached.read_bytes()


def add(archive, name, data, compression=zipfile.ZIP_STORED):
    archive.writestr(zipfile.ZipInfo(name), data, compression)


def add_server(archive):
    for path in sorted(LIBS.rglob("*")):
        name = str(path.relative_to(LIBS))
        if path.suffix == ".py" and not name.startswith(("abl_lsp/cli/", "abl_lsp/__main__")):
            add(archive, f"{name}c", bytecode(name, path.read_bytes()))
        elif path.suffix == ".peg":
            add(archive, name, path.read_bytes())


def standard_files_in_use(server):
    """Imports all that the server may, which also shows that it can be imported here."""
    sys.path.append(server)
    package = importlib.import_module("abl_lsp")
    for module in pkgutil.walk_packages(package.__path__, "abl_lsp."):
        importlib.import_module(module.name)
    for name in LATE_IMPORTS:
        importlib.import_module(name)
    files = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    return {file.removeprefix(f"{STANDARD_LIBRARY}/") for file in files}


def pack(target):
    with zipfile.ZipFile("/tmp/server.zip", "w") as archive:
        add_server(archive)
    in_use = standard_files_in_use("/tmp/server.zip")
    Path(target).write_bytes(Path("/tmp/server.zip").read_bytes())
    with zipfile.ZipFile(STANDARD_LIBRARY) as standard, zipfile.ZipFile(target, "a") as archive:
        add(archive, f"{CUSTOMIZATION.name}c", bytecode(CUSTOMIZATION.name, CUSTOMIZATION.read_bytes()))
        for name in standard.namelist():
            if name in in_use:
                add(archive, f"{name}c", bytecode(name, standard.read(name)))
            elif not NEVER_USED.match(name):
                add(archive, name, standard.read(name), zipfile.ZIP_DEFLATED)
    for stale in set(CACHE.iterdir()) - used_from_cache:
        stale.unlink()


pack("/tmp/python.zip")
