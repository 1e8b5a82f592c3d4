"""What a plugin is, how it is registered, and how it is found."""

from gefx.registry.catalogue import broken_packages, everything, find, lookup, pack, users_own
from gefx.registry.contracts import (
    MULTI_CLASS,
    NORMAL_ONLY,
    ONE_CLASS,
    ClassifierPlugin,
    Plugin,
)
from gefx.registry.decorators import classifier, primitive, view
from gefx.registry.fitness_contract import FitnessContext, FitnessPlugin, fitness
from gefx.registry.functions import Function
from gefx.registry.parameters import Choice, Hertz, Pattern
from gefx.registry.user_files import load_file

__all__ = [
    "MULTI_CLASS", "NORMAL_ONLY", "ONE_CLASS", "Choice", "ClassifierPlugin", "FitnessContext",
    "FitnessPlugin", "Function", "Hertz", "Pattern", "Plugin", "broken_packages", "classifier", "everything",
    "find", "fitness", "load_file", "lookup", "pack", "primitive", "users_own", "view",
]  # fmt: skip
