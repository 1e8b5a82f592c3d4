"""The first paper's comparison: one-class AUROC on UCR data sets, each class in turn as normal.

    python tests/benchmarks/comparison.py ../shared/data/ucr --cache /tmp/gefx-comparison \
        --sets ../shared/data/paper29.txt --peers ../shared/peers/one_class.csv

Each result is kept in the cache folder as it is finished, so the same command resumes. Delete a
method's folder there to measure it again.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

import gefx
from gefx.data import label_key
from gefx.files import write_text
from gefx.search import Settings, make_problem
from gefx.search.parallel import run_all
from gefx.studies import dtw
from gefx.studies.comparison import cleaned
from gefx.studies.methods import METHODS, warm_up
from gefx.studies.scoring import Task, unreported

SEARCHES = [f"{method}@{preset}" for preset in ("default", "paper") for method in ("gefx", "random")]
BASELINES = [name for name in METHODS if name not in ("gefx", "random")]
PEERS = {"catch22-whole": "catch22_1nn", "dtw": "dtw_1nn_published", "dtw-fixed": "dtw_1nn_published"}


def fixed_window_dtw(train, test, tasks, settings, report):
    """The widest window, whatever the faults say. The published figures learn nothing from faults either."""
    window = dtw.candidate_windows(train)[-1]
    return [dtw.nearest_within(window, train, test, task, None, report) for task in tasks]


def read_splits(folder):
    return [gefx.read(next(folder.glob(f"*_{part}.*"))) for part in ("TRAIN", "TEST")]


def measure(folder, column, seed):
    name, _, preset = column.partition("@")
    train, test = read_splits(folder)
    problem = make_problem(train)
    train, test = cleaned(train, test, problem)
    tasks = [Task((label_key(label),)) for label in problem.names]
    settings = Settings(n_features=3, preset=preset or "default", seed=seed)
    warm_up(name.removesuffix("-fixed"), train, tasks[0], settings)
    started = time.process_time()
    outcomes = (METHODS | {"dtw-fixed": fixed_window_dtw})[name](train, test, tasks, settings, unreported)
    return {"seconds": time.process_time() - started, "outcomes": outcomes}


def holm(p_values):
    """Holm's step-down correction."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def against(scores, champion):
    """One column against each other one, by two-sided Wilcoxon signed-rank tests over the data sets."""
    gains = scores.drop(columns=champion).rsub(scores[champion], axis=0)
    p_values = [wilcoxon(gain).pvalue if gain.any() else 1.0 for _, gain in gains.items()]
    columns = {"gain": gains.mean(), "wins": (gains > 0).sum(), "losses": (gains < 0).sum()}
    return pd.DataFrame(columns | {"p": p_values, "p (Holm)": holm(p_values)})


def show(results, peers):
    def frame(figure):
        return pd.DataFrame(
            {column: {name: figure(one) for name, one in sets.items()} for column, sets in results.items()}
        )

    scores = frame(lambda one: 100 * np.mean([outcome[0] for outcome in one["outcomes"]]))
    summary = {
        "AUROC": scores.mean(),
        "features": frame(lambda one: one["outcomes"][0][1] or np.nan).mean(),
        "CPU s": frame(lambda one: one["seconds"]).sum(),
    }
    print(scores.round(1).to_string(), pd.DataFrame(summary).round(1).to_string(), sep="\n\n")
    for champion in (column for column in scores if column.startswith("gefx") and len(scores.columns) > 1):
        print(f"\n{champion} against\n{against(scores, champion).to_string(float_format='{:.3g}'.format)}")
    if peers:
        published = pd.read_csv(peers, index_col="set").reindex(scores.index)
        for ours in (column for column in scores if column in PEERS):
            print(f"\n{ours}: {scores[ours].mean():.1f}; {PEERS[ours]}: {published[PEERS[ours]].mean():.1f}")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds NAME/NAME_TRAIN.* and NAME/NAME_TEST.*")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--sets", type=Path, help="a file of names; default: every folder")
    parser.add_argument("--first", type=int, help="only this many sets")
    parser.add_argument(
        "--methods", nargs="+", default=SEARCHES + BASELINES, choices=[*SEARCHES, *BASELINES, "dtw-fixed"]
    )
    parser.add_argument("--peers", type=Path, help="a CSV of published figures")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args(arguments)
    every = sorted(path.name for path in given.folder.iterdir() if path.is_dir())
    names = (given.sets.read_text().split() if given.sets else every)[: given.first]

    def kept(column, name):
        return given.cache / column / f"{name}.{given.seed}.json"

    missing = [
        (column, name) for column in given.methods for name in names if not kept(column, name).exists()
    ]
    tasks = [(given.folder / name, column, given.seed) for column, name in missing]
    for (column, name), result in zip(missing, run_all(measure, tasks, given.jobs, "processes"), strict=True):
        kept(column, name).parent.mkdir(parents=True, exist_ok=True)
        write_text(kept(column, name), json.dumps(result))
        print(f"{column} on {name}: {result['seconds']:.1f} s", file=sys.stderr)
    show(
        {
            column: {name: json.loads(kept(column, name).read_text()) for name in names}
            for column in given.methods
        },
        given.peers,
    )


if __name__ == "__main__":
    main()
