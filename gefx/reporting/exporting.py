"""A model as a Python module that runs without gefx."""

import runpy
import tempfile
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from gefx.compute.steps import aq
from gefx.data import Cases
from gefx.data.gaps import MOST_GAPS, _interpolated
from gefx.errors import DataError, GefxWarning, ModelError, PluginError
from gefx.files import PathLike, write_text
from gefx.model import Features, Model
from gefx.model.features import FARTHEST
from gefx.model.words import describe, joined
from gefx.registry import MULTI_CLASS, Plugin
from gefx.registry.checking import calls_in
from gefx.registry.functions import probe_series
from gefx.reporting.models import as_model
from gefx.reporting.standalone.carrier import Carrier
from gefx.reporting.standalone.formulas import FormulaWriter, adapter_for, part
from gefx.reporting.standalone.literals import Uncarriable, wrapped
from gefx.reporting.standalone.origins import package_of
from gefx.reporting.templating import render
from gefx.syntax import Binary, Name, Part, walk

TOLERANCE = 1e-6
_RESERVED = (
    "features", "score", "predict", "_checked", "_formulas", "_standardised", "_block", "_values", "X",
    "CHANNELS", "LENGTH", "SHORTEST", "WINDOW", "STRIDE", "CENTRE", "SCALE", "LABELS", "THRESHOLD", "STATE",
)  # fmt: skip


@contextmanager
def _exporting(plugin: Plugin) -> Iterator[None]:
    try:
        yield
    except Uncarriable as error:
        raise ModelError(f'The {plugin.kind} "{plugin.name}" cannot be exported: it uses {error}.') from None


def _probe(features: Features, points: int, count: int) -> np.ndarray:
    """Fixed cases, (cases, channels, time)."""
    return np.stack([probe_series(points, count, channel).T for channel in range(len(features.channels))], 1)


def _shortest(features: Features) -> int:
    """The fewest points that every formula can take."""

    def fits(points: int) -> bool:
        try:
            with suppress(PluginError):  # lengths are checked before any plugin runs
                features.program(Cases(_probe(features, points, 1), features.channels))
        except DataError:
            return False
        return True

    enough = next((points for points in 4 ** np.arange(1, 13) if fits(int(points))), 1)
    return bisect_left(range(enough), True, lo=1, key=fits)


def _formulas(model: Model, carrier: Carrier) -> tuple[list[str], list[str]]:
    """The function for each formula, and its call on a block of cases."""
    features = model.features
    nodes = [node for formula in model.formulas for node in walk(formula.tree)]
    functions = dict.fromkeys(each for formula in model.formulas for _, each in calls_in(formula.tree))
    aids = [adapter_for(function) for function in functions]
    aids += [aq] * any(isinstance(node, Binary) and node.operator == "aq" for node in nodes)
    for aid in filter(None, aids + [part] * any(isinstance(node, Part) for node in nodes)):
        carrier.carry(aid, aid.__name__)
    names = {}
    for function in functions:
        with _exporting(function):
            names[function.name] = carrier.carry(function.definition, function.name)
    variables = {channel: carrier.fresh(channel) for channel in features.program.used}
    writer = FormulaWriter(names, variables, features.rate, carrier.free)
    sources, calls = [], []
    for number, formula in enumerate(model.formulas, 1):
        used = dict.fromkeys(node.name for node in walk(formula.tree) if isinstance(node, Name))
        sentence = describe(formula, features)
        sources.append(writer.source(f"f{number}", formula, sentence, [variables[name] for name in used]))
        calls.append(f"f{number}({', '.join(f'_block[{features.program.used[name]}]' for name in used)})")
    return sources, calls


def _classifier(model: Model, carrier: Carrier) -> tuple[str | None, list[str]]:
    """The name of the function that scores, and a line for each array of its state."""
    if (plugin := model.classifier) is None:
        return None, []
    with _exporting(plugin):
        if hasattr(plugin.definition, "require"):
            raise Uncarriable("a network, which NumPy alone cannot run. Deploy the model file with gefx")
        if any(values.dtype == object for values in model.state.values()):
            raise Uncarriable("a fitted Python object. Choose a classifier plugin: gefx plugins list")
        method = "probabilities" if model.task == MULTI_CLASS else "distance"
        state = [wrapped(f"STATE[{key!r}] = ", carrier.literal(each)) for key, each in model.state.items()]
        return carrier.carry(getattr(plugin.definition, method), method), state


def _source(model: Model, shortest: int) -> tuple[str, list[str]]:
    features, classes = model.features, model.task == MULTI_CLASS
    plugins = [each for formula in model.formulas for _, each in calls_in(formula.tree)]
    carrier = Carrier(
        [*_RESERVED, *(f"f{number + 1}" for number in range(len(model.formulas)))],
        ["gefx", *(package_of(each.definition) for each in (*plugins, model.classifier) if each)],
    )
    interpolated = carrier.carry(_interpolated, "_interpolated")
    formulas, calls = _formulas(model, carrier)
    classifier, state = _classifier(model, carrier)
    window, stride = features.sliding or (None, None)
    settings = {
        "CHANNELS": features.channels,
        "LENGTH" if features.length else "SHORTEST": shortest,
        "WINDOW": window and int(window),
        "STRIDE": stride and int(stride),
        "CENTRE": features.centre,
        "SCALE": features.scale,
        "LABELS": np.array(model.labels.tolist()) if classes and classifier else None,
        "THRESHOLD": model.threshold,
    }
    try:
        lines = [
            wrapped(f"{key} = ", carrier.literal(value))
            for key, value in settings.items()
            if value is not None
        ]
    except Uncarriable as error:
        raise ModelError(f"The labels cannot be exported: they are {error}. Use numbers or text.") from None
    libraries = sorted(carrier.libraries)
    source = render(
        "module.py.jinja",
        title="Features" if classifier is None else "A classifier" if classes else "A detector",
        needs=joined(["NumPy", *libraries]) if libraries else "only NumPy",
        shape="(cases, time)" if len(features.channels) == 1 else "(cases, CHANNELS, time)",
        imports=sorted(carrier.imports),
        settings=lines,
        formulas=formulas,
        calls=calls,
        constants=carrier.constants,
        functions=carrier.functions,
        classifier=classifier,
        state=state,
        classes=classes,
        sequences=model.classifier is not None and model.classifier.sequences,
        threshold=model.threshold is not None,
        **{name: getattr(features, name) for name in ("length", "rate", "sliding")},
        interpolated=interpolated,
        most_gaps=MOST_GAPS,
        farthest=FARTHEST,
    )
    return source, libraries


def _check(model: Model, source: str, points: int) -> None:
    """Run the module beside the model. A plugin's file may have been edited since it was loaded."""
    cases = Cases(_probe(model.features, points, 8), model.features.channels)
    try:
        wanted = {"features": model.transform(cases)}
    except (DataError, PluginError):  # a user's primitive need not accept made-up cases
        wanted = {}
    if wanted and model.classifier is not None:
        wanted["score"] = model.score(cases)
    own = {each.name for formula in model.formulas for _, each in calls_in(formula.tree) if not each.built_in}
    own |= {model.classifier.name} if model.classifier and not model.classifier.built_in else set()
    advice = f" Check that these have not changed, and draw no random numbers: {', '.join(sorted(own))}."
    with tempfile.TemporaryDirectory() as folder:
        write_text(draft := Path(folder, "model.py"), source)
        try:
            module = runpy.run_path(str(draft))
            for name, values in wanted.items():
                if not np.allclose(module[name](cases.series), values, rtol=TOLERANCE, atol=TOLERANCE):
                    raise ValueError(f"its {name}() differs from the model's")
        except Exception as error:
            raise ModelError(f"The exported module fails its check: {error}.{advice * bool(own)}") from error


def export(model: Any, path: PathLike) -> None:
    """Write a model as a module with `features(X)`, `score(X)` and `predict(X)` that needs only NumPy.

    `model` is a fitted estimator, a Model or a model file. The module holds the source of the model's own
    primitives, views and classifier. If one imports another library, so does the module, with a warning.
    """
    model = as_model(model)
    shortest = model.features.length or _shortest(model.features)
    source, libraries = _source(model, int(shortest))
    _check(model, source, model.features.length or max(shortest, 100))
    write_text(path, source)
    if libraries:
        warnings.warn(f"Besides NumPy, {path} needs {joined(libraries)}.", GefxWarning, stacklevel=2)
