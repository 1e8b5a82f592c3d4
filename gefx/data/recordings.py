"""Series as a format holds them, before channels are chosen, windows cut or padding dropped."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gefx.data.dataset import Series


@dataclass
class Recordings:
    """`series` is (recordings, channels, time) or a list of (channels, time).

    `times` and `point_labels` hold an array per recording, with an entry per point. `layout` is what a
    model should remember, and `notes` what the user should be told, of how the file was read.
    """

    series: Series
    notes: list[str]
    labels: np.ndarray | None = None
    ids: np.ndarray | None = None
    groups: np.ndarray | None = None
    channels: tuple[str, ...] | None = None
    rate: float | None = None
    times: list[np.ndarray] | None = None
    point_labels: list[np.ndarray] | None = None
    layout: dict[str, Any] = field(default_factory=dict)
    test: "Recordings | None" = None
