"""Loops across cases, rewritten to take all cases in one step.

Compiled primitives loop over single numbers, which plain Python does slowly. Where such a loop only does
arithmetic on its own case, its index can be a slice: the same lines then give the same bits for every case.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np


def lanes(cases: int) -> Iterable[Any]:
    """Indexes that cover the cases: one slice for all, unless so few are quicker one by one."""
    return range(cases) if cases < 6 else [slice(cases)]


def choose(condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, for one case or for many."""
    return np.where(condition, yes, no) if isinstance(condition, np.ndarray) else yes if condition else no


def _indexes(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _names(node: ast.AST) -> list[str]:
    return [inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)]


def _statements(loop: ast.For) -> Iterator[ast.stmt]:
    for statement in loop.body:
        yield statement
        if isinstance(statement, ast.For):
            yield from _statements(statement)


def _elementwise(node: ast.AST, varying: set[str]) -> bool:
    """Whether an expression means the same for an array of cases as for each case alone."""
    if varying.isdisjoint(_names(node)):
        return True
    match node:
        case ast.Name():
            return True
        case ast.Subscript(value=ast.Name()):
            *others, last = _indexes(node)
            fixed = varying.isdisjoint(name for index in [node.value, *others] for name in _names(index))
            return fixed and isinstance(last, ast.Name) and not any(isinstance(i, ast.Slice) for i in others)
        case ast.Call(func=function, args=parts, keywords=[]):
            name = ast.unparse(function)
            if name != "abs" and not (
                name[:3] == "np." and isinstance(getattr(np, name[3:], None), np.ufunc)
            ):
                return False
        case ast.BinOp(left=left, right=right) | ast.Compare(left=left, comparators=[right]):
            parts = [left, right]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            parts = [operand]
        case ast.IfExp(test=test, body=yes, orelse=no):
            parts = [test, yes, no]
        case _:
            return False
    return all(_elementwise(part, varying) for part in parts)


def _independent(loop: ast.For) -> bool:
    """Whether each turn of a loop reads and writes its own case alone."""
    match loop:
        case ast.For(target=ast.Name(id=case), iter=ast.Call(func=ast.Name(id="range"), args=[_]), orelse=[]):
            nodes = [node for statement in loop.body for node in ast.walk(statement)]
        case _:
            return False
    subscripts = [node for node in nodes if isinstance(node, ast.Subscript)]
    own = [node for node in subscripts if ast.unparse(_indexes(node)[-1]) == case]
    written = {ast.unparse(node.value) for node in subscripts if isinstance(node.ctx, ast.Store)}
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    varying = {case} | stored - {ast.unparse(node.target) for node in nodes if isinstance(node, ast.For)}
    used = [node.id for node in nodes if isinstance(node, ast.Name)]
    if not own or any(
        used.count(name) != sum(_names(node).count(name) for node in own) for name in {case} | written
    ):
        return False
    if any(node not in own and not varying.isdisjoint(_names(node)) for node in subscripts):
        return False
    unset = varying - {case}
    for statement in _statements(loop):
        match statement:
            case ast.For(iter=values, orelse=[]) if varying.isdisjoint(_names(values)):
                continue
            case ast.AugAssign(target=target, value=value):
                read, targets = [target, value], [target]
            case ast.Assign(targets=targets, value=value):
                read = [value]
                # With a slice, `a = b[c]` and `a = b` would share memory that a later step may change.
                if isinstance(value, ast.Name | ast.Subscript | ast.Tuple) or len(targets) > 1:
                    aliased = any(not isinstance(target, ast.Subscript) for target in targets)
                    if aliased and not varying.isdisjoint(_names(value)):
                        return False
            case _:
                return False
        if any(not _elementwise(part, varying) or unset.intersection(_names(part)) for part in read):
            return False
        unset -= {name for target in targets for name in _names(target)}
    return True


class _Choosing(ast.NodeTransformer):
    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        return ast.Call(ast.Name("choose", ast.Load()), [node.test, node.body, node.orelse], [])


def widen_loops(node: ast.AST) -> None:
    """Rewrite, in place, each loop across cases that allows it."""
    if isinstance(node, ast.For) and _independent(node):
        assert isinstance(node.iter, ast.Call)
        node.iter.func = ast.Name("lanes", ast.Load())
        _Choosing().visit(node)
    else:
        for child in ast.iter_child_nodes(node):
            widen_loops(child)
