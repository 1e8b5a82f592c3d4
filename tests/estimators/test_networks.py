import subprocess
import sys

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import gefx
from gefx.errors import DataError, ModelError

pytest.importorskip("torch")


def waves(seed, cases=30):
    """Three classes that differ in frequency, at random phases, beside a constant channel."""
    rng = np.random.default_rng(seed)
    kind = np.arange(cases) % 3
    x = np.sin(np.array([0.4, 1.0, 2.0])[kind, None] * np.arange(24) + rng.uniform(0, 7, (cases, 1)))
    x += rng.normal(0, 0.2, x.shape)
    return np.stack([x, np.full_like(x, 0.1)], axis=1), np.array(["slow", "medium", "fast"])[kind]


@pytest.fixture(scope="module", params=["FCN", "ResNet"])
def fitted(request):
    return getattr(gefx, request.param)(max_epochs=8, random_state=0).fit(*waves(0))


def test_it_learns(fitted):
    assert fitted.score(*waves(1)) > 0.9
    assert fitted.history_.shape == (8, 3)


def test_a_case_does_not_depend_on_its_batch(fitted):
    X, _ = waves(1)
    np.testing.assert_allclose(fitted.predict_proba(X[:1]), fitted.predict_proba(X)[:1], atol=1e-5)


def test_a_wild_value_still_gives_probabilities(fitted):
    X, _ = waves(1)
    X[0, 0, 3] = 1e100
    np.testing.assert_allclose(fitted.predict_proba(X).sum(axis=1), 1, rtol=1e-6)


def test_a_small_signal_on_a_large_offset_is_learned():
    (X, y), (X_test, y_test) = waves(0), waves(1)
    network = gefx.FCN(max_epochs=8, random_state=0).fit(X * 1e-3 + 1e6, y)
    assert network.score(X_test * 1e-3 + 1e6, y_test) > 0.9


def test_one_seed_gives_one_result():
    X, y = waves(0)
    first, again, other = (
        gefx.FCN(max_epochs=2, random_state=s).fit(X, y).predict_proba(X) for s in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any()


def test_progress_goes_to_stderr(capsys):
    gefx.FCN(max_epochs=2).fit(*waves(0))
    assert capsys.readouterr() == ("", "")
    gefx.FCN(max_epochs=2, progress=True).fit(*waves(0))
    out, err = capsys.readouterr()
    assert not out and "epoch 2" in err


def test_the_wrong_number_of_channels_is_refused(fitted):
    with pytest.raises(DataError, match="needs 2 channel"):
        fitted.predict(np.zeros((4, 2)))


def test_it_is_saved_as_safetensors(fitted, tmp_path):
    path, X = tmp_path / "network.safetensors", waves(1)[0]
    fitted.save(path)
    loaded = gefx.load(path)
    assert type(loaded) is type(fitted) and loaded.get_params() == fitted.get_params()
    np.testing.assert_array_equal(loaded.predict_proba(X), fitted.predict_proba(X))
    np.testing.assert_array_equal(loaded.predict(X), fitted.predict(X))

    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ModelError, match="damaged"):
        gefx.load(path)


def test_damaged_weights_are_refused():
    network = gefx.FCN(max_epochs=1).fit(*waves(0))
    network.state_["weights"] = network.state_["weights"][:-100]
    with pytest.raises(ModelError, match="damaged"):
        network.predict(waves(0)[0])


def test_without_torch_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(gefx.GefxError, match='"deep" extra'):
        gefx.FCN().fit(*waves(0))


def test_registering_the_plugins_imports_no_torch():
    code = (
        "import sys, gefx.registry as r; r.lookup('classifier', 'resnet'); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@parametrize_with_checks([gefx.FCN(max_epochs=2, batch_size=32)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
