"""The formula language: its tree, parser, printer and simplifier."""

from gefx.syntax.parser import parse
from gefx.syntax.printer import to_text
from gefx.syntax.simplifier import simplify
from gefx.syntax.tree import Binary, Call, Name, Node, Number, Part, Slice, Values, children, walk

__all__ = [
    "Binary", "Call", "Name", "Node", "Number", "Part", "Slice", "Values",
    "children", "parse", "simplify", "to_text", "walk",
]  # fmt: skip
