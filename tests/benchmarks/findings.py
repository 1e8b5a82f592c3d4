"""Section 7 of Mauceri, Sweeney, Nicolau and McDermott (2021): what do repeated searches choose?

Each class is normal in turn, and the first two features of each search are counted. A figure such as
"trend 2.4" means 2.4 times its share among random formulas of the same grammar.

Run: python tests/benchmarks/findings.py ../shared/data [--preset default] [--runs 30] [--plots FOLDER]
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import gefx
from gefx.reporting import plots
from gefx.reporting.choices import chosen_formulas, coverage, shares
from gefx.reporting.subject import Subject

CLAIMED = {
    1: ["ar1", "complexity"],
    2: ["fft_peak", "autocorr"],
    3: ["max", "min", "mean"],
    4: ["max", "min", "mean", "trend"],
    5: ["trend", "max", "min", "mean", "above0", "below0"],
    6: ["trend", "max", "min", "mean", "above0", "below0"],
}


def searched(data, labels, options):
    """One model that holds the formulas of every search, as `extract --runs` makes."""
    first, *rest = (
        gefx.FeatureExtractor(2, normal=label, preset=options.preset, random_state=seed).fit(data).model_
        for label in labels
        for seed in range(options.runs)
    )
    first.run["repeats"] = [[str(formula) for formula in model.formulas] for model in rest]
    return Subject.of(first, data)


def ratios(subject, kind):
    chosen, chance = shares(chosen_formulas(subject.model), kind), shares(subject.unselected, kind)
    found = {name: chosen.get(name, 0) / share for name, share in chance.items()}
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def listed(found, names):
    return ", ".join(f"{name} {found[name]:.1f}" for name in names if name in found)


def synthetic_control(data, options):
    print("SyntheticControl")
    for label, claimed in CLAIMED.items():
        subject = searched(data, [label], options)
        found, operators = ratios(subject, "primitive"), ratios(subject, "operator")
        print(f"  class {label}: most favoured {listed(found, list(found)[:4])}")
        print(f"           in the paper  {listed(found, claimed)}")
        print(f"           operators     {listed(operators, operators)}", flush=True)


def gun_point(data, options):
    subject = searched(data, [1, 2], options)
    trees = chosen_formulas(subject.model), subject.unselected
    chosen, chance = (coverage(each, subject.points, None) for each in trees)
    print(f"GunPoint: the most chosen point is {chosen.argmax()}")
    for start, stop in (0, 40), (40, 80), (80, 120), (120, 150):
        mine, theirs = chosen[start:stop].mean(), chance[start:stop].mean()
        print(f"  points {start} to {stop - 1}: in {mine:.0%} of windows, {theirs:.0%} by chance")
    favoured = np.flatnonzero(np.diff(chosen > chance, prepend=False, append=False)).reshape(-1, 2)
    print("  above chance:", ", ".join(f"{start} to {stop - 1}" for start, stop in favoured))
    if options.plots:
        figure = Figure((9, 3), layout="constrained")
        plots.plot_time_points(subject.model, subject, figure.subplots())
        figure.savefig(options.plots / "gunpoint.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="paper")
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--plots", type=Path)
    options = parser.parse_args()
    for name, study in ("GunPoint", gun_point), ("SyntheticControl", synthetic_control):
        study(gefx.read(options.data / f"ucr/{name}/{name}_TRAIN.tsv.gz"), options)


if __name__ == "__main__":
    main()
