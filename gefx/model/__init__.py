"""A fitted model and its file. Using one needs neither scikit-learn nor the search."""

from gefx.model.features import Features
from gefx.model.metrics import auroc, quality
from gefx.model.model import Model
from gefx.model.reference import Reference
from gefx.model.storage import load_model, save_model
from gefx.model.threshold import Calibration

__all__ = ["Calibration", "Features", "Model", "Reference", "auroc", "load_model", "quality", "save_model"]
