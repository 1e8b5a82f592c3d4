"""The time and size of reports on 5,000 cases, and the speed of exported modules beside the model's own.

Run: python tests/benchmarks/report.py ../shared/data [FOLDER to keep the pages in]
"""

import resource
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import gefx

CASES = 5_000


def crowded(cases, seed):
    """12 classes in 24 channels: each class has a bump in one channel, and a tone in another."""
    rng, t = np.random.default_rng(seed), np.arange(200)
    y, rows = np.arange(cases) % 12, np.arange(cases)
    X = rng.normal(size=(cases, 24, 200)).astype(np.float32)
    X[rows, y] += 2 * np.exp(-(((t - 20 - 14 * y[:, None]) / 8) ** 2))
    X[rows, y + 12] += 0.6 * np.sin(t * (0.3 + 0.2 * y[:, None]) + rng.uniform(0, 7, (cases, 1)))
    channels = tuple(f"{kind}_{number}" for kind in ("strain", "accel") for number in range(1, 13))
    return gefx.Dataset(X, np.array([f"fault type {label + 1}" for label in y]), channels=channels, rate=100)


def ecg(folder):
    train, test = (gefx.read(folder / f"ucr/ECG5000/ECG5000_{part}.tsv.gz") for part in ("TRAIN", "TEST"))
    return train, gefx.Dataset(np.concatenate([train.X, test.X]), np.concatenate([train.y, test.y]))


def command_seconds(*arguments):
    """CPU time of a whole command, its imports included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([Path(sys.executable).with_name("gefx"), *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def milliseconds(function, X, repeats):
    function(X[:1])
    started = time.process_time()
    for _ in range(repeats):
        function(X)
    return (time.process_time() - started) / repeats * 1e3


def measure(name, estimator, train, shown, folder):
    model, data, page, module = (folder / f"{name}.{kind}" for kind in ("json", "npz", "html", "py"))
    estimator.fit(train).save(model)
    np.savez(data, X=shown.X, y=shown.y)
    seconds = command_seconds("explain", model, data, "-o", page)
    data.unlink()
    gefx.export(model, module)
    exported = runpy.run_path(str(module))["predict"]
    own = gefx.load(model).predict
    times = [
        milliseconds(each, X, n) for X, n in ((shown.X[:1], 10), (shown.X, 1)) for each in (exported, own)
    ]
    print(f"{name}, {len(estimator.formulas_)} features")
    print(f"  report: {seconds:.1f} s, {page.stat().st_size / 1e6:.2f} MB")
    print("  export: one case {:.2g} ms (gefx {:.2g}), all {:.0f} ms (gefx {:.0f})".format(*times))


def main():
    train, everything = ecg(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[2] if len(sys.argv) > 2 else scratch)
        measure("ecg-detector", gefx.Detector(normal=1, random_state=0), train, everything, folder)
        measure("ecg-classifier", gefx.Classifier(random_state=0), train, everything, folder)
        measure("crowded", gefx.Classifier(random_state=0), crowded(360, 0), crowded(CASES, 1), folder)


if __name__ == "__main__":
    main()
