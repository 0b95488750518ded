import os
import signal
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

_PATIENT = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=60, **_PATIENT)
settings.register_profile(
    "fuzz", max_examples=int(os.environ.get("FUZZ_EXAMPLES", "5000")), print_blob=True, **_PATIENT
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


def pytest_configure(config):
    """No test touches the user's own cache, not even one whose module copies the environment when it is imported."""
    homes = TemporaryDirectory(prefix="abl-caches-")
    config.add_cleanup(homes.cleanup)
    os.environ["XDG_CACHE_HOME"] = homes.name


def pytest_sessionstart():
    """A background job or `nohup` ignores signals that tests send. A child inherits that, but not an empty handler."""
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGHUP") and signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def cache_folder(monkeypatch):
    """Each test starts without a cache. The folder does not exist yet."""
    home = Path(os.environ["XDG_CACHE_HOME"], uuid4().hex)
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    return home / "abl-lsp"
