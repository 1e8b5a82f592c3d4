"""Quality on the 29 UCR sets and three UEA sets, each set beside the peers.

python tests/benchmarks/quality.py ../shared [--only one-class alarms] [--seed 0]
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from protocol import paper_sets, splits
from sklearn.metrics import roc_auc_score

import gefx

MULTICHANNEL = ["BasicMotions", "Epilepsy", "RacketSports"]


def auroc(detector, X, is_normal):
    return 100 * roc_auc_score(is_normal, detector.score_samples(X))


def one_class(X, y, T, u, **options):
    for label in np.unique(y):
        detector = gefx.Detector(normal=label, false_alarm_rate=None, **options).fit(X, y)
        yield {"gefx": auroc(detector, T, u == label), "size": np.mean([f.size for f in detector.formulas_])}


def paper(*data, **options):
    return one_class(*data, preset="paper", **options)


def alarms(X, y, T, u, **options):
    for label in np.unique(y):
        flagged = gefx.Detector(normal=label, **options).fit(X, y).predict(T) < 0
        yield {"false alarms": 100 * flagged[u == label].mean(), "caught": 100 * flagged[u != label].mean()}


def normal_only(X, y, T, u, **options):
    for label in np.unique(y):
        yield {
            "gefx": auroc(gefx.Detector(false_alarm_rate=None, **options).fit(X[y == label]), T, u == label)
        }


def unseen(X, y, T, u, **options):
    classes = np.unique(y)
    for place, label in enumerate(classes[:4] if len(classes) > 2 else []):
        hidden = np.roll(classes, -place)[1::2]
        seen, tested = ~np.isin(y, hidden), np.isin(u, [label, *hidden])
        detectors = {n: gefx.Detector(n, label, false_alarm_rate=None, **options) for n in (3, 10)}
        yield {
            f"gefx {n}": auroc(d.fit(X[seen], y[seen]), T[tested], u[tested] == label)
            for n, d in detectors.items()
        }


def multi_class(X, y, T, u, **options):
    yield {"gefx": gefx.Classifier(**options).fit(X, y).score(T, u)}


# The measure, the peers' file, and its columns.
PROTOCOLS = {
    "one-class": (one_class, "one_class", ["minirocket_supervised", "quant_supervised"]),
    "paper": (paper, "one_class", ["dtw_1nn_published", "prototype_paper_3"]),
    "unseen": (unseen, "unseen_faults", ["catch22_1nn", "minirocket_1nn", "minirocket_supervised"]),
    "normal-only": (normal_only, "one_class", ["dtw_1nn_published", "catch22_1nn", "minirocket_1nn"]),
    "alarms": (alarms, "one_class", []),
    "multi-class": (multi_class, "accuracy", ["Catch22", "QUANT", "MiniRocket"]),
    "multichannel": (multi_class, "accuracy_multichannel", ["HC2", "ROCKET"]),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=PROTOCOLS, default=list(PROTOCOLS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    folder = arguments.folder
    warnings.filterwarnings("ignore", ".*cannot support a false-alarm rate")
    for name in arguments.only:
        measure, peers, columns = PROTOCOLS[name]
        sets, archive = (MULTICHANNEL, "uea") if name == "multichannel" else (paper_sets(folder), "ucr")
        data = {one: splits(folder, one, archive) for one in sets}
        started = time.process_time()
        tasks = {one: pd.DataFrame(measure(*data[one], random_state=arguments.seed)) for one in sets}
        table = pd.DataFrame({one: rows.mean() for one, rows in tasks.items() if len(rows)}).T
        table = table.join(pd.read_csv(folder / "peers" / f"{peers}.csv", index_col=0)[columns])
        table.loc["mean"] = table.mean()
        print(
            f"\n{name}: {time.process_time() - started:.0f} CPU seconds\n{table.round(3).to_string()}",
            flush=True,
        )


if __name__ == "__main__":
    main()
