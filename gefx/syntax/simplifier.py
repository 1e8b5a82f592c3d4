"""Shorter text for the same function, up to rounding."""

from gefx.syntax.tree import MAX_DEPTH, Binary, Call, Name, Node, Number, Slice, depth, map_children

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


def _simplified(node: Node) -> Node:
    match node := map_children(node, _simplified):
        case Slice(Name() | Call() | Slice() as series, None | 0, None):
            return series
        case Slice(Slice(series, outer, end), start, stop):
            first = (outer or 0) + (start or 0)
            past = end if stop is None else (outer or 0) + stop
            if end is None or first < (past or 0) <= end:  # a window that reaches too far stays an error
                return Slice(series, first, past)
        case Binary():
            factors: dict[Node, float] = {}
            for term, factor in _terms(node, 1.0):
                factors[term] = factors.get(term, 0) + factor
            if not all(abs(factor) < 1e300 for factor in factors.values()):
                return node
            terms = [(term, factor) for term, factor in factors.items() if factor] or [(_ONE, 0)]
            gathered = _scaled(*terms[0])
            for term, factor in terms[1:]:
                gathered = Binary("+" if factor > 0 else "-", gathered, _scaled(term, abs(factor)))
            return gathered if depth(gathered) <= MAX_DEPTH else node
    return node


def simplify(node: Node) -> Node:
    """Fold constants, gather like terms, and merge a slice of a slice."""
    simpler = _simplified(node)
    return simpler if depth(simpler) <= MAX_DEPTH else node
