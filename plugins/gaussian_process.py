"""A Gaussian process on the normal cases: the default classifier where there are no faults."""

import numpy as np

import gefx
from gefx.plugins import lines
from gefx.plugins.kernel import MAX_CASES, likeness
from gefx.plugins.neighbours import State, balanced_sample, batches, softened, squared_distances

CENTRES = 100
WIDTH = 6  # the kernel's squared width, for each feature
NOISE = 0.05
NOISE_A_CASE = 1 / 3000  # so that a stray fault among thousands of normal cases does not make its like normal


@gefx.classifier(name="gp")
class GaussianProcess:
    """How unsure a Gaussian process on the normal cases is here: -log(1 - its variance)."""

    search_distances = staticmethod(lines.neighbours_distance)  # a quick stand-in on a single feature

    @staticmethod
    def fit_normal(features: np.ndarray, is_normal: np.ndarray, rng: np.random.Generator) -> State:
        """The process is projected on a sample of centres. With k the kernel to them, it is 1 - |axes k|²."""
        normal, width = features[is_normal], np.sqrt(WIDTH * features.shape[1])
        points = softened(normal[balanced_sample(np.zeros(len(normal)), MAX_CASES, rng)]) / width
        centres = rng.permutation(points)[:CENTRES]
        whitening = np.linalg.inv(
            np.linalg.cholesky(likeness(centres, centres) + 1e-6 * np.eye(len(centres)))
        )
        projected = likeness(points, centres) @ whitening.T
        sizes, directions = np.linalg.eigh(projected.T @ projected)
        sizes, noise = np.maximum(sizes, 0), max(NOISE, NOISE_A_CASE * len(points))
        axes = (directions * np.sqrt(sizes / (sizes + noise))).T @ whitening
        return {"centres": centres, "axes": axes, "width": np.array(width)}

    @staticmethod
    def distance(state: State, features: np.ndarray) -> np.ndarray:
        centres, parts = state["centres"], []
        for part in batches(softened(features) / state["width"], centres):
            squares = squared_distances(part, centres)
            nearest = squares.min(axis=1)  # taken out of the kernel, which would be 0 far from every centre
            known = np.einsum("ij,kj->ik", np.exp(nearest[:, None] - squares), state["axes"])
            parts.append(2 * nearest - np.log((known * known).sum(axis=1)))
        return np.concatenate(parts)
