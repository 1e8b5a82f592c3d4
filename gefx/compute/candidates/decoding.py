"""From a program back to a tree. Only winners get this far."""

import numpy as np

from gefx.compute.candidates.state import FUNCTION, INPUTS, PERCENT, TYPICAL
from gefx.compute.candidates.workspace import Workspace
from gefx.grammar.instructions import BLEND, OPERATORS, USE_CONSTANT
from gefx.syntax import Binary, Call, Name, Node, Number, Part, Slice, Values

_SYMBOLS = {operation: symbol for symbol, operation in OPERATORS.items()}


def _window(workspace: Workspace, source: int, start: int, stop: int) -> Node:
    state, series = workspace.context, _node(workspace, source)
    if state.ragged:
        return series if stop - start == PERCENT else Part(series, start / PERCENT, stop / PERCENT)
    return series if stop - start == state.nodes[source, TYPICAL] else Slice(series, start, stop)


def _node(workspace: Workspace, node: int) -> Node:
    columns = workspace.context.nodes[node].tolist()
    if columns[FUNCTION] < 0:
        return Name(workspace.grammar.channels[node])
    function, call = workspace.grammar.functions[columns[FUNCTION]], np.array([node])
    series = [
        _window(workspace, *columns[at : at + 3]) for at in range(INPUTS, INPUTS + 3 * function.channels, 3)
    ]
    workspace.series.provide(call, lambda view: None)
    parameters = [
        Values(tuple(map(float, value))) if np.ndim(value) else Number(value)
        for value in workspace.parameters(node, workspace.patterns(call)[0])
    ]
    return Call(function.name, (*series, *parameters))


def decode(workspace: Workspace, row: int) -> Node:
    """The tree of a program that has been evaluated, and so has its weights."""
    state = workspace.context
    stack: list[Node] = []
    for code, operand in zip(
        state.programs[row, : state.counts[row, 0]].tolist(), state.operands[row], strict=False
    ):
        if code >= 0:
            stack.append(_node(workspace, code))
        elif code == -USE_CONSTANT:
            stack.append(Number(float(operand)))
        else:
            right, left = stack.pop(), stack.pop()
            if code == -BLEND:
                right = Binary("*", Number(abs(float(operand))), right)
            stack.append(Binary(_SYMBOLS.get(-code, "-" if operand < 0 else "+"), left, right))
    return stack[0]
