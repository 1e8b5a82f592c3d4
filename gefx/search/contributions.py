"""What each feature added, where no case was held out. This describes the training data only."""

from typing import Any

import numpy as np

from gefx.registry import MULTI_CLASS, NORMAL_ONLY


def training_contributions(task: str, values: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """For each count of features: the share of the labels' variance that they explain linearly.

    Without labels, for each feature: the share of its own variance that the earlier ones leave unexplained.
    """
    basis: list[np.ndarray] = []
    novel, explained = [], [0.0]
    classes = labels if task == MULTI_CLASS else labels != 0
    sizes = np.bincount(classes)
    for feature in values.T:
        rest = centred = feature - feature.mean()
        for direction in basis:
            rest = rest - direction * (direction * rest).sum()
        novel.append(float((rest * rest).sum() / ((centred * centred).sum() or 1.0)))
        basis.append(rest / np.sqrt((rest * rest).sum()) if novel[-1] > 1e-12 else rest * 0)
        between = (np.bincount(classes, basis[-1]) ** 2 / sizes).sum()
        explained.append(explained[-1] + float(between) / max(1, len(sizes) - 1))
    measure, shares = (
        ("new variance", novel) if task == NORMAL_ONLY else ("training separation", explained[1:])
    )
    return {"measure": measure, "held_out": False, "values": [round(share, 4) for share in shares]}
