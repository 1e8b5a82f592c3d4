"""The arrays that a search's compiled code shares."""

from typing import NamedTuple

import numpy as np

from gefx.grammar import BoundGrammar
from gefx.grammar.instructions import MAX_SHARED
from gefx.registry import Choice, Function, Hertz, Pattern
from gefx.registry.parameters import MAX_PARAMETERS

# A node is a channel, or one call of a view or primitive. These are the columns of `nodes`.
FUNCTION = 0  # -1 for a channel
KEY = 1  # a hash of all that it computes
SHORTEST, TYPICAL = 2, 3  # a series' points in the shortest case, and in the median one
HOME = 4  # where its values are cached, or -1
CUT = 5  # a hash of how a series' length follows from its case's
INPUTS = 6  # (node, start, stop) for each of up to three series
NODE_COLUMNS = INPUTS + 9

# The columns of `functions`. From CHOICES on: (first, count) in `choices` for each parameter.
IS_VIEW, SERIES, PARAMETERS, MIN_LENGTH, TIMES, PLUS, OVER, PATTERN, POINTS, STEP, FORM, CHOICES = range(12)

PERCENT = 100  # where lengths differ, a window's bounds are percentages
GRAIN = 10  # and drawn ones are multiples of this, which keeps them readable and the cache small
POSITIONS = 1 << 28  # a drawn pattern is coded as case * POSITIONS + position
MAX_PROGRAM = 1024
MAX_STACK = 128


class Formulas(NamedTuple):
    """What sentences mean, and the programs that were read from them."""

    instructions: np.ndarray
    constants: np.ndarray
    functions: np.ndarray
    choices: np.ndarray
    channels: int
    donors: int  # how many cases a pattern may come from
    ragged: bool
    nodes: np.ndarray
    parameters: np.ndarray  # (nodes, MAX_PARAMETERS)
    slots: np.ndarray  # open addressing from a key to its node + 1
    node_count: np.ndarray  # (1,)
    stack: np.ndarray  # (entries, 4): node, start, stop, key. The shared pieces come first
    numbers: np.ndarray  # (entries,) for constants and bounds on the stack
    programs: np.ndarray  # (rows, MAX_PROGRAM) postfix: a node, or an operation negated
    operands: np.ndarray  # (rows, MAX_PROGRAM) for constants and weights
    counts: np.ndarray  # (rows, 2): steps, and primitive calls


def _describe(function: Function, choices: list[float], rate: float | None, length: int) -> list[int]:
    is_view, names = function.kind == "view", list(function.parameters)
    row = [is_view, function.channels, len(names), function.min_length]
    row += [*(function.length_rule if is_view else (0, 0, 1)), -1, 0, -1, 0] + [0, 0] * MAX_PARAMETERS
    for place, kind in enumerate(function.parameters.values()):
        if isinstance(kind, Pattern):
            step = names.index(kind.step) if kind.step else -1
            row[PATTERN : FORM + 1] = place, kind.points, step, Pattern.FORMS.index(kind.form)
        elif isinstance(kind, Choice | Hertz):
            values = kind.values if isinstance(kind, Choice) else kind.choices(rate or 1.0, length)
            row[CHOICES + 2 * place : CHOICES + 2 * place + 2] = len(choices), len(values)
            choices += values
    return row


def new_formulas(
    grammar: BoundGrammar, lengths: np.ndarray, ragged: bool, donors: int, rate: float | None, rows: int
) -> Formulas:
    """Room for a generation of `rows` formulas over cases of these lengths."""
    typical, channels = int(np.median(lengths)), len(grammar.channels)
    choices: list[float] = []
    functions = [_describe(function, choices, rate, typical) for function in grammar.functions]
    capacity = 1 << max(17, (rows * 64 + channels * 4).bit_length())
    nodes = np.empty((capacity, NODE_COLUMNS), dtype=np.int64)
    nodes[:channels] = -1
    nodes[:channels, KEY] = np.random.default_rng(0).integers(1 << 62, size=channels)
    nodes[:channels, SHORTEST], nodes[:channels, TYPICAL] = lengths.min(), typical
    return Formulas(
        grammar.instructions,
        grammar.constants,
        np.array(functions, dtype=np.int64),
        np.array(choices, dtype=np.float64),
        channels,
        donors,
        ragged,
        nodes,
        np.empty((capacity, MAX_PARAMETERS)),
        np.zeros(2 * capacity, dtype=np.int32),
        np.array([channels]),
        np.zeros((MAX_SHARED + MAX_STACK, 4), dtype=np.int64),
        np.zeros(MAX_SHARED + MAX_STACK),
        np.empty((rows, MAX_PROGRAM), dtype=np.int32),
        np.empty((rows, MAX_PROGRAM)),
        np.zeros((rows, 2), dtype=np.int64),
    )
