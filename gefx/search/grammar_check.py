"""A grammar tried out before a search: on the user's data, or on noise that has what the grammar names."""

import re
from dataclasses import dataclass, replace

import numpy as np

from gefx.compute import Formula
from gefx.data import Dataset
from gefx.errors import GrammarError
from gefx.grammar import Grammar, Vocabulary, load_grammar
from gefx.grammar.analysis import expected_size, odds, unused_rules
from gefx.registry import find
from gefx.search.plan import find_preset, make_plan, search_functions
from gefx.search.problem import make_problem
from gefx.search.random_formulas import random_formulas
from gefx.search.settings import Settings
from gefx.syntax import simplify

_CASES, _POINTS, _MOST_POINTS, _RATE = 8, 512, 100_000, 10_000.0


@dataclass(frozen=True)
class GrammarCheck:
    """`odds` is by rule and choice. `expected_size` counts primitive calls, before any selection."""

    name: str
    odds: dict[str, dict[str, float]]
    expected_size: float
    unused: list[str]
    samples: list[Formula]


def noise_for(grammar: Grammar, rate: float | None = None) -> Dataset:
    """Random walks with the channels that a grammar names (or else three), long enough for its slices."""
    choices = [choice for rule in grammar.reachable() for choice in grammar.rules[rule]]
    text = " ".join(symbol.text if symbol.literal else "?" for choice in choices for symbol in choice.symbols)
    words = dict.fromkeys(
        re.findall(r"\b[A-Za-z_]\w*\b(?!\s*\()", re.sub(r"[0-9]\.[eE]", "0e", text), re.ASCII)
    )
    channels = tuple(word for word in words if word != "aq" and not find("primitive", word)) or (
        "x",
        "y",
        "z",
    )
    bounds = [int(bound) for bound in re.findall(r"[\[:]\s*([0-9]{1,6})\b", text)]
    points = min(max([_POINTS, *bounds]), _MOST_POINTS)
    steps = np.random.default_rng(0).normal(size=(_CASES, len(channels[:64]), points))
    return Dataset(steps + 0.2 * steps.cumsum(axis=2), channels=channels[:64], rate=rate or _RATE)


def check_grammar(settings: Settings, data: Dataset, samples: int = 8) -> GrammarCheck:
    """Bind the settings' grammar as a search would, and draw formulas from it. The labels play no part."""
    preset = find_preset(settings.preset)
    grammar = load_grammar(preset.grammar if settings.grammar is None else settings.grammar)
    problem = make_problem(data, normal=None)
    plan = make_plan(problem, replace(settings, grammar=grammar))
    rng = np.random.default_rng(plan.seed)
    few = problem.take(rng.permutation(len(problem.labels))[:50])
    if not (drawn := random_formulas(few, plan, max(samples, 1), rng)):
        raise GrammarError(
            f"{grammar.name}: no formula of this grammar is valid, finite and varies among the cases. "
            "Are its windows too short for their primitives, or past the end of a case? "
            "Does each SAME_WINDOW follow a window?"
        )
    vocabulary = Vocabulary(problem.cases.channels, search_functions(preset, settings.packs, problem.rate))
    return GrammarCheck(
        grammar.name,
        odds(grammar, vocabulary),
        expected_size(plan.grammar),
        unused_rules(grammar),
        [Formula(simplify(tree) if preset.simplifies else tree) for tree, _ in drawn[:samples]],
    )
