"""The decorators that register primitives, views and classifiers. Each returns what it was given."""

from collections.abc import Callable
from typing import Any

from gefx.errors import PluginError, suggest
from gefx.registry.catalogue import register
from gefx.registry.contracts import ClassifierPlugin
from gefx.registry.signatures import identity, make_function


def registering(definition: Any, build: Callable[[Any], Any]) -> Any:
    """A decorator that works with or without options, and registers what `build` makes of its target."""

    def decorate(target: Any) -> Any:
        register(build(target))
        return target

    return decorate if definition is None else decorate(definition)


def _function(kind: str, definition: Any, options: dict[str, Any]) -> Any:
    known = make_function.__kwdefaults__ or {}
    for option in sorted(options.keys() - set(known)):
        raise PluginError(f'@gefx.{kind} has no option "{option}".{suggest(option, known)}')
    return registering(definition, lambda target: make_function(kind, target, **options))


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
    return _function("primitive", definition, options)


def view(definition: Any = None, /, **options: Any) -> Any:
    """Register a function from one to three series to a series. The options are those of `primitive`."""
    return _function("view", definition, options)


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
        return ClassifierPlugin(
            **identity("classifier", target, name or getattr(target, "__name__", "").lower())
        )

    return registering(definition, build)
