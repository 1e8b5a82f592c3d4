"""Extremely randomised trees: grown by scikit-learn, kept as arrays, and applied with NumPy."""

import numpy as np

import gefx

State = dict[str, np.ndarray]
TREES = 200
MAX_NODES = 200_000  # over all trees; with MAX_SHARES it keeps a model file under 5 MB
MAX_SHARES = 400_000
MAX_CASES = 20_000


@gefx.classifier(name="trees")
class ExtraTrees:
    """Extra trees, with classes weighted equally."""

    @staticmethod
    def fit_classes(features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> State:
        from sklearn.ensemble import ExtraTreesClassifier

        forest = ExtraTreesClassifier(TREES, class_weight="balanced", random_state=int(rng.integers(1 << 31)))
        trees = [tree.tree_ for tree in forest.fit(features, labels).estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
        leaf = np.concatenate([tree.children_left < 0 for tree in trees])
        children = np.concatenate(
            [
                np.stack([tree.children_left, tree.children_right], 1) + root
                for tree, root in zip(trees, roots)
            ]
        )
        children[leaf] = np.flatnonzero(leaf)[:, None]
        return {
            "roots": roots,
            "children": children.astype(np.int32),
            "feature": np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.int16),
            "cut": np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
            "label": np.concatenate([tree.value[:, 0].argmax(axis=1) for tree in trees]).astype(np.int16),
            "classes": np.array(labels.max() + 1),
        }

    @staticmethod
    def probabilities(state: State, features: np.ndarray) -> np.ndarray:
        nodes = np.tile(state["roots"], (len(features), 1))
        rows = np.arange(len(features))[:, None]
        while True:
            after = state["children"][
                nodes, (features[rows, state["feature"][nodes]] > state["cut"][nodes]).astype(int)
            ]
            if (after == nodes).all():
                break
            nodes = after
        return (state["label"][nodes][:, :, None] == np.arange(state["classes"])).mean(axis=1)
