"""A grammar as its author wrote it, with groups, options and repeats multiplied out."""

import itertools
import math
from dataclasses import dataclass, replace

from gefx.errors import GrammarError

START = "start"
HOLE = "_hole_"  # marks where a rule or terminal stands in a piece of formula
MAX_ALTERNATIVES = 20_000
MAX_SIZE = 2_000  # of one alternative
MAX_WORK = 20 * MAX_ALTERNATIVES  # the size of all that is written while a whole grammar is multiplied out

# Terminals that are filled in when the search runs.
CHANNEL, INDEX, WINDOW, SAME_WINDOW, WEIGHT = "CHANNEL", "INDEX", "WINDOW", "SAME_WINDOW", "WEIGHT"
PRIMITIVE, PRIMITIVE2, VIEW = WILDCARDS = "PRIMITIVE", "PRIMITIVE2", "VIEW"
RUN_TIME = (CHANNEL, INDEX, WINDOW, SAME_WINDOW, WEIGHT, *WILDCARDS)


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    column: int
    source: str  # the whole line

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"

    def error(self, cause: str) -> GrammarError:
        """An error that shows this line, with a caret."""
        first = max(0, self.column - 100)
        shown = self.source[first : first + 160].replace("\t", " ")
        return GrammarError(f"{self}: {cause}\n    {shown}\n    {' ' * (self.column - 1 - first)}^")


@dataclass(frozen=True)
class Symbol:
    """A piece of formula text, or the name of a rule or terminal."""

    text: str
    literal: bool
    place: Place


@dataclass(frozen=True)
class Alternative:
    symbols: tuple[Symbol, ...]
    weight: float
    place: Place

    def __str__(self) -> str:
        return " ".join(f'"{symbol.text}"' if symbol.literal else symbol.text for symbol in self.symbols)


@dataclass(frozen=True)
class Grammar:
    """`name` is a built-in grammar's name, or a file's."""

    name: str
    rules: dict[str, list[Alternative]]

    def reachable(self) -> list[str]:
        """The rules that a derivation from `start` can use."""
        found = dict.fromkeys([START])
        waiting = [START]
        while waiting:
            for alternative in self.rules[waiting.pop()]:
                for symbol in alternative.symbols:
                    if not symbol.literal and symbol.text in self.rules and symbol.text not in found:
                        found[symbol.text] = None
                        waiting.append(symbol.text)
        return list(found)


def written_name(rule: str) -> str:
    """A rule's name in its own file. One that came along with an import has that file's name before it."""
    return rule.rpartition("__")[2]


def renamed(rules: dict[str, list[Alternative]], names: dict[str, str]) -> dict[str, list[Alternative]]:
    """The same rules, with these names in place of theirs wherever they stand."""

    def rename(symbol: Symbol) -> Symbol:
        return symbol if symbol.literal else replace(symbol, text=names.get(symbol.text, symbol.text))

    return {
        names.get(name, name): [replace(way, symbols=tuple(map(rename, way.symbols))) for way in ways]
        for name, ways in rules.items()
    }


def is_shared(rule: str) -> bool:
    """A shared rule is derived once for a formula, and every use of it repeats that."""
    return written_name(rule).startswith("shared_")


def _size(choice: Alternative) -> int:
    """About how many tokens of formula it holds."""
    return sum(1 + symbol.literal * len(symbol.text) // 4 for symbol in choice.symbols)


class Multiplier:
    """Multiplies alternatives out, and gives up quickly on a grammar that would take too long."""

    def __init__(self) -> None:
        self._work = 0

    def concatenate(self, parts: list[list[Alternative]], weight: float, place: Place) -> list[Alternative]:
        """Every way to take one alternative of each part in turn. Their weights add up to `weight`."""
        count = math.prod(map(len, parts))
        if count > MAX_ALTERNATIVES:
            raise place.error(
                f"this multiplies out to over {MAX_ALTERNATIVES:,} choices. Move some into a rule."
            )
        longest = sum(max((_size(choice) for choice in part), default=0) for part in parts)
        self._work += max(count, 1) * (longest + 3) + sum(map(len, parts))
        if longest > MAX_SIZE or self._work > MAX_WORK:
            raise place.error("the grammar is too long once multiplied out. Move some of this into a rule.")
        totals = [sum(choice.weight for choice in part) or 1.0 for part in parts]
        return [
            Alternative(
                tuple(symbol for choice in way for symbol in choice.symbols),
                weight * math.prod(choice.weight / total for choice, total in zip(way, totals, strict=True)),
                place,
            )
            for way in itertools.product(*parts)
        ]
