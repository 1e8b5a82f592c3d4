"""The four decorators that register plugins. Each returns what it was given."""

import inspect
import keyword
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gefx.errors import PluginError
from gefx.registry.catalogue import register
from gefx.registry.contracts import (
    MULTI_CLASS,
    NORMAL_ONLY,
    ONE_CLASS,
    TASKS,
    ClassifierPlugin,
    FitnessPlugin,
)
from gefx.registry.functions import BATCH, COMPILED, PLAIN, Function
from gefx.registry.parameters import MAX_PARAMETERS, Choice, Pattern, as_parameter


def _identity(kind: str, definition: Any, name: str | None) -> dict[str, Any]:
    if not callable(definition):
        raise PluginError(f"@gefx.{kind} takes its options by keyword; got {definition!r}.")
    summary = (inspect.getdoc(definition) or "").partition("\n")[0]
    name = name or getattr(definition, "__name__", "")
    return {"kind": kind, "name": name, "definition": definition, "description": summary}


def _decorator(definition: Any, build: Callable[[Any], Any]) -> Any:
    def decorate(target: Any) -> Any:
        register(build(target))
        return target

    return decorate if definition is None else decorate(definition)


def _function(
    kind: str,
    target: Any,
    *,
    name: str | None = None,
    batch: bool = False,
    compiled: bool = False,
    parameters: Mapping[str, object] | None = None,
    min_length: int = 2,
    phrase: str | None = None,
) -> Function:
    identity = _identity(kind, getattr(target, "py_func", target) if compiled else target, name)
    name, declared = identity["name"], dict(parameters or {})
    if not name.isidentifier() or keyword.iskeyword(name) or name in ("aq", "part", "x") or name.isupper():
        raise PluginError(f'A formula cannot call a {kind} named "{name}". Give it a lower-case name=.')
    names = [
        argument.name
        for argument in inspect.signature(identity["definition"]).parameters.values()
        if compiled or argument.default is argument.empty or argument.name in (*declared, "rate")
    ]
    takes_rate = names[-1:] == ["rate"] and "rate" not in declared
    channels, most = len(names) - len(declared) - takes_rate, 3 if kind == "view" else 2
    evolved = names[channels : channels + len(declared)]
    if not 1 <= channels <= most or set(evolved) != set(declared) or len(declared) > MAX_PARAMETERS:
        raise PluginError(
            f'The {kind} "{name}" takes ({", ".join(names)}). It must take 1 to {most} series, then up to '
            f'{MAX_PARAMETERS} parameters declared in parameters=, then "rate" if it needs the sampling rate.'
        )
    kinds = {key: as_parameter(key, declared[key]) for key in evolved}
    patterns = [pattern for pattern in kinds.values() if isinstance(pattern, Pattern)]
    if len(patterns) > (kind == "primitive"):
        raise PluginError(f'"{name}" has too many patterns: a primitive may have one, and a view none.')
    if patterns and patterns[0].step:
        step = kinds.get(patterns[0].step)
        if not (isinstance(step, Choice) and step.whole and step.values[0] > 0):
            raise PluginError(
                f'The step of the pattern of "{name}" must name a parameter of whole numbers from 1.'
            )
    series = " and ".join(f"{{{channel}}}" for channel in range(channels))
    settings = ", ".join(f"{key} {{{key}}}" for key in kinds)
    return Function(
        **identity,
        form=COMPILED if compiled else BATCH if batch else PLAIN,
        channels=channels,
        parameters=kinds,
        takes_rate=takes_rate,
        min_length=max(1, min_length),
        phrase=phrase or f"{name.replace('_', ' ')}{f' ({settings})' if settings else ''} of {series}",
    )


def primitive(definition: Any = None, /, **options: Any) -> Any:
    """Register a function from a window to a number. The first line of its docstring describes it.

    name: what formulas call it; by default, the function's name.
    batch: it takes all cases at once, (points, cases), and gives (cases,).
    compiled: as batch, and numba compiles it.
    parameters: for each argument that the search evolves: a list or range, Hertz() or Pattern().
    min_length: the fewest points that it can take.
    phrase: a call in words, such as "{q} quantile of {0}".

    Two series arguments make it a two-channel primitive. A last argument `rate` gets the sampling rate.
    """
    return _decorator(definition, lambda target: _function("primitive", target, **options))


def view(definition: Any = None, /, **options: Any) -> Any:
    """Register a function from one to three series to a series. The options are those of `primitive`."""
    return _decorator(definition, lambda target: _function("view", target, **options))


def fitness(
    definition: Any = None,
    /,
    *,
    name: str | None = None,
    tasks: Sequence[str] = (ONE_CLASS, MULTI_CLASS),
    batch: bool = False,
    decoys: Callable[..., Any] | None = None,
) -> Any:
    """Register `f(values, context) -> loss`, where `values` has one number for each case. Lower is better.

    batch: `f(context)` is called once for each feature, and returns a function from (candidates, cases)
        to (candidates,) that several threads may call.
    decoys: for the normal-only task, `decoys(cases, rng)` makes stand-in faults from normal cases;
        both are (cases, channels, time).
    """
    if not set(tasks) <= set(TASKS):
        raise PluginError(f"The tasks of a fitness are a list of some of {TASKS}; got {tasks!r}.")
    served = tuple(dict.fromkeys([*tasks, *([NORMAL_ONLY] if decoys else [])]))
    return _decorator(
        definition,
        lambda target: FitnessPlugin(
            **_identity("fitness", target, name), tasks=served, batch=batch, decoys=decoys
        ),
    )


def classifier(definition: Any = None, /, *, name: str | None = None) -> Any:
    """Register a class with one or both of these pairs of static methods. A state is a dict of arrays.

    fit_normal(features, is_normal, rng) -> state, and distance(state, features) -> (cases,).
    fit_classes(features, labels, rng) -> state, and probabilities(state, features) -> (cases, classes).
    """

    def build(target: Any) -> ClassifierPlugin:
        pairs = [("fit_normal", "distance"), ("fit_classes", "probabilities")]
        present = [sum(hasattr(target, method) for method in pair) for pair in pairs]
        if 1 in present or 2 not in present:
            raise PluginError("A classifier needs fit_normal and distance, or fit_classes and probabilities.")
        return ClassifierPlugin(**_identity("classifier", target, name or target.__name__.lower()))

    return _decorator(definition, build)
