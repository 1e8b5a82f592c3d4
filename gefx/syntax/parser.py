"""Text to tree, through lark. Nothing is evaluated."""

import math
import re
from functools import cache
from typing import Any

from lark import Lark, Transformer, UnexpectedInput, v_args

from gefx.errors import FormulaError
from gefx.syntax.tree import (
    MAX_DEPTH,
    Binary,
    Call,
    Name,
    Node,
    Number,
    Part,
    Slice,
    Values,
    depth,
    map_children,
)

MAX_CHARACTERS = 50_000
SLICE = "[:]"  # what an outline calls a slice; no plugin can have this name
OPEN = Name("")  # a bound that was left out

_GRAMMAR = r"""
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product TIMES signed -> binary
?signed: sliced | MINUS signed -> negative
?sliced: atom | sliced "[" [sum] ":" [sum] "]" -> slice
?atom: NUMBER -> number
     | NAME -> name
     | NAME "(" sum ("," sum)* ")" -> call
     | "[" sum ("," sum)* "]" -> values
     | "(" sum ")"
PLUS: "+"
MINUS: "-"
TIMES: "*"
NAME: /[^\W\d]\w*/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
%ignore /\s+/
"""


class FormulaSyntaxError(FormulaError):
    """`position` is the character at which the text stopped being a formula."""

    position = 0


@v_args(inline=True)
class _Builder(Transformer[Any, Node]):
    def number(self, token: str) -> Node:
        if not math.isfinite(float(token)):
            raise FormulaError(f"The number {token[:20]} is too large.")
        return Number(int(token) if token.isdigit() and len(token) < 16 else float(token))

    def name(self, token: str) -> Node:
        return Name(str(token))

    def negative(self, _: str, operand: Node) -> Node:
        return Number(-operand.value) if isinstance(operand, Number) else Binary("*", Number(-1), operand)

    def binary(self, left: Node, operator: str, right: Node) -> Node:
        return Binary(str(operator), left, right)

    def slice(self, series: Node, start: Node | None, stop: Node | None) -> Node:
        return Call(SLICE, (series, start or OPEN, stop or OPEN))

    def values(self, *items: Node) -> Node:
        if not all(isinstance(item, Number) for item in items):
            raise FormulaError("A list in a formula holds numbers only.")
        return Values(tuple(float(item.value) for item in items if isinstance(item, Number)))

    def call(self, name: str, *arguments: Node) -> Node:
        if name != "aq":
            return Call(str(name), arguments)
        if len(arguments) != 2:
            raise FormulaError(f"aq takes two arguments, not {len(arguments)}.")
        return Binary("aq", *arguments)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", transformer=_Builder(), maybe_placeholders=True)


def _syntax_error(text: str, error: UnexpectedInput) -> FormulaError:
    ended = getattr(getattr(error, "token", None), "type", "") == "$END"
    at = len(text) if ended else error.pos_in_stream or 0
    cause = "it ends too soon" if ended else f'did not expect "{text[at]}"'
    hint = " To divide, write aq(a, b), which is a / sqrt(1 + b * b)." if text[at : at + 1] == "/" else ""
    first = max(0, at - 60)
    shown = re.sub(r"\s", " ", text[first : at + 30])
    found = FormulaSyntaxError(f"Not a formula: {cause}.{hint}\n    {shown}\n    {' ' * (at - first)}^")
    found.position = at
    return found


def parse_outline(text: str) -> Node:
    """Parse text whose window bounds may be anything. Its windows are calls of `SLICE` and `part`."""
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(f"A formula may have {MAX_CHARACTERS:,} characters; this one has {len(text):,}.")
    try:
        tree: Any = _parser().parse(text)
    except UnexpectedInput as error:
        raise _syntax_error(text, error) from None
    if depth(tree) > MAX_DEPTH:
        raise FormulaError(
            f"A formula may be nested {MAX_DEPTH} deep, counting each term of a sum; this one is deeper."
        )
    return tree


def _point(bound: Node) -> int | None:
    if bound == OPEN:
        return None
    if isinstance(bound, Number) and isinstance(bound.value, int) and bound.value >= 0:
        return bound.value
    raise FormulaError(
        "The bounds of a slice are whole numbers from 0. For fractions, write part(x, 0.2, 0.5)."
    )


def finish(outline: Node) -> Node:
    """Turn an outline's windows into Slice and Part nodes, and check their bounds."""
    match node := map_children(outline, finish):
        case Call("[:]", (series, first, last)):
            start, stop = _point(first), _point(last)
            if stop is not None and stop <= (start or 0):
                raise FormulaError(f"The window [{start or 0}:{stop}] is empty.")
            return Slice(series, start, stop)
        case Call("part", (series, Number(low), Number(high))) if 0 <= low < high <= 1:
            return Part(series, float(low), float(high))
        case Call("part"):
            raise FormulaError("part takes a series and two rising fractions from 0 to 1: part(x, 0.2, 0.5).")
    return node


def parse(text: str) -> Node:
    """The tree of a formula. Whether its names exist is not checked here."""
    if not isinstance(text, str):
        raise FormulaError(f"A formula is text, not {type(text).__name__}.")
    return finish(parse_outline(text))
