"""The plugins that a model needs, and a sample of their values, so that an edited plugin is noticed."""

from typing import Any

import numpy as np

from gefx.errors import PluginError
from gefx.model.model import Model
from gefx.registry import Plugin, find, lookup
from gefx.registry.checking import calls_in, parameter_values
from gefx.registry.contracts import CORE
from gefx.registry.functions import probe_series

_PROBE_POINTS = (64, 301)
_KEPT = 12


def _sample(values: np.ndarray) -> list[float]:
    flat = np.nan_to_num(values.ravel(), nan=-1e300, posinf=1e300, neginf=-1e300)
    return (
        flat.tolist()
        if len(flat) <= _KEPT
        else [*flat[:: len(flat) // _KEPT + 1].tolist(), float(np.abs(flat).mean())]
    )


def plugins_needed(model: Model) -> list[dict[str, Any]]:
    """An entry for each plugin. Those outside gefx's core also have their values on fixed input."""
    values: dict[Plugin, list[float]] = {}
    for call, function in (pair for formula in model.formulas for pair in calls_in(formula.tree)):
        if function not in values and function.pack != CORE:
            sizes = [max(size, function.min_length) for size in _PROBE_POINTS]
            probes = [
                function.probe(size, parameter_values(call, function), model.features.rate) for size in sizes
            ]
            values[function] = [value for probe in probes for value in _sample(probe)]
        values.setdefault(function, [])
    if model.classifier is not None:
        values[model.classifier] = []
        if not model.classifier.built_in:
            probe = probe_series(len(model.features.names), 3).T / 4
            shaped = probe.reshape(3, len(model.formulas), -1) if model.features.sliding else probe
            values[model.classifier] = _sample(model.score_features(shaped))
    return [
        {"kind": plugin.kind, "name": plugin.name, "pack": plugin.pack}
        | ({"values": sample} if sample else {})
        for plugin, sample in values.items()
    ]


def check_present(needed: list[dict[str, Any]]) -> None:
    """Name the first plugin that is missing. A model file never causes anything to be imported by path."""
    for entry in needed:
        if find(entry["kind"], entry["name"]) is None:
            remedy = (
                f'Install the package that provides the pack "{entry["pack"]}".'
                if entry["pack"]
                else "Load it with --plugin FILE.py, or define it before loading the model."
            )
            try:
                lookup(entry["kind"], entry["name"])
            except PluginError as error:
                raise PluginError(
                    f'This model needs the {entry["kind"]} "{entry["name"]}". {remedy} {error}'
                ) from None


def check_unchanged(model: Model, needed: list[dict[str, Any]]) -> None:
    """Refuse a model whose plugins no longer give the values that it was fitted with."""
    if not any("values" in entry for entry in needed):
        return
    now = {(entry["kind"], entry["name"]): entry.get("values") for entry in plugins_needed(model)}
    for entry in needed:
        before, after = entry.get("values"), now.get((entry["kind"], entry["name"]))
        if before and after:
            slack = 1e-9 * max((abs(value) for value in before if abs(value) < 1e200), default=0)
            if len(before) != len(after) or not np.allclose(before, after, rtol=1e-6, atol=slack):
                raise PluginError(
                    f'The {entry["kind"]} "{entry["name"]}" has changed: '
                    "it gives other values than when this model "
                    "was fitted. Restore it, or fit the model again."
                )
