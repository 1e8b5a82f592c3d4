"""Fitting a grammar to the data and the plugins at hand.

Each rule that yields a whole piece of formula keeps its place in the tables. A rule that yields only a
function's name, an operator, a window or further arguments is written into the rules that use it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gefx.errors import FormulaError, GrammarError
from gefx.grammar import rules as terminals
from gefx.grammar.rules import MAX_ALTERNATIVES, START, Alternative, Grammar, Symbol, concatenate, is_shared
from gefx.grammar.tables import BoundGrammar, TableBuilder
from gefx.grammar.templates import Template, hole
from gefx.registry import Function
from gefx.syntax import Node
from gefx.syntax.parser import parse_outline

MAX_RULES = 200
_FRAGMENT = re.compile(r"\s*($|[,+*]|-\s*$|\[(?![^:]*,)|aq\s*$)")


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


class _Expander:
    def __init__(self, grammar: Grammar, vocabulary: Vocabulary) -> None:
        self.rules = {name: grammar.rules[name] for name in grammar.reachable()}
        self.vocabulary = vocabulary
        if len(self.rules) > MAX_RULES:
            raise GrammarError(
                f"{grammar.name}: a grammar may use {MAX_RULES} rules; this has {len(self.rules)}."
            )
        self.fragments: dict[str, list[Alternative] | None] = {}
        while found := [
            name for name in self.rules if name not in self.fragments and self._is_fragment(name)
        ]:
            self.fragments |= dict.fromkeys(found)
        self._open: set[str] = set()

    def _is_fragment(self, name: str) -> bool:
        users = [choice.symbols for choices in self.rules.values() for choice in choices]
        called = any(
            not symbol.literal
            and symbol.text == name
            and following.literal
            and following.text.lstrip()[:1] == "("
            for symbols in users
            for symbol, following in zip(symbols, symbols[1:], strict=False)
        )
        return name != START and (called or any(map(self._starts_as_fragment, self.rules[name])))

    def _starts_as_fragment(self, choice: Alternative) -> bool:
        if not choice.symbols:
            return True
        first, alone = choice.symbols[0], len(choice.symbols) == 1
        if first.literal:
            return bool(_FRAGMENT.match(first.text)) and (alone or first.text.strip() not in ("-", "aq"))
        return first.text in (terminals.WINDOW, terminals.SAME_WINDOW) or (
            alone and (first.text in self.fragments or first.text in terminals.WILDCARDS)
        )

    def expand(self, name: str) -> list[Alternative]:
        """The rule's alternatives with every fragment written in."""
        if name in self._open:
            raise self.rules[name][0].place.error(
                f'"{name}" is only part of a call, so it cannot contain itself.'
            )
        self._open.add(name)
        ways: list[Alternative] = []
        for choice in self.rules[name]:
            ways += concatenate(
                [self._symbol(symbol) for symbol in choice.symbols], choice.weight, choice.place
            )
            if len(ways) > MAX_ALTERNATIVES:
                raise choice.place.error(f"this rule multiplies out to over {MAX_ALTERNATIVES:,} choices.")
        self._open.remove(name)
        return ways

    def _symbol(self, symbol: Symbol) -> list[Alternative]:
        name, place = symbol.text, symbol.place
        if not symbol.literal and name in terminals.WILDCARDS:
            return [
                Alternative((Symbol(text, True, place),), 1, place) for text in self.vocabulary.names(name)
            ]
        if not symbol.literal and name in self.fragments:
            if is_shared(name):
                raise place.error(
                    f'"{name}" is shared, so it must be a whole series, such as CHANNEL WINDOW.'
                )
            self.fragments[name] = ways = self.fragments[name] or self.expand(name)
            return ways
        return [Alternative((symbol,), 1, place)]


def _template(choice: Alternative) -> Template:
    def text(symbol: Symbol, holes: bool) -> str:
        if symbol.literal or not holes:
            return symbol.text
        if symbol.text in (terminals.WINDOW, terminals.SAME_WINDOW):
            return f"[{hole(symbol.text)}:]"
        return hole(symbol.text)

    try:
        outline = parse_outline(" ".join(text(symbol, True) for symbol in choice.symbols))
    except FormulaError as error:
        sentence = " ".join(text(symbol, False) for symbol in choice.symbols)
        cause = str(error).partition("\n")[0].removeprefix("Not a formula: ")
        raise choice.place.error(f"this gives `{sentence[:200]}`, which is no formula: {cause}") from None
    return Template(outline, choice)


def bind(grammar: Grammar, vocabulary: Vocabulary, seeds: Sequence[Node] = ()) -> BoundGrammar:
    """Check every alternative, and build the tables. `seeds` are formulas that the search may start from."""
    expander = _Expander(grammar, vocabulary)
    whole = [name for name in expander.rules if name not in expander.fragments]
    templates = {name: [_template(choice) for choice in expander.expand(name)] for name in whole}
    return TableBuilder(grammar, templates, vocabulary).build(seeds)
