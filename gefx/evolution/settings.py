"""The hyperparameters of a search."""

from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from gefx.errors import SettingsError, suggest

_RANGES: dict[str, tuple[type, float, float]] = {
    "population": (Integral, 2, 20_000),
    "generations": (Integral, 0, 10_000),
    "crossover": (Real, 0, 1),
    "mutation": (Real, 0, 1),
    "tournament": (Integral, 1, 1_000),
    "elitism": (Integral, 0, 20_000),
    "genome_length": (Integral, 4, 2_000),
    "max_genome_length": (Integral, 4, 2_000),
    "max_depth": (Integral, 1, 40),
    "size_penalty": (Real, 0, 1_000),
    "aligned": (Real, 0, 1),
    "nudge": (Real, 0, 1),
    "fresh": (Real, 0, 1),
    "carry": (Integral, 0, 100_000),
    "terms": (Integral, 1, 20),
    "max_cases": (Integral, 10, 1_000_000),
}


@dataclass(frozen=True, repr=False)
class Search:
    """The hyperparameters of grammatical evolution. Those left unset follow the preset.

    population         individuals in a generation
    generations        generations bred after the first, random one
    crossover          the chance that a child has two parents
    mutation           the chance that each used codon changes
    tournament         individuals drawn to choose each parent
    elitism            the best individuals, which survive unchanged
    genome_length      codons in a random genome
    max_genome_length  where crossover cuts a genome short
    max_depth          the deepest valid derivation
    size_penalty       added to the loss for each primitive call after the first
    aligned            the share of crossovers whose cuts enclose derivations of one rule
    nudge              the share of mutations that move a codon a little, not anywhere
    fresh              the share of children that are random; 1 is random search
    carry              how many individuals of earlier features are scored again for the next
    terms              the most terms of a weighted sum that are evolved, one after another
    max_cases          a search over more cases than this works on a stratified sample
    """

    population: int | None = None
    generations: int | None = None
    crossover: float | None = None
    mutation: float | None = None
    tournament: int | None = None
    elitism: int | None = None
    genome_length: int | None = None
    max_genome_length: int | None = None
    max_depth: int | None = None
    size_penalty: float | None = None
    aligned: float | None = None
    nudge: float | None = None
    fresh: float | None = None
    carry: int | None = None
    terms: int | None = None
    max_cases: int | None = None

    def __post_init__(self) -> None:
        for name, value in self.to_dict().items():
            kind, low, high = _RANGES[name]
            if isinstance(value, bool) or not isinstance(value, kind) or not low <= value <= high:  # type: ignore[operator]
                wanted = "a whole number" if kind is Integral else "a number"
                raise SettingsError(
                    f"The search's {name} must be {wanted} from {low} to {high:,}; got {value!r}."
                )
            object.__setattr__(self, name, int(value) if kind is Integral else float(value))  # type: ignore[call-overload, arg-type]

    def __repr__(self) -> str:
        return f"Search({', '.join(f'{name}={value}' for name, value in self.to_dict().items())})"

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Search":
        """As the constructor, with a clear message for a mistyped name."""
        known = [field.name for field in fields(cls)]
        for name in values.keys() - set(known):
            raise SettingsError(f'A search has no setting "{name}".{suggest(str(name), known)}')
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """The hyperparameters that are set."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def over(self, defaults: "Search") -> "Search":
        """These hyperparameters, with the unset ones taken from `defaults`."""
        return Search(**defaults.to_dict() | self.to_dict())
