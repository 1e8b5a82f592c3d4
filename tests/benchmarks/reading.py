"""What users' own data costs: large CSV files against a bare pandas.read_csv, and a candidate on
multichannel or unequal cases against one on plain cases of the same size.

python tests/benchmarks/reading.py FOLDER    (the files are generated there once, 500 MB in all)
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import gefx

REPEATS = 5


def write_wide(path, rng, cases=43_000, points=500):
    frame = pd.DataFrame(rng.normal(size=(1000, points)).round(6)).add_prefix("t")
    rows = frame.to_csv(index=False, header=False).splitlines()
    with path.open("w") as stream:
        stream.write(",".join(["id", "label", *frame.columns]) + "\n")
        stream.writelines(f"p-{n},{('healthy', 'worn')[n % 2]},{rows[n % 1000]}\n" for n in range(cases))


def write_long(path, rng, cases=10_000, points=500):
    order = rng.permutation(cases * points)
    case = order // points
    times = np.datetime64("2024-01-01T00:00:00") + order.astype("timedelta64[s]")
    columns = {"id": case, "time": times.astype(str), "label": np.array(["healthy", "worn"])[case % 2]}
    signal = {name: rng.normal(size=len(order)).round(4) for name in ("acc_x", "acc_y", "acc_z")}
    pd.DataFrame(columns | signal).to_csv(path, index=False)


def seconds(read, path):
    """The least (wall, CPU) time of a few runs."""
    runs = []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        read(path)
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return np.min(runs, axis=0)


def candidate_seconds(X, y, preset):
    extractor = gefx.FeatureExtractor(normal=0, preset=preset, random_state=0, n_jobs=1)
    runs = []
    for _ in range(2):  # the first may compile
        start = time.process_time()
        extractor.fit(X, y)
        runs.append((time.process_time() - start) / extractor.n_candidates_)
    return min(runs)


def compare_shapes(cases=150, points=300):
    rng = np.random.default_rng(0)
    y = np.arange(cases) % 2
    X = rng.normal(size=(cases, 2 * points)) * (1 + 0.1 * y[:, None])
    shapes = {
        "3 channels": X[:, :points].reshape(cases, 3, -1),
        "unequal lengths": [case[: rng.integers(points // 2, points * 3 // 2)] for case in X],
    }
    for preset in ("default", "paper"):
        plain = candidate_seconds(X[:, :points], y, preset)
        ratios = (f"{name} {candidate_seconds(data, y, preset) / plain:.2f}" for name, data in shapes.items())
        print(
            f"{preset} preset: {plain * 1e6:.0f} us a candidate; {', '.join(ratios)} times that (at most 2)"
        )


def compare_reading(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, write, floor in (("wide", write_wide, 1.5), ("long", write_long, 3)):
        path = folder / f"{name}.csv"
        if not path.exists():
            write(path, np.random.default_rng(0))
        peer, ours = seconds(pd.read_csv, path), seconds(gefx.read, path)
        wall, cpu = ours / peer
        print(
            f"{name}, {path.stat().st_size / 1e6:.0f} MB: pandas {peer[1]:.2f} s, gefx {ours[1]:.2f} s; "
            f"ratio {cpu:.2f} CPU, {wall:.2f} wall (at most {floor})"
        )


if __name__ == "__main__":
    compare_reading(Path(sys.argv[1]))
    compare_shapes()
