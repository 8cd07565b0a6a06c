"""What PDDM costs on a CPU: to train on a cascade of 100 users, and to generate one of 5,000."""

import sys
import time

import numpy as np

from repro.data.cascadeset import PROFILE, Users
from repro.experiments.studies import Result
from repro.training import devices

NAME = "pddm-speed"


def measure(seed: int = 0, trained: int = 100, generated: int = 5_000) -> Result:
    """CPU seconds, which depend neither on the weights nor on the profiles, so both are random.

    The memory is the peak of the whole process, Python and PyTorch included. Measure it in a new one.
    """
    import resource  # which Windows lacks

    from repro.pddm import timing
    from repro.pddm.model import PDDM

    cpu = devices.choose("cpu")
    profiles = np.random.default_rng(seed).lognormal(3, 2, (generated, len(PROFILE)))
    users = Users(PROFILE, np.array([generated]), profiles)
    with devices.seeded(seed, cpu):
        model, began = PDDM(PROFILE, PDDM.Settings()), time.process_time()
        model.generate(users)
    seconds = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "study": NAME,
        "hardware": devices.describe(cpu),
        "generation": {"users": generated, "seconds": seconds, "bytes": peak},
        "training": {"users": trained} | timing.training_speed(trained),
    }
