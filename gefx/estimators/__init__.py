"""scikit-learn faces over the search and the model."""

from gefx.estimators.classifier import Classifier
from gefx.estimators.detector import Detector
from gefx.estimators.extractor import FeatureExtractor
from gefx.estimators.loading import load

__all__ = ["Classifier", "Detector", "FeatureExtractor", "load"]
