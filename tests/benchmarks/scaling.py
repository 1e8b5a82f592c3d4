"""How much faster two cores are than one, on whole commands. It needs a machine with nothing else to do.

    python tests/benchmarks/scaling.py ../shared/data/ucr

Times include starting Python and its workers. The outputs of one job and two must be identical.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from growth import make

GEFX = [sys.executable, "-c", "from gefx.cli import main; main()"]
WORK = {
    "tune": "tune {folder}/CricketX/CricketX_TRAIN.tsv.gz --normal 1 --trials 100",
    "tune, paper preset": "tune {folder}/Ham/Ham_TRAIN.tsv.gz --normal 1 --preset paper",
    "extract": "extract {large} --normal 0",
    "extract, paper preset": "extract {folder}/ECG5000/ECG5000_TEST.tsv.gz --normal 1 --preset paper",
}


def run(arguments, jobs, output):
    started = time.perf_counter()
    subprocess.run([*GEFX, *arguments, "--jobs", str(jobs), "-o", output], check=True, capture_output=True)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="the UCR archive")
    parser.add_argument("--only", nargs="+", choices=WORK, default=list(WORK))
    parser.add_argument("--repeats", type=int, default=2, help="the best time counts, so none is a compile")
    given = parser.parse_args()
    print(f"{'':22}{'1 job':>8}{'2 jobs':>8}{'speed-up':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        X, y = make(cases=2000, length=4000, channels=1, classes=4)
        np.savez(large := Path(scratch, "large.npz"), X=X, y=y)
        for name in given.only:
            arguments = [word.format(folder=given.folder, large=large) for word in WORK[name].split()]
            outputs = {jobs: Path(scratch, str(jobs)) for jobs in (1, 2)}
            times = [[run(arguments, *pair) for pair in outputs.items()] for _ in range(given.repeats)]
            one, two = np.min(times, axis=0)
            if outputs[1].read_bytes() != outputs[2].read_bytes():
                sys.exit(f"{name}: one job and two wrote different files.")
            print(f"{name:22}{one:7.1f}s{two:7.1f}s{one / two:10.2f}", flush=True)


if __name__ == "__main__":
    main()
