"""Grammatical evolution over the tables of any grammar. It knows nothing of time series."""

from gefx.evolution.settings import Search

__all__ = ["Search"]
