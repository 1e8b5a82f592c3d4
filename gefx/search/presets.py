"""The only place where gefx's core knows a plugin by name."""

from dataclasses import dataclass, replace

from gefx.evolution import Search
from gefx.registry import MULTI_CLASS, NORMAL_ONLY, ONE_CLASS


@dataclass(frozen=True)
class Method:
    """How a preset goes about one task."""

    n_features: int
    fitness: str
    classifier: str
    search: Search
    grammar: str | None = None  # in place of the preset's


@dataclass(frozen=True)
class Preset:
    """`functions` is what PRIMITIVE, PRIMITIVE2 and VIEW stand for. An `open` preset adds the user's own."""

    grammar: str
    functions: tuple[str, ...]
    methods: dict[str, Method]
    open: bool = True
    simplifies: bool = True
    slides: bool = False


PAPER_PRIMITIVES = (
    "mean", "std", "median", "skew", "kurtosis", "max", "min", "above0", "below0", "abs_energy",
    "ar1", "autocorr", "complexity", "fft_peak", "trend", "mean_change", "tras",
)  # fmt: skip

_PAPER_SEARCH = Search(
    population=500,
    generations=40,
    crossover=0.8,
    mutation=0.01,
    tournament=5,
    elitism=1,
    genome_length=200,
    max_genome_length=500,
    max_depth=20,
    size_penalty=0,
    aligned=0,
    nudge=0,
    fresh=0,
    carry=0,
    terms=20,
    max_cases=2000,
)
_SEARCH = Search(
    population=200,
    generations=4,
    crossover=0.3,
    mutation=0.05,
    tournament=3,
    elitism=20,
    genome_length=64,
    max_genome_length=96,
    max_depth=20,
    size_penalty=0.01,
    aligned=1,
    nudge=0.6,
    fresh=0.1,
    carry=3000,
    terms=20,
    max_cases=1000,
)
_MANY = replace(_SEARCH, population=50, elitism=10, generations=2, terms=1)  # for each of twenty features
_NORMAL = replace(_SEARCH, population=20, elitism=10, generations=1, size_penalty=0)
_WINDOWS = replace(_SEARCH, population=200, generations=8, carry=1000, size_penalty=0.005)
_FUNCTIONS = (
    "mean", "std", "max", "min", "skew", "kurtosis", "trend", "autocorr", "change", "argmax", "argmin",
    "crossings", "peaks", "rising", "correlation", "diff",
)  # fmt: skip

PRESETS = {
    "default": Preset(
        "default",
        _FUNCTIONS,
        {
            ONE_CLASS: Method(3, "teacher", "kernel", _SEARCH),
            NORMAL_ONLY: Method(20, "coverage", "gp", _NORMAL, "normal"),
            MULTI_CLASS: Method(20, "teacher", "kernel", _MANY),
        },
    ),
    "paper": Preset(
        "paper",
        PAPER_PRIMITIVES,
        {
            ONE_CLASS: Method(3, "paper", "1nn", _PAPER_SEARCH),
            NORMAL_ONLY: Method(3, "coverage", "1nn", _PAPER_SEARCH),
            MULTI_CLASS: Method(20, "paper", "1nn", _PAPER_SEARCH),
        },
        open=False,
        simplifies=False,
    ),
    "windows": Preset(
        "windows",
        _FUNCTIONS,
        {
            ONE_CLASS: Method(3, "residual", "knn", _WINDOWS),
            NORMAL_ONLY: Method(20, "residual", "knn", _WINDOWS),
            MULTI_CLASS: Method(20, "residual", "trees", _WINDOWS),
        },
        slides=True,
    ),
}
