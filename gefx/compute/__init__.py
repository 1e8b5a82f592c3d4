"""Formulas and series go in, numbers come out: `Formula` and `Program` for given formulas, `Workspace` in a search."""

from gefx.compute.formula import Formula
from gefx.compute.program import Program

__all__ = ["Formula", "Program"]
