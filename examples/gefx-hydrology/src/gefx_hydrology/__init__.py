"""The gefx pack "hydrology". Importing a module registers its plugins."""

from gefx_hydrology import flow, learning

__all__ = ["flow", "learning"]
