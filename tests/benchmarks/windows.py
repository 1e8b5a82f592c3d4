"""Raw series, fixed window statistics and evolved window formulas, into FCN and ResNet.

    python tests/benchmarks/windows.py DATA --speed
    python tests/benchmarks/windows.py DATA --cache FOLDER

DATA holds ucr/, and has peers/accuracy.csv beside it. Times are CPU seconds on one thread.
"""

import argparse
import json
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

import gefx

SETS = ("Ham", "Herring", "Meat", "Lightning2", "Fish", "WormsTwoClass")
NETWORKS = {"fcn": gefx.FCN, "resnet": gefx.ResNet}
INPUTS = ("raw", "basic", "extended", "evolved")
LENGTH, STRIDE = 20, 10
EVOLVED_FORMULAS = 15  # as many as the extended set has


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def best_time(work, *arguments, repeats=5):
    return min(timed(work, *arguments)[1] for _ in range(repeats))


def plain_statistics(X):
    w = sliding_window_view(X, LENGTH, axis=1)[:, ::STRIDE]
    before, middle, after = w[..., :-2], w[..., 1:-1], w[..., 2:]
    peaks = ((middle > before) & (middle > after)).sum(2)
    troughs = ((middle < before) & (middle < after)).sum(2)
    columns = w.max(2), w.mean(2), np.ptp(w, axis=2), w.var(2), peaks, troughs, stats.kurtosis(w, axis=2)
    return np.stack(columns, axis=1)


def speed():
    """The transform against NumPy and SciPy, and an epoch on its output against one on the raw series."""
    X = np.random.default_rng(0).normal(size=(2000, 500)).cumsum(axis=1)
    unscaled = gefx.WindowFeatures(LENGTH, STRIDE, output="channels", standardise=False)
    np.testing.assert_allclose(unscaled.fit_transform(X), plain_statistics(X), rtol=1e-9, atol=1e-9)
    windows = gefx.WindowFeatures(LENGTH, STRIDE, output="channels").fit(X)
    for cases in 200, 2000:
        ours, plain = best_time(windows.transform, X[:cases]), best_time(plain_statistics, X[:cases])
        print(
            f"{cases} cases: {ours * 1e3:.2f} ms; NumPy and SciPy {plain * 1e3:.2f} ms; {plain / ours:.1f}x"
        )
    X, y, epochs = X[:100], np.arange(100) % 2, 4
    for name, network in NETWORKS.items():
        fit = network(max_epochs=epochs).fit
        raw, short = (best_time(fit, x, y, repeats=2) / epochs for x in (X, windows.transform(X)))
        print(f"{name} epoch: {short * 1e3:.0f} ms; on the raw series {raw * 1e3:.0f} ms; {raw / short:.1f}x")


def network_inputs(kind, train, test):
    if kind == "raw":
        return train.X, test.X
    if kind == "evolved":
        windows = {"length": LENGTH, "stride": STRIDE, "statistics": "evolved"}
        extractor = gefx.FeatureExtractor(EVOLVED_FORMULAS, preset="windows", windows=windows, random_state=0)
        transformer = gefx.WindowFeatures(LENGTH, STRIDE, extractor.fit(train).formulas_, "channels")
    elif kind == "interleaved":
        transformer = gefx.WindowFeatures(LENGTH, STRIDE, "basic", "interleaved")
    else:
        transformer = gefx.WindowFeatures(LENGTH, STRIDE, kind, "channels")
    return transformer.fit_transform(train), transformer.transform(test)


def measure(data, name, network, kind, epochs):
    train, test = (gefx.read(data / "ucr" / name / f"{name}_{split}.tsv.gz") for split in ("TRAIN", "TEST"))
    (X, X_test), features = timed(network_inputs, kind, train, test)
    model, training = timed(NETWORKS[network](max_epochs=epochs, random_state=0).fit, X, train.y)
    return {
        "set": name,
        "network": network,
        "input": kind,
        "size": X[0].size,
        "classes": len(model.classes_),
        "epochs": len(model.history_),
        "loss": log_loss(test.y, model.predict_proba(X_test), labels=model.classes_),
        "accuracy": model.score(X_test, test.y),
        "training": training,
        "features": features,
    }


def summarise(results, peers):
    published = pd.read_csv(peers, index_col="set").loc[list(SETS)]
    classes = {row["set"]: row["classes"] for row in results}
    results = results + [
        {
            "set": name,
            "network": network.lower(),
            "input": "published",
            "classes": classes[name],
            "accuracy": value,
        }
        for network in ("FCN", "ResNet")
        for name, value in published[network].items()
    ]
    table = pd.DataFrame(results).assign(MPCE=lambda rows: (1 - rows.accuracy) / rows.classes)
    by_variant = table.groupby(["network", "input"], sort=False)
    means = by_variant[["size", "loss", "accuracy", "MPCE"]].mean()
    print(means.join(by_variant[["training", "features"]].sum(min_count=1)).round(3).to_string(), end="\n\n")
    by_set = table.pivot_table("accuracy", ["network", "input"], "set", sort=False)
    print(by_set.round(3).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--speed", action="store_true", help="measure speed alone, on generated series")
    parser.add_argument("--epochs", type=int, default=200, help="the cap on epochs")
    parser.add_argument("--inputs", nargs="+", default=INPUTS, choices=[*INPUTS, "interleaved"])
    parser.add_argument("--networks", nargs="+", default=list(NETWORKS), choices=list(NETWORKS))
    parser.add_argument(
        "--cache", type=Path, help="a folder that keeps each result, so that a run can resume"
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    threadpool_limits(1)
    if options.speed:
        return speed()
    gefx.FCN(max_epochs=1).fit(np.eye(8), np.arange(8) % 2)  # so that no timing pays for torch's start-up
    results = []
    for network, kind, name in product(options.networks, options.inputs, SETS):
        kept = options.cache and options.cache / f"{name}-{network}-{kind}-{options.epochs}.json"
        if kept and kept.exists():
            results.append(json.loads(kept.read_text()))
            continue
        results.append(measure(options.data, name, network, kind, options.epochs))
        print(results[-1], flush=True)
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps(results[-1]))
    summarise(results, options.data.parent / "peers" / "accuracy.csv")


if __name__ == "__main__":
    main()
