"""Cases and how they get in: files, arrays, gaps, windows over recordings, labels and folds."""

from gefx.data.cases import Cases, as_cases
from gefx.data.dataset import Dataset
from gefx.data.folds import make_folds, stratified_sample
from gefx.data.labels import find_labels, label_key
from gefx.data.names import match_names, safe_names
from gefx.data.reading import read, read_chunks
from gefx.data.shapes import looks_transposed

__all__ = [
    "Cases",
    "Dataset",
    "as_cases",
    "find_labels",
    "label_key",
    "looks_transposed",
    "make_folds",
    "match_names",
    "read",
    "read_chunks",
    "safe_names",
    "stratified_sample",
]
