"""One template becomes postfix instructions, once it is known to give a formula however it is filled."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gefx.errors import FormulaError, suggest
from gefx.grammar import instructions as op
from gefx.grammar import rules as terminals
from gefx.grammar.templates import hole, hole_in
from gefx.registry import Function, Pattern, lookup
from gefx.registry.checking import check_parameter
from gefx.syntax import Binary, Call, Name, Node, Number, Values
from gefx.syntax.parser import OPEN, SLICE
from gefx.syntax.tree import map_children

if TYPE_CHECKING:
    from gefx.grammar.binding import Vocabulary

SERIES, FEATURE, CONSTANT, BOUND = "a series", "a number", "a constant", "a bound"
Step = str | tuple[int, int, int]  # a rule, or an instruction


class Emitter:
    """Gathers the functions, constants and patterns that the instructions refer to."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.kinds: dict[str, str] = {}
        self.literals: dict[str, list[Node]] = {}
        self.shared: list[str] = []
        self.functions: list[Function] = []
        self.constants: dict[float, int] = {math.nan: 0}  # NaN is a bound that was left out
        self.patterns: dict[tuple[float, ...], int] = {}
        self._checked: set[tuple[str, str]] = set()

    @staticmethod
    def takes_constant(kind: str) -> bool:
        return kind in (FEATURE, BOUND)

    @staticmethod
    def term(kind: str, steps: list[Step]) -> list[Step]:
        """The steps of something that arithmetic is done on."""
        if kind not in (FEATURE, CONSTANT):
            raise FormulaError(
                f"arithmetic needs numbers, but is given {kind}. Pass a series to a primitive."
            )
        return [*steps, (op.USE_CONSTANT, 0, 0)] if kind == CONSTANT else steps

    def loosened(self, node: Node, window: str = terminals.WINDOW) -> Node:
        """An outline with drawn windows in place of its own. The series of one call share theirs."""
        if not isinstance(node, Call):
            return map_children(node, self.loosened)
        if node.name in (SLICE, "part"):
            return Call(SLICE, (self.loosened(node.arguments[0], window), Name(hole(window)), OPEN))
        first, *others = node.arguments
        rest = (self.loosened(other, terminals.SAME_WINDOW) for other in others)
        return Call(node.name, (self.loosened(first, window), *rest))

    def emit(self, node: Node) -> tuple[str, list[Step]]:
        """What the node gives, and the steps that build it."""
        match node:
            case Number(value):
                return CONSTANT, [self._constant(value)]
            case Name(name):
                return self._name(hole_in(node), name)
            case Binary("+", left, Binary("*", weight, right)) if hole_in(weight) == terminals.WEIGHT:
                return FEATURE, [
                    *self.term(*self.emit(left)),
                    *self.term(*self.emit(right)),
                    (op.BLEND, 0, 0),
                ]
            case Binary(operator, left, right):
                steps = [*self.term(*self.emit(left)), *self.term(*self.emit(right))]
                return FEATURE, [*steps, (op.OPERATORS[operator], 0, 0)]
            case Call("[:]" | "part", (series, start, stop)):
                return SERIES, self._wanted(series, SERIES, "a window") + self._window(node.name, start, stop)
            case Call(name, arguments):
                return self._call(name, arguments)
        raise FormulaError("a list of numbers can only be the pattern of a primitive.")

    def _wanted(self, node: Node, wanted: str, user: str) -> list[Step]:
        kind, steps = self.emit(node)
        if kind != wanted and (kind, wanted) != (CONSTANT, BOUND):
            raise FormulaError(f"{user} needs {wanted}, but is given {kind}.")
        return steps

    def _constant(self, value: float) -> Step:
        return op.PUSH_CONSTANT, self.constants.setdefault(value, len(self.constants)), 0

    def _name(self, rule: str | None, name: str) -> tuple[str, list[Step]]:
        channels = self.vocabulary.channels
        if rule == terminals.CHANNEL:
            return SERIES, [(op.PUSH_CHANNEL, -1 if len(channels) > 1 else 0, 0)]
        if rule == terminals.INDEX:
            return BOUND, [(op.PUSH_INDEX, 0, 0)]
        if rule in self.kinds:
            return self.kinds[rule], [
                (op.RECALL, self.shared.index(rule), 0) if rule in self.shared else rule
            ]
        if rule:
            raise FormulaError('WEIGHT goes between two terms, as in: term "+" WEIGHT "*" term.')
        if name not in channels and (name != "x" or len(channels) > 1):
            hint = suggest(name, channels) or f" The channels are {', '.join(channels[:12])}; CHANNEL is any."
            raise FormulaError(f'No channel "{name}".{hint}')
        return SERIES, [(op.PUSH_CHANNEL, channels.index(name) if name in channels else 0, 0)]

    def _unchecked(self, node: Node, use: str) -> list[Node]:
        """The constants that a node can stand for. Those of a rule are given only once for each use."""
        rule = hole_in(node)
        if rule is None:
            return [] if node == OPEN else [node]
        if (rule, use) in self._checked:
            return []
        self._checked.add((rule, use))
        found, seen, waiting = [], {rule}, [rule]
        while waiting:
            for outline in self.literals.get(waiting.pop(), []):
                if (inner := hole_in(outline)) is None:
                    found.append(outline)
                elif inner not in seen:
                    seen.add(inner)
                    waiting.append(inner)
        return found

    def _window(self, form: str, start: Node, stop: Node) -> list[Step]:
        if hole_in(start) in (terminals.WINDOW, terminals.SAME_WINDOW):
            return [(op.DRAW_WINDOW if hole_in(start) == terminals.WINDOW else op.REPEAT_WINDOW, 0, 0)]
        steps: list[Step] = []
        for bound in (start, stop):
            steps += [(op.PUSH_CONSTANT, 0, 0)] if bound == OPEN else self._wanted(bound, BOUND, "a window")
            for value in (
                number.value for number in self._unchecked(bound, form) if isinstance(number, Number)
            ):
                if form == "part" and not 0 <= value <= 1:
                    raise FormulaError(f"the bounds of part are fractions from 0 to 1, not {value}.")
                if form == SLICE and (value < 0 or value % 1):
                    raise FormulaError(f"the bounds of a slice are whole numbers from 0, not {value}.")
                if form == SLICE and self.vocabulary.ragged:
                    raise FormulaError(
                        "the cases differ in length, so write a fixed window as part(x, 0.2, 0.5)."
                    )
        return [*steps, (op.TAKE_SLICE if form == SLICE else op.TAKE_PART, 0, 0)]

    def _call(self, name: str, arguments: tuple[Node, ...]) -> tuple[str, list[Step]]:
        if name == "part":
            raise FormulaError("part takes a series and two fractions.")
        if rule := hole_in(Name(name)):
            raise FormulaError(f"{rule} is no function's name, so it cannot stand before a bracket.")
        function: Function = lookup("primitive", name)
        if function.needs_rate and not self.vocabulary.rate:
            raise FormulaError(f'"{name}" needs the sampling rate. Give it with --rate, or rate= in Python.')
        series, given = arguments[: function.channels], arguments[function.channels :]
        if len(series) < function.channels or len(given) > len(function.parameters):
            raise FormulaError(
                f'"{name}" takes {function.channels} series and up to '
                f"{len(function.parameters)} parameter(s)."
            )
        steps = [step for node in series for step in self._wanted(node, SERIES, name)]
        for (key, kind), node in zip(function.parameters.items(), given, strict=False):
            if isinstance(kind, Pattern):
                check_parameter(name, key, kind, node)
            if isinstance(kind, Pattern) and isinstance(node, Values):
                steps.append(self._constant(-1 - self.patterns.setdefault(node.values, len(self.patterns))))
                continue
            steps += self._wanted(node, CONSTANT, f'the parameter "{key}" of {name}')
            for value in self._unchecked(node, f"{name} {key}"):
                check_parameter(name, key, kind, value)
        if function not in self.functions:
            self.functions.append(function)
        steps.append((op.APPLY, self.functions.index(function), len(given)))
        return SERIES if function.kind == "view" else FEATURE, steps
