"""A generation of candidates: read from sentences, computed through a cache, and turned into trees."""

from gefx.compute.candidates.workspace import Workspace

__all__ = ["Workspace"]
