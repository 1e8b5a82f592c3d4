"""Distance under dynamic time warping (DTW) to a prototype, computed by tslearn.

A prototype is 16 rounded points that span the window in one training case, so a formula spells it out.
"""

import numpy as np

import gefx

PACK = "elastic"

POINTS = 16


@gefx.primitive(
    batch=True,
    parameters={"prototype": gefx.Pattern(POINTS)},
    phrase="warped distance of {0} from a prototype",
)
def dtw_distance(x: np.ndarray, prototype: np.ndarray) -> np.ndarray:
    """How far the window lies from a prototype, however its events are stretched or shifted."""
    from tslearn.metrics import cdist_dtw

    if not (np.isfinite(x).all() and np.isfinite(prototype).all()):  # tslearn would take NaN for padding
        return np.full(x.shape[1], np.nan)
    # Without `be`, tslearn finds its backend by printing the arrays, which takes longer than the warping.
    return cdist_dtw(np.ascontiguousarray(x.T)[:, :, None], prototype[None, :, None], be="numpy")[:, 0]


@gefx.primitive(
    batch=True,
    parameters={"prototype": gefx.Pattern(POINTS, form="shape")},
    phrase="warped distance of the shape of {0} from a prototype",
)
def dtw_shape(x: np.ndarray, prototype: np.ndarray) -> np.ndarray:
    """As dtw_distance, with the window standardised first, so that its level and size do not count."""
    away = np.ascontiguousarray((x - x[0]).T)
    spread = away.std(axis=1)
    return dtw_distance((away.T - away.mean(axis=1)) / np.where(spread > 0, spread, 1.0), prototype)
