"""Draws trace.png, the picture in the README. Run: python docs/images/trace.py"""

import textwrap
from pathlib import Path

from matplotlib.figure import Figure

import gefx
from gefx.model.words import describe
from gefx.reporting import plots

data = gefx.read("demo:trace")
classifier = gefx.Classifier(n_features=2, random_state=0).fit(data)

figure = Figure((10, 6), layout="constrained")
for place, (row, formula) in enumerate(zip(figure.subfigures(2), classifier.formulas_, strict=True)):
    sentence = describe(formula, classifier.model_.features)
    row.suptitle(textwrap.fill(f"f{place + 1}: {sentence}", 125), x=0.01, ha="left", size=11)
    left, right = row.subplots(ncols=2, width_ratios=[2, 1])
    plots.plot_windows(classifier, data.test, place, left)
    plots.plot_distribution(classifier, data.test, place, right).set_ylabel("class")

figure.savefig(Path(__file__).with_suffix(".png"), dpi=110, bbox_inches="tight", pad_inches=0.2)
print(*classifier.formulas_, f"test accuracy {classifier.score(data.test.X, data.test.y):.2f}", sep="\n")
