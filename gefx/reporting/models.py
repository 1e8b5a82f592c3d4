"""Whatever a user holds a fitted model as."""

import os
from typing import Any

from gefx.errors import ModelError
from gefx.model import Model, load_model


def as_model(given: Any) -> Model:
    """From a Model, a fitted estimator, or the path of a model file."""
    if isinstance(given, str | os.PathLike):
        return load_model(given)
    if isinstance(model := getattr(given, "model_", given), Model):
        return model
    raise ModelError(
        f"Expected a gefx estimator, a Model or a model file; got {type(given).__name__}. Was it fitted?"
    )
