"""What a grammar will tend to give, worked out from its weights."""

import math
from collections import Counter, defaultdict

import numpy as np

from gefx.grammar import instructions as op
from gefx.grammar.binding import Vocabulary
from gefx.grammar.rules import RUN_TIME, WILDCARDS, Alternative, Grammar, renamed, written_name
from gefx.grammar.tables import BoundGrammar
from gefx.grammar.templates import completable


def odds(grammar: Grammar, vocabulary: Vocabulary) -> dict[str, dict[str, float]]:
    """For each rule in use, the chance of each choice. One that this data cannot fill has none."""
    filled = {name for name in RUN_TIME if name not in WILDCARDS or vocabulary.names(name)}

    def uses(choice: Alternative) -> set[str]:
        return {symbol.text for symbol in choice.symbols if not symbol.literal} - filled

    rules = {name: grammar.rules[name] for name in grammar.reachable()}
    usable = set(completable({name: list(map(uses, choices)) for name, choices in rules.items()}))
    written = Counter(map(written_name, rules))
    names = {name: written_name(name) for name in rules if written[written_name(name)] == 1}
    found = {}
    for (name, shown), choices in zip(renamed(rules, names).items(), rules.values(), strict=True):
        weights: dict[str, float] = defaultdict(float)
        for text, choice in zip(map(str, shown), choices, strict=True):
            weights[text] += choice.weight * (uses(choice) <= usable)
        total = sum(weights.values()) or 1.0
        found[name] = {text: weight / total for text, weight in weights.items()}
    return found


def unused_rules(grammar: Grammar) -> list[str]:
    """The rules that no formula can use, except those that only came along with an import."""
    used = set(grammar.reachable())
    return [name for name in grammar.rules if name not in used and "__" not in name]


def expected_size(grammar: BoundGrammar) -> float:
    """The mean number of primitive calls in a derivation; infinite if only the depth limit stops it."""
    tables, count = grammar.tables, len(grammar.tables.first_choice) - 1
    is_call = [
        operation == op.APPLY and grammar.functions[a].kind == "primitive"
        for operation, a, _ in grammar.instructions.tolist()
    ]
    calls, offspring = np.zeros(count), np.zeros((count, count))
    for rule in range(count):
        first, past = tables.first_choice[rule : rule + 2]
        for choice, chance in enumerate(np.diff(tables.limits[first:past], prepend=0) / op.CODONS, first):
            for symbol in tables.symbols[tables.first_symbol[choice] : tables.first_symbol[choice + 1]]:
                if symbol < 0:
                    offspring[rule, ~symbol] += chance
                else:
                    calls[rule] += chance * is_call[symbol]
    # Only rules that lie between the first rule and a call count: a view of a view of ... adds no calls.
    reach = (offspring > 0) | np.eye(count, dtype=bool)
    for _ in range(count.bit_length()):
        reach = reach @ reach
    live = reach[0] & (reach @ (calls > 0))
    offspring = offspring[np.ix_(live, live)]
    if not live.any():
        return 0.0
    if np.abs(np.linalg.eigvals(offspring)).max() > 1 - 1e-6:
        return math.inf
    return float(np.linalg.solve(np.eye(len(offspring)) - offspring, calls[live])[0])
