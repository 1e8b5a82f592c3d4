"""Labels keep their spelling, and are compared by what they mean."""

import re
import unicodedata
from decimal import Context, Decimal, DecimalException
from typing import Any

import numpy as np

from gefx.data.names import listing
from gefx.errors import DataError, suggest

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_TRUTHS = {"true": "1", "false": "0"}


def tidy_text(value: object) -> str:
    """Text without what cannot be seen: outer spaces, and whether an accent is a character of its own."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()


def typed(texts: np.ndarray) -> np.ndarray:
    """Integers, if every text prints the same as one; otherwise the texts."""
    return texts.astype(np.int64) if all(map(is_plain_integer, texts.tolist())) else texts


def is_plain_integer(text: str) -> bool:
    return _INTEGER.fullmatch(text) is not None


def label_key(label: object) -> str:
    """Text that is equal for spellings of one label, such as 1, "1" and 1.0."""
    text = tidy_text(label)
    try:
        number = Decimal(_TRUTHS.get(text.lower(), text))
        if number.is_finite() and abs(number.adjusted()) < 40 and "_" not in text:
            return f"{number.normalize(Context(prec=len(text))):f}" if number else "0"
    except DecimalException:
        pass
    return text


def find_labels(wanted: Any, labels: Any) -> np.ndarray:
    """A mask of the cases that carry the wanted label, or any of a list of them."""
    found, codes = encode(labels)
    keys = np.array([label_key(label) for label in found])
    chosen = np.zeros(len(found), dtype=bool)
    for label in wanted if isinstance(wanted, list | tuple | set | np.ndarray) else [wanted]:
        matches = keys == label_key(label)
        if not matches.any():
            hint = suggest(str(label), map(str, found))
            raise DataError(f'No case has the label "{label}". The labels are {listing(found)}.{hint}')
        chosen |= matches
    return chosen[codes]


def encode(values: Any) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, sorted, and each value's place among them."""
    values = np.asarray(values)
    return np.unique(values.astype(str) if values.dtype == object else values, return_inverse=True)
