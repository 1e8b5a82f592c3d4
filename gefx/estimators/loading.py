"""From a model file back to an estimator."""

from typing import Any

from gefx.estimators.classifier import Classifier
from gefx.estimators.detector import Detector
from gefx.estimators.extractor import FeatureExtractor
from gefx.estimators.networks import holds_tensors, load_network
from gefx.estimators.windows import WindowFeatures
from gefx.evolution import Search
from gefx.files import PathLike
from gefx.model import load_model
from gefx.registry import MULTI_CLASS


def load(path: PathLike) -> Any:
    """The fitted estimator that a model file holds, with the parameters that made it. No code is run."""
    if holds_tensors(path):
        return load_network(path)
    model = load_model(path)
    if "transformer" in model.settings:
        return WindowFeatures.from_model(model)
    kind = (
        FeatureExtractor
        if model.classifier is None
        else Classifier
        if model.task == MULTI_CLASS
        else Detector
    )
    estimator, features = kind(), model.features
    stored = model.settings | {
        "search": Search.from_dict(model.settings["search"]),
        "random_state": model.settings["seed"],
        "false_alarm_rate": model.false_alarm_rate,
        "rate": features.rate,
        "channels": features.channels if features.named else None,
    }
    return estimator.set_params(
        **{name: stored[name] for name in estimator.get_params() if name in stored}
    )._adopt(model)
