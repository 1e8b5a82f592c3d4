"""Weighted sums, built a term at a time: far fewer candidates than evolving terms and weights together."""

from dataclasses import replace

import numpy as np

from gefx.grammar import Grammar
from gefx.grammar.rules import START, WEIGHT
from gefx.registry.contracts import Scorer
from gefx.syntax import Binary, Node, Number

_SIZES = 2.0 ** np.arange(-3, 2.1, 0.5)  # of a term's spread, against the sum's
_WEIGHTS = np.concatenate([-_SIZES, _SIZES])


def split_sum(grammar: Grammar) -> tuple[Grammar, int]:
    """The grammar of one term and the most terms, which is 1 unless start is `t ("+" WEIGHT "*" t)~0..n`."""
    choices = grammar.rules[START]
    sentences = {tuple(symbol.text.strip() for symbol in choice.symbols) for choice in choices}
    term = min(sentences, key=len)
    sums = {term + ("+", WEIGHT, "*", *term) * count for count in range(len(sentences))}
    if len(term) != 1 or term[0] == START or sentences != sums:
        return grammar, 1
    single = next(choice for choice in choices if len(choice.symbols) == 1)
    return replace(grammar, rules=grammar.rules | {START: [single]}), len(sentences)


def best_weight(total: np.ndarray, term: np.ndarray, scorer: Scorer) -> tuple[float, float]:
    """The loss of `total + weight * term` at the best weight of two digits, and that weight."""
    weights = np.array([float(f"{weight:.2g}") for weight in _WEIGHTS * (total.std() / term.std())])
    sums = total + weights[:, None] * term
    usable = np.isfinite(sums).all(axis=1) & (sums.std(axis=1) > 1e-6 * total.std())
    if not usable.any():
        return np.inf, 0.0
    losses = np.nan_to_num(scorer(sums[usable]), nan=np.inf, posinf=np.inf, neginf=np.inf)
    return float(losses.min()), float(weights[usable][losses.argmin()])


def added(total: Node, weight: float, term: Node) -> Node:
    return Binary("-" if weight < 0 else "+", total, Binary("*", Number(abs(weight)), term))
