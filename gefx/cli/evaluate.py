"""gefx evaluate"""

from collections import Counter

import numpy as np

from gefx.cli.shared.models import figures_text, open_model, with_normal
from gefx.cli.shared.options import (
    DataArgument,
    JobsOption,
    JsonOption,
    ModelArgument,
    NormalOption,
    PluginOption,
)
from gefx.cli.shared.output import show, show_json, show_table, tell
from gefx.cli.shared.reading import Reading, counted, require_labels
from gefx.model import Model
from gefx.registry import MULTI_CLASS


def command(
    model_path: ModelArgument,
    data: DataArgument,
    reading: Reading,
    normal: NormalOption = None,
    as_json: JsonOption = False,
    jobs: JobsOption = -1,
    plugin: PluginOption = None,
) -> None:
    """Measure MODEL on labelled DATA. Data that comes with a test split is measured on that."""
    model = open_model(model_path, plugin)
    dataset = reading.read(data, model.layout)
    if dataset.test is not None:
        dataset = dataset.test
        tell("Measuring on the test split.")
    labels = np.asarray(require_labels(dataset, data).y)
    model = with_normal(model, normal, dataset, data)
    cases = model.features.cases(dataset)
    scores = model.score(cases, jobs)
    figures = model.evaluate(scores, labels)
    trained_on = model.reference.share_trained_on(cases) if model.reference else 0.0
    confusion = _confusion(model, scores, labels)
    if trained_on:
        tell("Warning: The model was trained on cases in this data, so these figures flatter it.")
    if as_json:
        show_json({"cases": len(cases), **figures, "trained_on": trained_on, "confusion": confusion})
        return
    show(f"{counted(len(cases), 'case')}: {figures_text(figures) or 'one label and no threshold'}")
    if confusion:
        outcomes = list(next(iter(confusion.values())))
        rows: list[list[object]] = [
            ["label \\ predicted", *outcomes],
            *([label, *row.values()] for label, row in confusion.items()),
        ]
        show()
        show_table(rows, right=range(1, len(outcomes) + 1))


def _confusion(model: Model, scores: np.ndarray, labels: np.ndarray) -> dict[str, dict[str, int]]:
    """For each true label, how often each outcome was predicted."""
    if model.task == MULTI_CLASS:
        outcomes, places = model.labels.astype(str).tolist(), scores.argmax(axis=1)
    elif model.threshold is None:
        return {}
    else:
        outcomes, places = ["normal", "fault"], (model.decide(scores) < 0).astype(int)
    counts = Counter(zip(labels.tolist(), places.tolist(), strict=True))
    return {
        str(label): {outcome: counts[label, place] for place, outcome in enumerate(outcomes)}
        for label in np.unique(labels).tolist()
    }
