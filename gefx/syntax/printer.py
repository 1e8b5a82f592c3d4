"""Tree to text. What is printed parses back to the same tree, and reads as Python."""

from gefx.syntax.tree import Binary, Call, Name, Node, Number, Part, Slice, Values

_BINDING = {"+": 1, "-": 1, "*": 2}


def _number(value: float) -> str:
    return str(value).removesuffix(".0")


def _operand(node: Node, least: int) -> str:
    loose = isinstance(node, Binary) and _BINDING.get(node.operator, 3) < least
    return f"({to_text(node)})" if loose else to_text(node)


def to_text(node: Node) -> str:
    """The text of a formula, with no more brackets than it needs."""
    match node:
        case Number(value):
            return _number(value)
        case Values(values):
            return f"[{', '.join(map(_number, values))}]"
        case Name(name):
            return name
        case Slice(series, start, stop):
            return f"{_operand(series, 3)}[{'' if start is None else start}:{'' if stop is None else stop}]"
        case Part(series, low, high):
            return f"part({to_text(series)}, {_number(low)}, {_number(high)})"
        case Call(name, arguments):
            return f"{name}({', '.join(map(to_text, arguments))})"
        case Binary("aq", left, right):
            return f"aq({to_text(left)}, {to_text(right)})"
    binding = _BINDING[node.operator]
    return f"{_operand(node.left, binding)} {node.operator} {_operand(node.right, binding + 1)}"
