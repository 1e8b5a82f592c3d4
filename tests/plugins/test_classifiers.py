import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from gefx.plugins import fitness, gaussian_process, kernel, lines, trees
from gefx.registry import MULTI_CLASS, ONE_CLASS, lookup

RNG = np.random.default_rng(0)
LABELS = np.arange(144) % 3
TRAIN, TEST = RNG.normal(size=(2, 144, 4)) + LABELS[:, None]


def scores(name, task, train=TRAIN, labels=LABELS, test=TEST):
    classifier = lookup("classifier", name)
    return classifier.score(task, classifier.fit(task, train, labels, np.random.default_rng(0)), test)


def test_distances_agree_with_scikit_learn():
    normal = TRAIN[LABELS == 0]
    nearest = NearestNeighbors(n_neighbors=1).fit(normal).kneighbors(TEST)[0]
    np.testing.assert_allclose(scores("1nn", ONE_CLASS), nearest[:, 0])
    few = NearestNeighbors(n_neighbors=3).fit(np.arcsinh(normal / 3)).kneighbors(np.arcsinh(TEST / 3))[0]
    np.testing.assert_allclose(scores("knn", ONE_CLASS), 3 * few.mean(1))
    np.testing.assert_allclose(scores("centre", ONE_CLASS), np.linalg.norm(TEST - normal.mean(0), axis=1))


@pytest.mark.parametrize("labels", [LABELS, np.minimum(LABELS, 1)])
def test_probabilities_agree_with_scikit_learn(labels):
    seed = int(np.random.default_rng(0).integers(1 << 31))
    peers = {
        "1nn": KNeighborsClassifier(1),
        "logistic": LogisticRegression(class_weight="balanced", max_iter=1000),
        "trees": ExtraTreesClassifier(trees.TREES, class_weight="balanced", random_state=seed),
    }
    for name, peer in peers.items():
        expected = peer.fit(TRAIN, labels).predict_proba(TEST)
        np.testing.assert_allclose(
            scores(name, MULTI_CLASS, labels=labels), expected, atol=1e-9, err_msg=name
        )


def test_with_every_case_a_centre_the_kernel_classifier_is_kernel_ridge():
    targets = np.eye(3)[LABELS]
    state = kernel.regress(TRAIN, targets, np.ones(144), RNG)
    train, test = kernel.placed(state, TRAIN), kernel.placed(state, TEST)
    expected = (
        KernelRidge(alpha=kernel.RIDGE, kernel="rbf", gamma=1).fit(train, targets - 1 / 3).predict(test)
        + 1 / 3
    )
    np.testing.assert_allclose(kernel.outputs(state, test), expected, atol=0.02)


@pytest.mark.parametrize("noise", [0, 0.5, 1, 10])
def test_the_teacher_s_ridge_is_the_best_when_each_case_is_left_out_in_turn(noise):
    rng = np.random.default_rng(1)
    points, weights = TRAIN[:30] / 3, rng.uniform(0.5, 2, 30)
    targets = np.sin(2 * points[:, :2]) + noise * rng.normal(size=(30, 2))

    def error(ridge):
        peer = KernelRidge(alpha=ridge, kernel="rbf", gamma=1)
        left_out = cross_val_predict(peer, points, targets, cv=30, params={"sample_weight": weights})
        return weights @ np.square(left_out - targets).sum(axis=1)

    chosen = fitness.best_ridge(kernel.likeness(points, points), targets, weights)
    assert chosen == min(fitness.MULTI_CLASS_RIDGES, key=error)


def test_the_gaussian_process_agrees_with_scikit_learn():
    normal, test = (3 * np.arcsinh(cases / 3) for cases in (TRAIN[LABELS == 0], TEST))
    covariance = RBF(np.sqrt(gaussian_process.WIDTH * 4 / 2), "fixed")
    peer = GaussianProcessRegressor(covariance, alpha=gaussian_process.NOISE).fit(normal, np.zeros(48))
    expected = -np.log(1 - peer.predict(test, return_std=True)[1] ** 2)
    np.testing.assert_allclose(scores("gp", ONE_CLASS), expected, rtol=0.01)


@pytest.mark.parametrize("name", ["kernel", "gp"])
def test_distance_goes_on_rising_far_from_all_cases(name):
    far = scores(name, ONE_CLASS, test=np.outer([1e2, 1e4, 1e20, 1e100], [-1, 0, 0, 0]))
    assert np.isfinite(far).all() and (np.diff(far) > 0).all() and far[0] > 1.2


@pytest.mark.parametrize("name", ["1nn", "knn", "centre", "kernel", "gp"])
def test_a_wild_case_is_far_from_normal_even_on_the_side_away_from_the_faults(name):
    assert (
        scores(name, ONE_CLASS, test=np.full((1, 4), -50.0))[0] > scores(name, ONE_CLASS)[LABELS == 0].max()
    )


@pytest.mark.parametrize("name", ["knn", "logistic", "trees", "kernel"])
def test_a_rare_class_is_not_ignored(name):
    labels = (np.arange(1000) < 30).astype(int)
    train = RNG.normal(size=(1000, 2)) + 2.2 * labels[:, None]
    assert scores(name, MULTI_CLASS, train, labels, RNG.normal(size=(200, 2)) + 2.2).argmax(1).mean() > 0.6


@pytest.mark.parametrize("name", ["1nn", "knn", "logistic", "trees", "kernel"])
def test_state_stays_small_on_many_noisy_cases(name):
    state = lookup("classifier", name).fit(
        MULTI_CLASS, RNG.normal(size=(6000, 20)), np.arange(6000) % 12, RNG
    )
    assert sum(values.nbytes for values in state.values()) < 3_200_000


def test_neighbours_on_a_line_agree_with_scikit_learn():
    train, test, feature = np.arange(100), np.arange(100, 144), TRAIN[:, :1]
    expected = NearestNeighbors(n_neighbors=5).fit(feature[train]).kneighbors(feature[test])[0].mean(1)
    np.testing.assert_allclose(lines.neighbours_distance(feature.T.copy(), train, test)[0], expected)
