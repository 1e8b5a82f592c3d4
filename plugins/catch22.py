"""The 22 features of catch22, computed by pycatch22. That library is under the GPL, version 3.

Each standardises its window first, so none depends on the level or the size of the values.
"""

from collections.abc import Callable

import numpy as np

import gefx

PACK = "catch22"

FEATURES = {  # by pycatch22's short names
    "mode_5": "mode of a 5-bin histogram",
    "mode_10": "mode of a 10-bin histogram",
    "outlier_timing_pos": "timing of the high outliers",
    "outlier_timing_neg": "timing of the low outliers",
    "acf_timescale": "lag at which the autocorrelation falls to 1/e",
    "acf_first_min": "lag of the autocorrelation's first minimum",
    "low_freq_power": "share of power in the lowest fifth of the frequencies",
    "median_freq": "median frequency",
    "forecast_error": "error of a forecast from the last three points",
    "whiten_timescale": "change in autocorrelation time after differencing",
    "high_fluctuation": "share of steps above 0.04 standard deviations",
    "stretch_high": "longest stretch above the mean",
    "stretch_decreasing": "longest falling stretch",
    "entropy_pairs": "entropy of successive pairs of three levels",
    "ami2": "mutual information at lag 2",
    "trev": "time-reversal asymmetry",
    "ami_timescale": "lag of the mutual information's first minimum",
    "transition_variance": "variance of the transitions between three levels",
    "periodicity": "period",
    "embedding_dist": "misfit of an exponential to the steps in a delay embedding",
    "rs_range": "share of timescales below the bend in the rescaled range",
    "dfa": "share of timescales below the bend in the detrended fluctuation",
}


def _definition(feature: str, words: str) -> Callable[[np.ndarray], np.ndarray]:
    def compute(x: np.ndarray) -> np.ndarray:
        import pycatch22

        # pycatch22 crashes the process on values below 1e-162. Scaling by a power of two loses no digit.
        scaled = np.ldexp(x, -np.frexp(np.abs(x).max(axis=0))[1])
        return np.array([pycatch22.compute_feature(case.tolist(), feature) for case in scaled.T])

    compute.__doc__ = f"The {words}."
    return compute


for _feature, _words in FEATURES.items():
    gefx.primitive(
        _definition(_feature, _words),
        name=f"c22_{_feature}",
        batch=True,
        min_length=10,
        phrase=f"{_words} of {{0}}",
    )
