"""The checks on labels that come from a file."""

import unicodedata
from collections.abc import Callable

import numpy as np

from gefx.data.labels import label_key, typed
from gefx.errors import DataError

_MISSING = ("", "?", "NA", "NaN", "nan", "<NA>", "#N/A")
_MANY_CLASSES = 20


def checked_labels(
    found: np.ndarray, codes: np.ndarray, place: Callable[[int], str], strict: bool
) -> np.ndarray | None:
    """The labels `found[codes]`, with one spelling for each. `place(row)` says where one stands.

    None if all are missing. Labels to train on (`strict`) must be complete and must be classes; in a
    model's input they may not be needed, so there a missing one only makes the result None.
    """
    used = np.flatnonzero(np.bincount(codes, minlength=len(found)))
    found, codes = found[used], np.searchsorted(used, codes)
    if (missing := np.isin(found, _MISSING)).any():
        if missing.all() or not strict:
            return None
        raise DataError(
            f"{place(int(missing[codes].argmax()))}: the label is missing. "
            "Fill it in, remove the case, or do without labels: --label none."
        )
    spellings: dict[str, str] = {}
    labels = [spellings.setdefault(label_key(text), text) for text in found.tolist()]
    if strict:
        if _is_a_quantity(list(spellings), len(codes)):
            raise regression_error(f'{place(0)} ("{found[codes[0]]}", among {len(spellings)} values)')
        _check_near_twins(labels, codes, place)
    return typed(np.array(labels))[codes]


def regression_error(where: str) -> DataError:
    return DataError(
        f"{where} holds a regression target, and gefx learns classes. "
        "Turn it into classes, or do without labels: --label none."
    )


def _is_a_quantity(keys: list[str], cases: int) -> bool:
    try:
        whole = all([float(key.replace(",", ".")).is_integer() for key in keys])  # noqa: C419  every key is tried
    except ValueError:
        return False
    if whole:
        return len(keys) > max(_MANY_CLASSES, cases / 2)
    return len(keys) > min(_MANY_CLASSES, max(cases / 2, 3))


def _check_near_twins(labels: list[str], codes: np.ndarray, place: Callable[[int], str]) -> None:
    """A "Healthy" among "healthy" would otherwise be trained on as a fault."""
    seen: dict[str, str] = {}
    for code in np.argsort(-np.bincount(codes), kind="stable"):
        label = labels[code]
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if key not in ("", label[:1].lower()) and seen.setdefault(key, label) != label:
            raise DataError(
                f'{place(int((codes == code).argmax()))}: "{label}" is nearly the label "{seen[key]}". '
                "Spell them alike, or clearly apart."
            )
