"""Extremely randomised trees: grown by scikit-learn, kept as arrays, and applied with NumPy."""

import numpy as np

import gefx
from gefx.plugins.lines import nearest_label
from gefx.plugins.neighbours import balanced_sample

State = dict[str, np.ndarray]
TREES = 200
MAX_LEAVES = 400  # of one tree, which keeps a model file under 5 MB
MAX_CASES = 20_000


def votes(state: State, features: np.ndarray) -> np.ndarray:
    """Each class's share of the trees. A leaf is its own child, so every descent comes to rest."""
    rows, nodes = np.arange(len(features))[:, None], np.tile(state["roots"], (len(features), 1))
    for _ in range(MAX_LEAVES):
        goes_right = features[rows, state["feature"][nodes]] > state["cut"][nodes]
        nodes, before = state["children"][nodes, goes_right.astype(np.intp)], nodes
        if (nodes == before).all():
            break
    labels = state["label"][nodes]
    return np.stack([(labels == label).mean(axis=1) for label in range(state["classes"])], axis=1)


@gefx.classifier(name="trees")
class ExtraTrees:
    """Extra trees, with classes weighted equally."""

    search_labels = nearest_label  # what fully grown trees come to on a single feature

    @staticmethod
    def fit_classes(features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> State:
        from sklearn.ensemble import ExtraTreesClassifier

        rows = balanced_sample(labels, MAX_CASES, rng)
        sizes = np.unique(labels[rows], return_counts=True)[1]
        # Weights do nothing for a rare class in pure leaves, so then a leaf weighs at least one such case.
        forest = ExtraTreesClassifier(
            TREES,
            max_leaf_nodes=MAX_LEAVES if len(rows) > MAX_LEAVES else None,
            min_weight_fraction_leaf=0 if sizes.max() <= 2 * sizes.min() else 1 / (len(sizes) * sizes.min()),
            class_weight="balanced",
            random_state=int(rng.integers(1 << 31)),
        )
        trees = [tree.tree_ for tree in forest.fit(features[rows], labels[rows]).estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
        leaf = np.concatenate([tree.children_left < 0 for tree in trees])
        children = np.concatenate(
            [
                np.stack([tree.children_left, tree.children_right], 1) + root
                for tree, root in zip(trees, roots, strict=True)
            ]
        )
        children[leaf] = np.flatnonzero(leaf)[:, None]
        return {
            "roots": roots,
            "children": children.astype(np.int32),
            "feature": np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.int32),
            "cut": np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
            "label": np.concatenate([tree.value[:, 0].argmax(axis=1) for tree in trees]).astype(np.int16),
            "classes": np.array(labels.max() + 1),
        }

    @staticmethod
    def probabilities(state: State, features: np.ndarray) -> np.ndarray:
        parts = [votes(state, features[first : first + 500]) for first in range(0, len(features), 500)]
        return np.concatenate(parts)
