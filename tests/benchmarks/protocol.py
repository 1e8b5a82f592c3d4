"""What the quality and speed benchmarks share. A data folder holds data/ucr, data/uea and peers/."""

import time
from functools import cache

import gefx


def paper_sets(folder):
    return (folder / "data" / "paper29.txt").read_text().split()


@cache
def splits(folder, name, archive="ucr"):
    """(X, y, test X, test y) of the official split."""
    home = folder / "data" / archive / name
    train, test = (gefx.read(next(home.glob(f"*_{part}.*"))) for part in ("TRAIN", "TEST"))
    return train.X, train.y, test.X, test.y


def cpu_seconds(work, repeats=1):
    """The least CPU time of several runs."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)
