"""Opening a model, running data through it, and wording its results."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gefx.cli.shared.options import load_plugins
from gefx.cli.shared.output import tell
from gefx.cli.shared.reading import Reading, counted, require_labels
from gefx.data import Cases, Dataset, find_labels
from gefx.errors import SettingsError
from gefx.registry import MULTI_CLASS

if TYPE_CHECKING:
    from gefx.model import Model

MEASURES = {
    "auroc": "AUROC",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "false_alarms": "false alarms",
    "faults_caught": "faults caught",
}


def open_model(path: Path, plugins: list[Path] | None) -> "Model":
    """A model that was fitted to arrays gets a layout too, so that no first reading is taken for a label."""
    from gefx.model import load_model

    load_plugins(plugins)
    model = load_model(path)
    features = model.features
    named = {"channels": list(features.channels)} if features.named else {}
    return replace(model, layout={"length": features.length} | named | model.layout)


def with_normal(model: "Model", normal: list[str] | None, data: Dataset, source: str) -> "Model":
    """The detector, told which of the data's labels count as normal."""
    if not normal:
        return model
    if model.task == MULTI_CLASS:
        raise SettingsError("--normal is for a detector, and this model is a classifier.")
    labels = np.asarray(require_labels(data, source).y)
    return replace(model, labels=np.unique(labels[find_labels(normal, labels)]))


def batches(model: "Model", reading: Reading, source: str) -> Iterator[tuple[Dataset, Cases]]:
    """The data in parts that fit in memory, as read and as checked. A last line says what was read."""
    count = gaps = 0
    notes: dict[str, None] = {}
    for data in reading.chunks(source, model.layout):
        cases = model.features.cases(data)
        count, gaps = count + len(data), gaps + cases.gaps
        notes |= dict.fromkeys(data.notes)
        yield data, cases
    filled = f", {counted(gaps, 'missing point')} filled" if gaps else ""
    tell(f"{source}: {counted(count, 'case')}{filled} ({'; '.join(notes)})")


def naming_columns(data: Dataset) -> dict[str, Any]:
    """Which case a row of output is: its id, or its position from 0; for a window, also where it lies."""
    columns = {"id": np.arange(len(data)) if data.ids is None else data.ids}
    return columns if data.spans is None else columns | {"recording": data.recordings, "start": data.starts}


def figures_text(figures: dict[str, Any]) -> str:
    """Such as: AUROC 0.981, false alarms 4.0%, faults caught 88.2%."""
    return ", ".join(
        f"{wording} {figures[name]:{'.3f' if name == 'auroc' else '.1%'}}"
        for name, wording in MEASURES.items()
        if name in figures
    )


def threshold_facts(model: "Model") -> dict[str, Any]:
    return {
        "threshold": model.threshold,
        "false_alarm_rate": model.false_alarm_rate,
        "supported_rate": model.supported_rate,
    }


def threshold_text(model: "Model") -> str:
    if model.threshold is None or model.false_alarm_rate is None or model.supported_rate is None:
        return "none yet: the model transforms and scores, but cannot predict"
    asked = f"{model.false_alarm_rate * 100:.3g}%"
    text = f"a score below {model.threshold:.4g} is a fault, for {asked} false alarms"
    if model.supported_rate > model.false_alarm_rate + 1e-9:
        text += f"; with so few normal cases, expect {model.supported_rate:.1%}"
    return text
