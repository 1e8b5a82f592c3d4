"""Evolve a few short, readable time-series features, and deploy them as a detector or classifier."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_here = Path(__file__).parent
if not (_here / "plugins").is_dir():  # a source checkout keeps plugins/ and grammars/ beside gefx/
    __path__.append(str(_here.parent))

# Each name is imported on first use, so that `import gefx` costs nothing.
_HOMES = {
    "GefxError": "errors",
    "Dataset": "data",
    "read": "data",
    "primitive": "registry",
    "view": "registry",
    "fitness": "registry",
    "classifier": "registry",
    "Hertz": "registry",
    "Pattern": "registry",
    "FitnessContext": "registry",
    "Search": "evolution",
    "Formula": "compute",
    "Model": "model",
    "Classifier": "estimators",
    "Detector": "estimators",
    "FeatureExtractor": "estimators",
    "load": "estimators",
    "WindowFeatures": "estimators.windows",
    "FCN": "estimators.networks",
    "ResNet": "estimators.networks",
    "Tuner": "studies.tuner",
    "compare": "studies.comparison",
    "explain": "reporting.explanation",
    "report": "reporting.page",
    "export": "reporting.exporting",
}
__all__ = sorted(_HOMES)

if TYPE_CHECKING:
    from gefx.compute import Formula as Formula
    from gefx.data import Dataset as Dataset
    from gefx.data import read as read
    from gefx.errors import GefxError as GefxError
    from gefx.estimators import Classifier as Classifier
    from gefx.estimators import Detector as Detector
    from gefx.estimators import FeatureExtractor as FeatureExtractor
    from gefx.estimators import load as load
    from gefx.evolution import Search as Search
    from gefx.model import Model as Model
    from gefx.registry import FitnessContext as FitnessContext
    from gefx.registry import Hertz as Hertz
    from gefx.registry import Pattern as Pattern
    from gefx.registry import classifier as classifier
    from gefx.registry import fitness as fitness
    from gefx.registry import primitive as primitive
    from gefx.registry import view as view


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gefx' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"gefx.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
