"""The nodes of a formula. Equal nodes are the same function."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

MAX_DEPTH = 100  # code that recurses over a tree stays well within Python's stack


@dataclass(frozen=True)
class Number:
    value: int | float


@dataclass(frozen=True)
class Values:
    """A pattern: a short list of numbers."""

    values: tuple[float, ...]


@dataclass(frozen=True)
class Name:
    """A channel."""

    name: str


@dataclass(frozen=True)
class Slice:
    """A window in points, 0-based and half-open. None is the start or the end."""

    series: Node
    start: int | None
    stop: int | None


@dataclass(frozen=True)
class Part:
    """A window in fractions of each case's length."""

    series: Node
    start: float
    stop: float


@dataclass(frozen=True)
class Call:
    """A primitive or a view, with its series and then its parameters."""

    name: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Binary:
    """`+`, `-`, `*` or `aq`."""

    operator: str
    left: Node
    right: Node


Node = Number | Values | Name | Slice | Part | Call | Binary


def children(node: Node) -> tuple[Node, ...]:
    """The nodes directly inside this one."""
    match node:
        case Slice() | Part():
            return (node.series,)
        case Call():
            return node.arguments
        case Binary():
            return node.left, node.right
    return ()


def walk(node: Node) -> Iterator[Node]:
    """Every node of a tree, in reading order."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(children(node))


def depth(node: Node) -> int:
    """How many nodes lie on the longest way down a tree."""
    level, count = [node], 0
    while level:
        level, count = [child for parent in level for child in children(parent)], count + 1
    return count


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """This node with `change` applied to each node directly inside it."""
    match node:
        case Slice() | Part():
            return replace(node, series=change(node.series))
        case Call():
            return Call(node.name, tuple(map(change, node.arguments)))
        case Binary():
            return Binary(node.operator, change(node.left), change(node.right))
    return node
