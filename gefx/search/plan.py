"""Settings with every choice made and checked, so that nothing is refused after the search has begun."""

import secrets
import warnings
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from gefx.compute import Formula, Program
from gefx.errors import GefxWarning, SettingsError, suggest
from gefx.evolution import Search
from gefx.grammar import BoundGrammar, Vocabulary, bind, load_grammar
from gefx.registry import (
    NORMAL_ONLY,
    ClassifierPlugin,
    FitnessPlugin,
    Function,
    Plugin,
    everything,
    lookup,
    pack,
    users_own,
)
from gefx.search.presets import PRESETS, Preset
from gefx.search.problem import Problem
from gefx.search.settings import Settings
from gefx.search.sums import split_sum
from gefx.syntax import Node


@dataclass(frozen=True, eq=False)
class Plan:
    """`n_features` is the preset's own number where "auto" was asked for.

    A feature is a weighted sum of up to `terms` sentences of `term_grammar`.
    """

    settings: Settings
    preset: Preset
    n_features: int
    grammar_name: str
    grammar: BoundGrammar
    term_grammar: BoundGrammar
    terms: int
    fitness: FitnessPlugin
    classifier: ClassifierPlugin
    search: Search
    kept: list[Node]
    seed: int

    def record(self) -> dict[str, Any]:
        """What a model file says of how it was made. It opens again as `Settings.from_dict`."""
        asked = self.settings
        return {
            "n_features": asked.n_features or self.n_features,
            "normal": list(asked.normal) if isinstance(asked.normal, set | tuple) else asked.normal,
            "preset": asked.preset,
            "grammar": str(asked.grammar) if isinstance(asked.grammar, str | PurePath) else self.grammar_name,
            "fitness": self.fitness.name,
            "classifier": self.classifier.name,
            "search": self.search.to_dict(),
            "seed": self.seed,
            "packs": list(asked.packs),
            "keep": [str(formula) for formula in asked.keep],
            "start_from": [str(formula) for formula in asked.start_from],
            "time_limit": asked.time_limit,
            "windows": asked.windows and dict(asked.windows),
        }


def find_preset(name: str) -> Preset:
    if not isinstance(name, str) or name not in PRESETS:
        raise SettingsError(
            f'No preset "{name}".{suggest(str(name), PRESETS)} There are: {", ".join(PRESETS)}.'
        )
    return PRESETS[name]


def search_functions(preset: Preset, packs: Any, rate: float | None) -> tuple[Function, ...]:
    """What PRIMITIVE, PRIMITIVE2 and VIEW stand for: the preset's set, named packs, the user's own."""
    plugins: list[Plugin] = [lookup("primitive", name) for name in preset.functions]
    plugins += [plugin for name in packs for plugin in pack(name)] + (users_own() if preset.open else [])
    functions = [plugin for plugin in dict.fromkeys(plugins) if isinstance(plugin, Function)]
    if left_out := [function.name for function in functions if function.needs_rate and not rate]:
        message = f"Left out for want of a sampling rate (--rate): {', '.join(left_out)}."
        warnings.warn(message, GefxWarning, stacklevel=2)
    return tuple(function for function in functions if function.name not in left_out)


def _chosen(kind: str, choice: Any, task: str) -> Any:
    """A plugin by its name or by its definition."""
    if not isinstance(choice, str | Plugin):
        found = [plugin for plugin in everything() if plugin.kind == kind and plugin.definition is choice]
        if not found:
            raise SettingsError(
                f"{kind} must be the name of a plugin; got {choice!r}. See: gefx plugins list"
            )
        choice = found[0]
    plugin = lookup(kind, choice) if isinstance(choice, str) else choice
    if task not in plugin.tasks:
        others = [
            other.name for other in everything() if other.kind == kind and task in getattr(other, "tasks", ())
        ]
        raise SettingsError(
            f'The {kind} "{plugin.name}" cannot do a {task} task. These can: {", ".join(others)}.'
        )
    return plugin


def make_plan(problem: Problem, settings: Settings) -> Plan:
    """Resolve the settings for this data."""
    preset, cases = find_preset(settings.preset), problem.cases
    method = preset.methods[problem.task]
    classifier = _chosen(
        "classifier", method.classifier if settings.classifier is None else settings.classifier, problem.task
    )
    if not preset.slides and (classifier.sequences or settings.windows):
        asked = f'The classifier "{classifier.name}"' if classifier.sequences else "The windows setting"
        raise SettingsError(f"{asked} is for sequences of window statistics. Use it with --preset windows.")
    with classifier.blamed():
        getattr(classifier.definition, "require", lambda: None)()
    if settings.n_features == "auto" and (problem.task == NORMAL_ONLY or preset.slides):
        raise SettingsError(
            'n_features="auto" needs faults or classes, and evolved features, to measure quality on.'
        )
    kept, seeds = ([Formula(text).tree for text in texts] for texts in (settings.keep, settings.start_from))
    if kept or seeds:
        Program(kept + seeds, cases.channels, problem.rate)(cases.take([cases.lengths.argmin()]))
    grammar = load_grammar(method.grammar or preset.grammar if settings.grammar is None else settings.grammar)
    functions = search_functions(preset, settings.packs, problem.rate)
    count = settings.n_features
    assert isinstance(settings.search, Search | None)
    search = (settings.search or Search()).over(method.search)
    vocabulary = Vocabulary(cases.channels, functions, problem.rate, cases.ragged)
    whole, (term_grammar, terms) = bind(grammar, vocabulary, seeds), split_sum(grammar)
    return Plan(
        settings,
        preset,
        max(len(kept), method.n_features if count is None or isinstance(count, str) else int(count)),
        grammar.name,
        whole,
        bind(term_grammar, vocabulary, seeds) if terms > 1 else whole,
        min(terms, search.to_dict()["terms"]),
        _chosen("fitness", settings.fitness or method.fitness, problem.task),
        classifier,
        search,
        kept,
        secrets.randbelow(1 << 31) if settings.seed is None else int(settings.seed),
    )
