"""What tuning on the training split does to the one-class AUROC on the test split.

    python tests/benchmarks/tuning.py ../shared/data/ucr --cache /tmp/gefx-tuning \
        --sets ../shared/data/paper29.txt --first 10 --preset paper

Each class in turn is normal. Where tuning changes the settings, both are fitted from several seeds.
The same command resumes.
"""

import argparse
import json
import time
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

import gefx
from gefx.files import write_text

FINAL_SEEDS = range(3)


def mean_test_auroc(detector, train, test):
    fits = (clone(detector).set_params(random_state=seed).fit(train) for seed in FINAL_SEEDS)
    return 100 * np.mean([fit.score(test, test.y) for fit in fits])


def measure(train, test, normal, preset, trials, space):
    detector = gefx.Detector(normal=normal, preset=preset, false_alarm_rate=None, random_state=0)
    started = time.process_time()
    tuner = gefx.Tuner(detector, trials, space=space, refit=False).fit(train)
    seconds = time.process_time() - started
    defaults = mean_test_auroc(detector, train, test)
    tuned = mean_test_auroc(tuner.best_estimator_, train, test) if tuner.best_params_ else defaults
    return {"defaults": defaults, "tuned": tuned, "changes": str(tuner.best_params_ or ""), "CPU s": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds NAME/NAME_TRAIN.* and NAME/NAME_TEST.*")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--sets", type=Path, required=True, help="a file of names")
    parser.add_argument("--first", type=int, help="only this many sets")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--space", type=Path, help="edits to the space, as for gefx tune")
    given = parser.parse_args()
    space = given.space and tomllib.loads(given.space.read_text())
    cache = given.cache / f"{given.preset}-{given.trials}-{given.space.stem if given.space else 'usual'}"
    cache.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in given.sets.read_text().split()[: given.first]:
        train, test = (
            gefx.read(next((given.folder / name).glob(f"*_{part}.*"))) for part in ("TRAIN", "TEST")
        )
        for number, normal in enumerate(np.unique(train.y)):
            if not (kept := cache / f"{name}.{number}.json").exists():
                write_text(kept, json.dumps(measure(train, test, normal, given.preset, given.trials, space)))
            rows.append({"set": name} | json.loads(kept.read_text()))
    tasks = pd.DataFrame(rows)
    sets = tasks.groupby("set", sort=False)[["defaults", "tuned"]].mean()
    sets["gain"] = sets.tuned - sets.defaults
    sets.loc["mean"] = sets.mean()
    print(sets.round(2).to_string())
    print(f"\nThe defaults were replaced in {(tasks.changes != '').sum()} of {len(tasks)} tasks.")
    print(f"Tuning took {tasks['CPU s'].sum():.0f} CPU seconds.")


if __name__ == "__main__":
    main()
