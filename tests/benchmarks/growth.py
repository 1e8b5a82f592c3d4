"""Time and peak memory of a fit and a prediction, at the usual size and at ten times it.

    python tests/benchmarks/growth.py [--large]

--large fits a default Detector on two cores to 100,000 cases of 500 points, and to 500 of 100,000.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import gefx

USUAL = {"cases": 300, "length": 300, "channels": 1, "classes": 2, "features": 20}


def make(cases, length, channels, classes):
    X, y = np.random.default_rng(0).normal(size=(cases, channels, length)), np.arange(cases) % classes
    X[:, 0, length // 3 : length // 2] += 0.3 * y[:, None]
    return X, y


def measure(cases, length, channels, classes, features):
    """In a process of its own. With no count of features, it is a default Detector on two cores."""
    estimator = gefx.Classifier(features) if features else gefx.Detector(normal=0, n_jobs=2)
    estimator.set_params(random_state=0).fit(*make(60, 60, channels, 2))
    X, y = make(cases, length, channels, classes)
    clock = time.process_time if features else time.perf_counter
    started = clock()
    estimator.fit(X, y).predict(X)
    seconds = clock() - started
    with tempfile.TemporaryDirectory() as scratch:
        estimator.save(file := Path(scratch) / "model.json")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        return {
            "seconds": seconds,
            "peak MB": peak,
            "data MB": X.nbytes / 1e6,
            "model MB": file.stat().st_size / 1e6,
        }


def run(**size):
    return json.loads(subprocess.check_output([sys.executable, __file__, "--one", json.dumps(USUAL | size)]))


def shown(figures):
    return ", ".join(f"{name} {value:.2f}" for name, value in figures.items())


if __name__ == "__main__":
    if "--one" in sys.argv:
        print(json.dumps(measure(**json.loads(sys.argv[2]))))
    elif "--large" in sys.argv:
        for cases, length in (100_000, 500), (500, 100_000):
            print(f"{cases} x {length}: {shown(run(cases=cases, length=length, features=0))}", flush=True)
    else:
        print(f"usual: {shown(usual := run())}")
        for name, value in USUAL.items():
            large = run(**{name: 10 * value})
            print(
                f"ten times the {name}, as ratios: {shown({key: large[key] / usual[key] for key in usual})}",
                flush=True,
            )
