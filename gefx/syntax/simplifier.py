"""Shorter text for the same function, up to rounding."""

from gefx.syntax.tree import Binary, Node, Number, Slice, map_children

_ONE = Number(1)


def _terms(node: Node, factor: float) -> list[tuple[Node, float]]:
    """A sum as its terms and their factors. A constant is a multiple of one."""
    match node:
        case Number(value):
            return [(_ONE, factor * value)]
        case Binary("+" | "-" as sign, left, right):
            return _terms(left, factor) + _terms(right, factor if sign == "+" else -factor)
        case Binary("*", Number(value), other) | Binary("*", other, Number(value)):
            return _terms(other, factor * value)
    return [(node, factor)]


def _scaled(term: Node, factor: float) -> Node:
    factor = float(f"{factor:.15g}")  # 0.1 + 0.2 should read 0.3
    if term == _ONE:
        return Number(factor)
    return term if factor == 1 else Binary("*", Number(factor), term)


def simplify(node: Node) -> Node:
    """Fold constants, gather like terms, and merge a slice of a slice."""
    match node := map_children(node, simplify):
        case Slice(series, None | 0, None):
            return series
        case Slice(Slice(series, outer, end), start, stop):
            offset = outer or 0
            return Slice(series, offset + (start or 0), end if stop is None else offset + stop)
        case Binary():
            factors: dict[Node, float] = {}
            for term, factor in _terms(node, 1):
                factors[term] = factors.get(term, 0) + factor
            terms = [(term, factor) for term, factor in factors.items() if factor] or [(_ONE, 0)]
            node = _scaled(*terms[0])
            for term, factor in terms[1:]:
                node = Binary("+" if factor > 0 else "-", node, _scaled(term, abs(factor)))
    return node
