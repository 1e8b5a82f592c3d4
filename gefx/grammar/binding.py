"""Fitting a grammar to the data and the plugins at hand.

Each rule that yields a whole piece of formula keeps its place in the tables. A rule that yields only a
function's name, an operator, a window or further arguments is written into the rules that use it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

from gefx.errors import FormulaError, GrammarError
from gefx.grammar import rules as terminals
from gefx.grammar.rules import (
    MAX_ALTERNATIVES,
    START,
    Alternative,
    Grammar,
    Multiplier,
    Symbol,
    is_shared,
    written_name,
)
from gefx.grammar.tables import BoundGrammar, TableBuilder
from gefx.grammar.templates import Template, hole, refuse_endless_rules
from gefx.registry import Function
from gefx.syntax import Node
from gefx.syntax.parser import FormulaSyntaxError, parse_outline

MAX_RULES = 200
_WINDOWS = (terminals.WINDOW, terminals.SAME_WINDOW)
_INCOMPLETE = re.compile(r"^\s*($|[,+*\[]|aq\s*$)|[-+*]\s*$")


@dataclass(frozen=True)
class Vocabulary:
    """What the run-time terminals stand for."""

    channels: tuple[str, ...]
    functions: tuple[Function, ...]
    rate: float | None = None
    ragged: bool = False

    def names(self, wildcard: str) -> list[str]:
        kind = "view" if wildcard == terminals.VIEW else "primitive"
        series = 2 if wildcard == terminals.PRIMITIVE2 else 1
        usable = self.functions if series <= len(self.channels) else ()
        return [function.name for function in usable if (function.kind, function.channels) == (kind, series)]


def _is_incomplete(choice: Alternative) -> bool:
    """Whether this can only be part of a piece of formula, whatever the rules in it give."""
    text = " ".join(
        symbol.text if symbol.literal else "[]" if symbol.text in _WINDOWS else "_"
        for symbol in choice.symbols
    )
    depths = accumulate((letter in "([") - (letter in ")]") for letter in text)
    listed = any(letter in ",:" and not depth for letter, depth in zip(text, depths, strict=True))
    return listed or bool(_INCOMPLETE.search(text))


def _fragments(rules: dict[str, list[Alternative]]) -> set[str]:
    """The rules that give a name, an operator, a window, a list or several arguments."""
    called = {
        symbol.text
        for choices in rules.values()
        for choice in choices
        for symbol, following in pairwise(choice.symbols)
        if not symbol.literal and following.literal and following.text.lstrip()[:1] == "("
    } & rules.keys()
    alone = {
        name: {way.symbols[0].text for way in ways if len(way.symbols) == 1 and not way.symbols[0].literal}
        for name, ways in rules.items()
    }
    while more := {inner for name in called for inner in alone[name] & rules.keys()} - called:
        called |= more
    found = called | {name for name, choices in rules.items() if any(map(_is_incomplete, choices))}
    found |= set(terminals.WILDCARDS)
    while more := {name for name in rules if alone[name] & found} - found:
        found |= more
    return (found & rules.keys()) - {START}


class _Expander:
    def __init__(self, grammar: Grammar, vocabulary: Vocabulary) -> None:
        self.rules = {name: grammar.rules[name] for name in grammar.reachable()}
        self.vocabulary = vocabulary
        if len(self.rules) > MAX_RULES:
            raise GrammarError(
                f"{grammar.name}: a grammar may use {MAX_RULES} rules; this has {len(self.rules)}."
            )
        self.fragments = _fragments(self.rules)
        self._expanded: dict[str, list[Alternative]] = {}
        self._open: set[str] = set()
        self._multiplier, self._count = Multiplier(), 0

    def expand(self, name: str) -> list[Alternative]:
        """The rule's alternatives with every fragment written in."""
        if name in self._open:
            raise self.rules[name][0].place.error(
                f'"{written_name(name)}" is only part of a formula, such as a name, an operator or a window, '
                "so it cannot contain itself."
            )
        if name not in self._expanded:
            self._open.add(name)
            ways = self._expanded[name] = []
            for choice in self.rules[name]:
                parts = list(map(self._symbol, choice.symbols))
                ways += (more := self._multiplier.concatenate(parts, choice.weight, choice.place))
                self._count += len(more)
                if self._count > MAX_ALTERNATIVES:
                    raise choice.place.error(
                        f"the grammar multiplies out to over {MAX_ALTERNATIVES:,} choices."
                    )
            self._open.remove(name)
        return self._expanded[name]

    def _symbol(self, symbol: Symbol) -> list[Alternative]:
        name, place = symbol.text, symbol.place
        if not symbol.literal and name in terminals.WILDCARDS:
            return [
                Alternative((Symbol(text, True, place),), 1, place) for text in self.vocabulary.names(name)
            ]
        if not symbol.literal and name in self.fragments:
            if is_shared(name):
                raise place.error(
                    f'"{written_name(name)}" is shared, so it must be a number or a whole series, such as '
                    "CHANNEL WINDOW."
                )
            return self.expand(name)
        return [Alternative((symbol,), 1, place)]


_outline = lru_cache(maxsize=1024)(parse_outline)  # every fit binds much the same alternatives


def _template(choice: Alternative) -> Template:
    def filled(symbol: Symbol) -> str:
        return f"[{hole(symbol.text)}:]" if symbol.text in _WINDOWS else hole(symbol.text)

    pieces = [symbol.text if symbol.literal else filled(symbol) for symbol in choice.symbols]
    try:
        return Template(_outline(" ".join(pieces)), choice)
    except FormulaError as error:
        place, cause = choice.place, str(error).partition("\n")[0].removeprefix("Not a formula: ")
        if isinstance(error, FormulaSyntaxError):
            ends = accumulate(len(piece) + 1 for piece in pieces)
            for symbol, end in zip(choice.symbols, ends, strict=True):
                place = symbol.place
                if error.position < end:
                    cause = cause if symbol.literal or "soon" in cause else f"did not expect {symbol.text}."
                    break
        sentence = " ".join(
            symbol.text if symbol.literal else written_name(symbol.text) for symbol in choice.symbols
        )
        raise place.error(f"this gives `{sentence[:200]}`, which is no formula: {cause}") from None


def bind(grammar: Grammar, vocabulary: Vocabulary, seeds: Sequence[Node] = ()) -> BoundGrammar:
    """Check every alternative, and build the tables. `seeds` are formulas that the search may start from."""
    expander = _Expander(grammar, vocabulary)
    refuse_endless_rules(grammar)
    whole = [name for name in expander.rules if name not in expander.fragments]
    choices = {name: expander.expand(name) for name in whole}
    templates = {name: list(map(_template, ways)) for name, ways in choices.items()}
    return TableBuilder(grammar, templates, vocabulary).build(seeds)
