"""A grammar as its author wrote it, with groups, options and repeats multiplied out."""

from dataclasses import dataclass

from gefx.errors import GrammarError

START = "start"
MAX_ALTERNATIVES = 20_000
MAX_SYMBOLS = 2_000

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


def is_shared(rule: str) -> bool:
    """A shared rule is derived once for a formula, and every use of it repeats that."""
    return rule.rpartition("__")[2].startswith("shared_")


def concatenate(parts: list[list[Alternative]], weight: float, place: Place) -> list[Alternative]:
    """Every way to take one alternative of each part in turn. Their weights add up to `weight`."""
    results = [Alternative((), weight, place)]
    for part in parts:
        if len(results) * len(part) > MAX_ALTERNATIVES:
            raise place.error(
                f"this multiplies out to over {MAX_ALTERNATIVES:,} choices. Move some into a rule."
            )
        total = sum(choice.weight for choice in part)
        results = [
            Alternative(so_far.symbols + choice.symbols, so_far.weight * choice.weight / total, place)
            for so_far in results
            for choice in part
        ]
        if sum(len(result.symbols) for result in results) > 20 * MAX_ALTERNATIVES or any(
            len(result.symbols) > MAX_SYMBOLS for result in results
        ):
            raise place.error("this is too long once it is multiplied out. Move some of it into a rule.")
    return results
