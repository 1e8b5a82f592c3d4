"""Formulas and series to numbers: `Formula` and `Program` for given ones, `candidates` within a search."""

from gefx.compute.formula import Formula
from gefx.compute.program import Program

__all__ = ["Formula", "Program"]
