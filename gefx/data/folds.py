"""The one maker of folds and samples: stratified, with groups kept whole."""

import heapq
from typing import Any

import numpy as np

from gefx.data.labels import encode
from gefx.errors import DataError, SettingsError

Fold = tuple[np.ndarray, np.ndarray]
_DRAWS = 10


def make_folds(
    labels: Any, n_folds: int, rng: np.random.Generator, groups: Any = None, spans: np.ndarray | None = None
) -> list[Fold]:
    """(train rows, test rows) for at most `n_folds` folds. Every case is tested once.

    Every training part holds every class, and there are no more folds than the smallest class has cases,
    or groups. With `spans`, a class that lies in one recording is folded by stretches of time, and
    training leaves out the windows that overlap a tested one.
    """
    if n_folds < 2:
        raise SettingsError(f"The number of folds must be at least 2; got {n_folds}.")
    classes, codes = encode(labels)
    if groups is not None and len(groups) != len(codes):
        raise DataError(f"There are {len(groups)} groups for {len(codes)} cases: give one per case.")
    sizes = np.bincount(codes, minlength=1)
    if sizes.min() < 2:
        whose = f'Class "{classes[sizes.argmin()]}" has' if len(classes) > 1 else "The data has"
        raise DataError(f"{whose} only {sizes.min()} case (n_samples={sizes.min()}); validation needs two.")
    if groups is None and spans is None:
        count = min(n_folds, int(sizes.min()))
        order = rng.permutation(len(codes))
        places = np.empty(len(codes), dtype=np.int64)
        places[order[np.argsort(codes[order], kind="stable")]] = np.arange(len(codes)) % count
        return [(np.flatnonzero(places != fold), np.flatnonzero(places == fold)) for fold in range(count)]
    members = np.zeros(len(codes), dtype=np.int64) if groups is None else encode(groups)[1]
    return _grouped_folds(classes, codes, members, spans, n_folds, rng)


def stratified_sample(labels: Any, size: int, rng: np.random.Generator) -> np.ndarray:
    """The sorted rows of `size` cases, shared evenly among the classes; a small class is kept whole."""
    codes = encode(labels)[1]
    if size >= len(codes):
        return np.arange(len(codes))
    chosen = []
    classes = sorted(_rows_of_each(codes), key=len)
    for done, rows in enumerate(classes):
        share = min(len(rows), max(size // (len(classes) - done), 1))
        chosen.append(rng.choice(rows, share, replace=False))
        size -= share
    return np.sort(np.concatenate(chosen))


def _grouped_folds(
    classes: np.ndarray,
    codes: np.ndarray,
    members: np.ndarray,
    spans: np.ndarray | None,
    n_folds: int,
    rng: np.random.Generator,
) -> list[Fold]:
    by_class = _rows_of_each(codes)
    homes = np.array([len(np.unique(members[rows])) for rows in by_class])
    scarcest = f'class "{classes[homes.argmin()]}"' if len(classes) > 1 else "the data"
    if homes.min() < 2 and spans is None:
        raise DataError(
            f"All of {scarcest} is in one group, and a fold never splits a group. "
            "Add cases from another group, or leave the groups out (--group none)."
        )
    by_time = np.isin(members, members[homes[codes] < 2])
    units = [len(rows) if by_time[rows].any() else home for rows, home in zip(by_class, homes, strict=True)]
    by_class = [by_class[code] for code in np.argsort(homes, kind="stable")]
    for count in range(min(n_folds, *units), 1, -1):
        for draw in range(_DRAWS):
            places = np.full(len(codes), -1)
            if spans is not None and by_time.any():
                places[by_time] = _stretches((members * len(classes) + codes)[by_time], spans[by_time], count)
            _deal_groups(places, by_class, members, count, rng, largest_first=draw == 0)
            folds = [_fold(places == fold, by_time, members, spans) for fold in range(count)]
            if all(len(test) and len(np.unique(codes[train])) == len(classes) for train, test in folds):
                return folds
    raise DataError(
        f"There is too little of {scarcest} for two folds that share no group and no points. "
        "Add recordings, or use a shorter window."
    )


def _deal_groups(
    places: np.ndarray,
    by_class: list[np.ndarray],
    members: np.ndarray,
    count: int,
    rng: np.random.Generator,
    largest_first: bool,
) -> None:
    """Class by class, give each group not yet placed to the fold that has least of that class."""
    home = np.full(members.max() + 1, -1)
    totals = np.zeros(count, dtype=np.int64)
    for rows in by_class:
        now = np.maximum(places[rows], home[members[rows]])
        loads = np.bincount(now[now >= 0], minlength=count)
        waiting, sizes = np.unique(members[rows[now < 0]], return_counts=True)
        order = rng.permutation(len(waiting))
        if largest_first:
            order = order[np.argsort(-sizes[order], kind="stable")]
        heap = sorted(zip(loads.tolist(), totals.tolist(), range(count), strict=True))
        for group, size in zip(waiting[order].tolist(), sizes[order].tolist(), strict=True):
            load, total, fold = heap[0]
            home[group] = fold
            heapq.heapreplace(heap, (load + size, total, fold))
        places[rows] = np.maximum(places[rows], home[members[rows]])
        totals += np.bincount(places[rows], minlength=count)


def _stretches(runs: np.ndarray, spans: np.ndarray, count: int) -> np.ndarray:
    """For each window, which of `count` consecutive stretches of its run it lies in."""
    places = np.empty(len(runs), dtype=np.int64)
    for rows in _rows_of_each(encode(runs)[1]):
        places[rows[np.argsort(spans[rows, 0], kind="stable")]] = np.arange(len(rows)) * count // len(rows)
    return places


def _fold(tested: np.ndarray, by_time: np.ndarray, members: np.ndarray, spans: np.ndarray | None) -> Fold:
    trained = ~tested
    if spans is not None and by_time.any():
        first, past = (spans + members[:, None] * (spans.max() + 1)).T  # recordings laid end to end
        begun = np.searchsorted(np.sort(first[tested]), past)
        ended = np.searchsorted(np.sort(past[tested]), first, side="right")
        trained &= begun == ended
    return np.flatnonzero(trained), np.flatnonzero(tested)


def _rows_of_each(codes: np.ndarray) -> list[np.ndarray]:
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
