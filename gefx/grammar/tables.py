"""Checked templates become the tables that drive the engine."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gefx.errors import FormulaError, GefxError
from gefx.grammar import instructions as op
from gefx.grammar.emitting import CONSTANT, FEATURE, Emitter, Step
from gefx.grammar.rules import HOLE, START, Alternative, Grammar, Symbol, is_shared, written_name
from gefx.grammar.templates import Template, usable_templates
from gefx.registry import Function, Pattern
from gefx.syntax import Node, to_text
from gefx.syntax.parser import parse_outline

if TYPE_CHECKING:
    from gefx.grammar.binding import Vocabulary

SEED_SHARE = 0.1  # of the choices of each rule that gives a number


class Tables(NamedTuple):
    """Any weighted grammar. Rule 0 is the start. A symbol s is terminal s, or rule ~s where s < 0."""

    first_choice: np.ndarray  # (rules + 1,)
    limits: np.ndarray  # (choices,) a codon picks the first choice of its rule whose limit is above it
    first_symbol: np.ndarray  # (choices + 1,)
    symbols: np.ndarray
    draws: np.ndarray  # (terminals,) how many codons each takes for itself


def make_tables(rules: Sequence[Sequence[tuple[float, Sequence[int]]]], draws: Sequence[int]) -> Tables:
    """Tables for rules given as lists of (weight, symbols)."""
    totals = [np.cumsum([weight for weight, _ in rule]) for rule in rules]
    choices = [symbols for rule in rules for _, symbols in rule]
    columns = (
        np.cumsum([0, *map(len, rules)]),
        np.concatenate([np.round(total / total[-1] * op.CODONS) for total in totals]),
        np.cumsum([0, *map(len, choices)]),
        [symbol for symbols in choices for symbol in symbols],
        draws,
    )
    return Tables(*(np.array(column, dtype=np.int32) for column in columns))


@dataclass(frozen=True)
class BoundGrammar:
    """A grammar's tables, and what their terminals mean."""

    tables: Tables
    instructions: np.ndarray  # (terminals, 3)
    constants: np.ndarray
    patterns: list[tuple[float, ...]]  # those written out; a pattern parameter -1 - i is patterns[i]
    functions: list[Function]
    channels: tuple[str, ...]
    seed_codons: list[int] = field(default_factory=list)  # a genome that starts with one gives that seed


class TableBuilder:
    def __init__(
        self, grammar: Grammar, templates: dict[str, list[Template]], vocabulary: Vocabulary
    ) -> None:
        self.templates = usable_templates(grammar, templates)
        self.vocabulary = vocabulary
        self.emitter = Emitter(vocabulary)
        self.emitter.literals = {name: [way.outline for way in ways] for name, ways in self.templates.items()}

    def _emit(self, template: Template) -> tuple[str, list[Step]]:
        try:
            return self.emitter.emit(template.outline)
        except GefxError as error:
            raise _blame(template.source, str(error).replace(HOLE, "")) from None

    def _settle_kinds(self) -> None:
        """Give each rule the kind of its alternatives. A constant may stand among numbers or among bounds."""
        kinds = self.emitter.kinds
        for _ in range(2):  # the second pass sees the recursive alternatives
            for name, templates in self.templates.items():
                ready = [template for template in templates if template.rules <= kinds.keys()]
                found = [self._emit(template)[0] for template in ready]
                kinds[name] = next((kind for kind in found if kind != CONSTANT), CONSTANT)

    def _rule(self, name: str) -> list[tuple[float, list[Step]]]:
        kind, choices = self.emitter.kinds[name], []
        for template in self.templates[name]:
            found, steps = self._emit(template)
            if name == START and found != FEATURE:
                raise template.source.place.error(
                    f"a formula calls a primitive to give a number; this is {found}."
                )
            if found != kind and (found != CONSTANT or not self.emitter.takes_constant(kind)):
                raise template.source.place.error(
                    f'this is {found}, but other choices of "{written_name(name)}" are {kind}.'
                )
            if kind == FEATURE and is_shared(name):
                raise template.source.place.error("a shared rule gives a series, a bound or a parameter.")
            choices.append(
                (template.source.weight, self.emitter.term(found, steps) if kind == FEATURE else steps)
            )
        return choices

    def _shared_in_order(self) -> list[str]:
        """The shared rules, each after those that it uses."""
        needs = {}
        for name in filter(is_shared, self.templates):
            seen: set[str] = set()
            waiting = [name]
            while waiting:
                fresh = {rule for template in self.templates[waiting.pop()] for rule in template.rules} - seen
                seen |= fresh
                waiting += fresh
            needs[name] = sorted(filter(is_shared, seen))
        if len(needs) > op.MAX_SHARED:
            raise self.templates[START][0].source.place.error(f"a grammar may share {op.MAX_SHARED} rules.")
        try:
            return list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            raise self.templates[error.args[1][0]][0].source.place.error(
                "a shared rule uses itself."
            ) from None

    def _seed(self, seed: Node) -> list[list[Step]]:
        """The steps of a formula as it is, and with its windows drawn."""
        emitter, outline = self.emitter, parse_outline(to_text(seed))
        try:
            return [emitter.term(*emitter.emit(tree)) for tree in (outline, emitter.loosened(outline))]
        except FormulaError as error:
            raise FormulaError(f"The search cannot start from {to_text(seed)}: {error}") from None

    def build(self, seeds: Sequence[Node]) -> BoundGrammar:
        emitter, shared = self.emitter, self._shared_in_order()
        emitter.shared = shared
        self._settle_kinds()
        rules = {name: self._rule(name) for name in self.templates}
        prelude = [step for place, name in enumerate(shared) for step in (name, (op.STORE, place, 0))]
        top: list[tuple[float, list[Step]]] = [(1.0, [*prelude, START])]
        totals = {name: sum(weight for weight, _ in rule) for name, rule in rules.items()}
        for seed in seeds:
            exact, loose = self._seed(seed)
            top.append((1e-4, exact))
            for name in (name for name in rules if emitter.kinds[name] == FEATURE):
                share = totals[name] * SEED_SHARE / len(seeds) / 2
                rules[name] += [(share, exact), (share, loose)]
        numbers = {name: ~(place + 1) for place, name in enumerate(rules)}
        terminals: dict[tuple[int, int, int], int] = {}

        def symbol(step: Step) -> int:
            return numbers[step] if isinstance(step, str) else terminals.setdefault(step, len(terminals))

        coded = [
            [(weight, list(map(symbol, steps))) for weight, steps in rule] for rule in (top, *rules.values())
        ]
        tables = make_tables(coded, _draws(list(terminals), emitter.functions))
        return BoundGrammar(
            tables,
            np.array(list(terminals), dtype=np.int64),
            np.array(list(emitter.constants), dtype=np.float64),
            list(emitter.patterns),
            emitter.functions,
            self.vocabulary.channels,
            tables.limits[: len(seeds)].tolist(),
        )


def _blame(source: Alternative, cause: str) -> GefxError:
    """Point at the quoted name where it was written, which may be in another rule."""
    name = cause.split('"')[1] if cause.count('"') > 1 else ""
    culprit = next((symbol for symbol in source.symbols if name and _names(symbol, name)), source)
    return culprit.place.error(cause)


def _names(symbol: Symbol, name: str) -> bool:
    return symbol.literal and name in re.findall(r"\w+", symbol.text)


def _draws(terminals: list[tuple[int, int, int]], functions: list[Function]) -> list[int]:
    """Functions of one kind all draw alike, so that swapping one for another shifts no later codon."""
    most = {"primitive": 0, "view": 0}
    for operation, a, given in terminals:
        if operation == op.APPLY:
            drawn = list(functions[a].parameters.values())[given:]
            wanted = len(drawn) + any(isinstance(kind, Pattern) for kind in drawn)  # a case, and a position
            most[functions[a].kind] = max(most[functions[a].kind], wanted)
    fixed = {op.PUSH_INDEX: 1, op.DRAW_WINDOW: 2, op.BLEND: 1}
    return [
        most[functions[a].kind] if operation == op.APPLY else fixed.get(operation, int(a < 0))
        for operation, a, _ in terminals
    ]
