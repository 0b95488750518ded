import os

from hypothesis import HealthCheck, settings

_PATIENT = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=60, **_PATIENT)
settings.register_profile(
    "fuzz", max_examples=int(os.environ.get("FUZZ_EXAMPLES", "5000")), print_blob=True, **_PATIENT
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))
