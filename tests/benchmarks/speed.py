"""Speed on one core, as ratios to a peer in the same run.

    OMP_NUM_THREADS=1 python tests/benchmarks/speed.py ../shared [--aeon PYTHON] [--only candidates]

aeon pins an old numba, so --aeon names the Python of an environment of its own.
"""

import argparse
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pycatch22
from protocol import cpu_seconds, paper_sets, splits

import gefx

MINIROCKET = """
import sys, time, numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
sets = [list(np.load(file).values()) for file in sys.argv[1:]]
MiniRocketClassifier().fit(*sets[0][:2]).predict(sets[0][2])
started = time.process_time()
for X, y, T in sets:
    MiniRocketClassifier(random_state=0).fit(X, y).predict(T)
print(time.process_time() - started)
"""


def report(what, ours, theirs):
    print(
        f"{what}: {ours * 1e3:.4g} ms against {theirs * 1e3:.4g} ms, {theirs / ours:.2f} times as fast",
        flush=True,
    )


def candidates(arguments):
    oracle = runpy.run_path(str(arguments.folder / "oracle" / "plain.py"))["seconds_per_candidate"]
    for name in "GunPoint", "SyntheticControl":
        X, y, *_ = splits(arguments.folder, name)
        extractors = [
            gefx.FeatureExtractor(1, normal=1, preset="paper", random_state=seed) for seed in range(10)
        ]
        extractors[0].fit(X, y)
        seconds = sum(cpu_seconds(lambda one=one, X=X, y=y: one.fit(X, y)) for one in extractors)
        ours = seconds / sum(one.n_candidates_ for one in extractors)
        report(
            f"a paper candidate on {name}, and the oracle's",
            ours,
            min(oracle(X, y == y.min()) for _ in range(2)),
        )


def classifier(arguments):
    if not arguments.aeon:
        return
    sets = [splits(arguments.folder, name)[:3] for name in paper_sets(arguments.folder)]
    gefx.Classifier().fit(*sets[0][:2]).predict(sets[0][2])
    ours = cpu_seconds(lambda: [gefx.Classifier(random_state=0).fit(X, y).predict(T) for X, y, T in sets])
    with tempfile.TemporaryDirectory() as scratch:
        files = [f"{scratch}/{number}.npz" for number in range(len(sets))]
        for file, (X, y, T) in zip(files, sets, strict=True):
            np.savez(file, X, y.astype(str), T)
        theirs = float(subprocess.check_output([arguments.aeon, "-c", MINIROCKET, *files]))
    report("Classifier over the 29 sets, and MiniRocket", ours, theirs)


def walks(cases):
    """Random walks of 500 points, whose two classes differ in a burst and in smoothness."""
    rng, y = np.random.default_rng(0), np.arange(cases) % 2
    X = rng.normal(size=(cases, 500)).cumsum(axis=1) + rng.normal(size=(cases, 500)) * (1 + 0.1 * y[:, None])
    X[:, 200:230] += 2 * y[:, None] * np.sin(np.arange(30))
    return X, y


def applying(arguments):
    """Over five models, since the cost depends on the formulas that were found."""
    X, y = walks(10_000)
    catch22 = cpu_seconds(lambda: [pycatch22.catch22_all(case.tolist()) for case in X[:1000]]) / 1000
    for count in 3, 20:
        models = [gefx.FeatureExtractor(count, random_state=seed).fit(X[:200], y[:200]) for seed in range(5)]
        ours = np.mean([cpu_seconds(lambda model=model: model.transform(X), 3) for model in models])
        report(f"{count} features of 10,000 cases, and catch22", ours, catch22 * len(X))
    models = [
        gefx.Detector(normal=0, false_alarm_rate=None, random_state=seed).fit(X[:200], y[:200])
        for seed in range(5)
    ]
    ours = np.mean(
        [
            cpu_seconds(lambda model=model: [model.score_samples(X[:1]) for _ in range(200)], 3)
            for model in models
        ]
    )
    report("score_samples of one case, and catch22", ours / 200, catch22)


def wall_seconds(*command):
    times = []
    for _ in range(7):
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return min(times)


def process(arguments):
    command, home = Path(sys.executable).with_name("gefx"), arguments.folder / "data" / "ucr" / "GunPoint"
    with tempfile.TemporaryDirectory() as scratch:
        train, model = home / "GunPoint_TRAIN.tsv.gz", f"{scratch}/model.json"
        subprocess.run(
            [command, "extract", train, "--normal", "1", "-o", model], check=True, capture_output=True
        )
        ours = wall_seconds(command, "predict", model, train)
    report(
        "gefx predict, and importing sklearn.base",
        ours,
        wall_seconds(sys.executable, "-c", "import sklearn.base"),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (candidates, classifier, applying, process)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--aeon")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    for name in given.only:
        parts[name](given)
