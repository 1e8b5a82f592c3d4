import ast
import runpy
import subprocess
import sys
import textwrap
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import gefx
from gefx.errors import GefxWarning, ModelError
from gefx.registry import MULTI_CLASS, Function, everything, load_file, lookup

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot support a false-alarm rate")

NUMPY_ONLY = """
import runpy, sys

class Gate:
    def find_spec(name, path=None, target=None):
        if name.partition(".")[0] not in {"numpy", *sys.stdlib_module_names} and name[0] != "_":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Gate)
import numpy as np

module, cases = runpy.run_path("model.py"), list(np.load("cases.npz").values())
results = {name: module[name](cases) for name in ("features", "score", "predict") if name in module}
np.savez("results.npz", first=module["features"](cases[:1]), **results)
"""


def assert_same_with_numpy_alone(estimator, X, folder):
    model = estimator.model_
    gefx.export(estimator, folder / "model.py")
    np.savez(folder / "cases.npz", *X)
    subprocess.run([sys.executable, "-I", "-c", NUMPY_ONLY], cwd=folder, check=True)
    with np.load(folder / "results.npz") as results:
        np.testing.assert_allclose(results["features"], model.transform(X), rtol=0, atol=1e-6)
        np.testing.assert_allclose(results["first"], model.transform(X)[:1], rtol=0, atol=1e-6)
        if model.classifier is not None:
            np.testing.assert_allclose(results["score"], model.score(X), rtol=1e-6, atol=1e-9)
            assert results["predict"].tolist() == model.predict(X).tolist()


def exported(estimator, folder):
    gefx.export(estimator, folder / "model.py")
    return runpy.run_path(str(folder / "model.py"))


def with_gaps(X):
    cases = [case.copy() for case in X]
    cases[1][..., 5:9] = cases[2][..., 0] = cases[3][..., -2:] = np.nan
    return cases


def extractor(formulas, data):
    return gefx.FeatureExtractor(len(formulas), keep=formulas, random_state=0).fit(data)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("task", ["one-class", "normal-only", "multi-class"])
@pytest.mark.parametrize("form", [{}, {"channels": 3}, {"channels": 2, "ragged": True}], ids=str)
def test_every_preset_task_and_form(preset, task, form, data, tiny, tmp_path):
    if task == "multi-class":
        estimator = gefx.Classifier(3, preset=preset, **tiny)
    else:
        estimator = gefx.Detector(3, "ok" if task == "one-class" else None, preset, **tiny)
    estimator.fit(data(**form))
    assert estimator.model_.task == task
    assert_same_with_numpy_alone(estimator, with_gaps(data(seed=1, **form).X), tmp_path)


@pytest.mark.parametrize("kind", [gefx.Classifier, lambda **options: gefx.Detector(normal="ok", **options)])
def test_sliding_windows(kind, data, tiny, tmp_path):
    estimator = kind(preset="windows", windows={"length": 20, "stride": 15}, **tiny).fit(data(channels=2))
    assert_same_with_numpy_alone(estimator, with_gaps(data(channels=2, seed=1).X), tmp_path)


def a_call(function, window):
    given = window if function.kind == "primitive" else "{}"
    series = [given.format(f"x{channel}") for channel in range(function.channels)]
    values = [repr(np.round(value, 2).tolist()) for value in function.example_values()]
    call = f"{function.name}({', '.join(series + values)})"
    return call if function.kind == "primitive" else f"std({call}) + mean({window.format(call)})"


FUNCTIONS = [plugin for plugin in everything() if isinstance(plugin, Function) and plugin.built_in]
CLASSIFIERS = [plugin for plugin in everything() if plugin.kind == "classifier" and plugin.built_in]


@pytest.mark.parametrize("pack", sorted({function.pack for function in FUNCTIONS}))
def test_every_built_in_primitive_and_view(pack, data, tmp_path, recwarn):
    functions = [function for function in FUNCTIONS if function.pack == pack]
    formulas = [
        a_call(function, window) for function in functions for window in ("{}[3:38]", "part({}, 0.5, 0.52)")
    ]
    estimator, X = extractor(formulas, data(12, 3, rate=100)), data(9, 3, seed=1).X
    X[0], X[1] = 2.5, X[1].round()  # a constant case, and one full of ties
    module = exported(estimator, tmp_path)
    if any("Besides NumPy" in str(warning.message) for warning in recwarn):
        assert pack != "core"
        np.testing.assert_allclose(module["features"](X), estimator.transform(X), rtol=0, atol=1e-6)
    else:
        assert_same_with_numpy_alone(estimator, X, tmp_path)


@pytest.mark.parametrize(
    ("name", "task"),
    [
        (each.name, task)
        for each in CLASSIFIERS
        for task in each.tasks
        if not hasattr(each.definition, "require")
    ],
)
def test_every_built_in_classifier(name, task, data, known_formulas, tmp_path):
    if task == MULTI_CLASS:
        estimator = gefx.Classifier(classifier=name, **known_formulas)
    else:
        estimator = gefx.Detector(
            normal="ok" if task == "one-class" else None, classifier=name, **known_formulas
        )
    assert_same_with_numpy_alone(estimator.fit(data()), data(seed=1).X, tmp_path)


PLUGINS = '''
import functools
import math
from math import tanh

import numba
import numpy as np
from numpy.fft import rfft

import gefx

GAIN, TAPS, LIMITS = 2.5, np.hanning(500), {"low": (-np.inf, 1)}


def part(x, power=GAIN, *, lift=np.abs):
    """Named like one of the exported module's own functions."""
    return lift(x) ** power


@numba.njit
def compiled_helper(x):
    return x[0] - x[-1]


@functools.cache
def weights(points):
    return TAPS[:points]


def doubled(function):
    @functools.wraps(function)
    def wrapper(x):
        return 2 * function(x)

    return wrapper


@gefx.primitive
@doubled
def features(x: np.ndarray) -> float:
    x -= 1  # it may not harm the other calls
    total: float = (part(x) * weights(len(x))).sum()
    return tanh(total) + math.log(abs(rfft(x)[1])) + max(compiled_helper(x), LIMITS["low"][0])


@gefx.view(parameters={"lag": [1, 2]})
def rolled(x, lag, rate):
    return np.roll(x, lag) * rate


@gefx.view(batch=True)
def positive(x):
    x -= 0.1
    return x > 0


@gefx.primitive(compiled=True)
def gap(a, b):
    return a[0] - b[-1]


def scaled_by(factor):
    return lambda x: factor * x.sum()


gefx.primitive(scaled_by(3), name="thrice")
gefx.primitive(scaled_by(0.5), name="half")


@gefx.classifier(name="middle")
class Middle:
    POWER = 2

    @staticmethod
    def fit_normal(features, is_normal, rng):
        return {"it's \\"the\\" middle": np.median(features[is_normal], axis=0)}

    @classmethod
    def distance(cls, state, features):
        total = np.abs(features - next(iter(state.values()))) ** cls.POWER
        return Middle.total(total)

    @staticmethod
    def total(values):
        return values.sum(axis=1)
'''


def test_a_users_plugins_are_carried_with_all_that_they_use(data, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGINS)
    load_file(tmp_path / "mine.py")
    keep = [
        "features(np[5:40]) + mean(np[5:40])",
        "mean(diff(positive(max))) - gap(np, part(max, 0, 1)) + mean(max)",
        "max(rolled(max, 2)[:9]) + thrice(np) * half(max)",
    ]
    estimator = gefx.Detector(3, "ok", classifier="middle", keep=keep, rate=50, channels=["np", "max"])
    assert_same_with_numpy_alone(estimator.fit(data(channels=2)), data(channels=2, seed=1).X, tmp_path)


def plugin_file(folder, body, head=""):
    source = f"import numpy as np\nimport gefx\n{head}\n\n@gefx.primitive\ndef mine(x):\n"
    (folder / "mine.py").write_text(source + textwrap.indent(body, "    ") + "\n")
    load_file(folder / "mine.py")


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("import scipy.stats", "return scipy.stats.iqr(x)"),
        ("from scipy.special import erf", "return erf(x).sum()"),
        ("from scipy import signal as s", "return s.detrend(x)[0]"),
        ("", "from scipy.stats import iqr\nreturn iqr(x)"),
    ],
)
def test_another_library_is_imported_and_named(head, body, data, tmp_path):
    plugin_file(tmp_path, body, head)
    estimator = extractor(["mine(x)"], data())
    with pytest.warns(GefxWarning, match="needs scipy"):
        module = exported(estimator, tmp_path)
    assert "It needs NumPy and scipy." in module["__doc__"]
    np.testing.assert_allclose(module["features"](data().X), estimator.transform(data().X))


def test_a_module_beside_the_plugin_is_carried(data, tmp_path, monkeypatch):
    (tmp_path / "site_tools.py").write_text("STEP = 3\n\ndef thinned(x):\n    return x[::STEP]\n")
    monkeypatch.syspath_prepend(tmp_path)
    plugin_file(tmp_path, "return site_tools.thinned(x).sum() * site_tools.STEP", "import site_tools")
    assert_same_with_numpy_alone(extractor(["mine(x)"], data()), data().X, tmp_path)
    del sys.modules["site_tools"]


@pytest.mark.parametrize(
    ("head", "body", "why"),
    [
        ("CURVE = np.poly1d([1, 2])", "return CURVE(x).sum()", "CURVE, which holds a poly1d"),
        ("class Meter:\n    gain = 2", "return Meter().gain * x[0]", "the class Meter"),
        ("calls = 0", "global calls\ncalls += 1\nreturn x[0]", "changes the global calls"),
        ("", "from gefx.compute.steps import aq\nreturn aq(x[0], x[1])", "an import of gefx.compute"),
        ("exec('def hidden(x): return x[0]')", "return hidden(x)", "hidden, whose source cannot be found"),
    ],
)
def test_what_cannot_be_carried_is_refused_by_name(head, body, why, data, tmp_path):
    plugin_file(tmp_path, body, head)
    with pytest.raises(ModelError, match=f'primitive "mine" cannot be exported.*{why}'):
        gefx.export(extractor(["mine(x)"], data()), tmp_path / "model.py")
    assert not (tmp_path / "model.py").exists()


def test_a_primitive_that_takes_only_its_own_kind_of_data(data, tmp_path):
    plugin_file(tmp_path, "return math.log(x.min())", "import math")
    X = [case + 9 for case in data(ragged=True).X]
    assert_same_with_numpy_alone(extractor(["mine(x)"], X), X, tmp_path)


def test_a_plugin_edited_since_it_was_loaded_is_caught(data, tmp_path):
    plugin_file(tmp_path, "return x[0]")
    estimator = extractor(["mine(x)"], data())
    (tmp_path / "mine.py").write_text((tmp_path / "mine.py").read_text().replace("x[0]", "x[10]"))
    with pytest.raises(ModelError, match=r"differs from the model's.*mine"):
        gefx.export(estimator, tmp_path / "model.py")


def test_networks_and_foreign_classifiers_are_refused(data, known_formulas, tmp_path):
    estimator = gefx.Classifier(classifier=LogisticRegression(), **known_formulas).fit(data())
    with pytest.raises(ModelError, match='"LogisticRegression" cannot be exported'):
        gefx.export(estimator, tmp_path / "model.py")
    with pytest.raises(ModelError, match='"fcn" cannot be exported: it uses a network'):
        gefx.export(replace(estimator.model_, classifier=lookup("classifier", "fcn")), tmp_path / "model.py")


def test_a_users_text_stays_text(data, tmp_path):
    text = "\"\"\"\nraise SystemExit  # ''' \\ {{ 1 }} \N{SNOWMAN}\r\0 end"
    gefx.primitive(lambda x: x.max(), name="worded", phrase=text.replace("{{ 1 }}", "{0}") + '"')
    training = data(labels=("ok", text, "\\"))
    estimator = gefx.Classifier(2, keep=["worded(x)", "std(x)"], random_state=0).fit(training)
    module = exported(estimator, tmp_path)
    assert text in module["predict"](training.X).tolist()
    assert "SystemExit" in module["f1"].__doc__
    names = [
        node.id for node in ast.walk(ast.parse((tmp_path / "model.py").read_bytes())) if hasattr(node, "id")
    ]
    assert "SystemExit" not in names


def test_input_is_taken_as_the_model_takes_it(data, known_formulas, tmp_path):
    estimator = gefx.Detector(normal="ok", **known_formulas).fit(data())
    features, X = exported(estimator, tmp_path)["features"], np.array(with_gaps(data(seed=1).X))
    padded = np.pad(X, ((0, 0), (0, 7)), constant_values=np.nan)
    masked = np.ma.masked_equal(np.nan_to_num(X, nan=99), 99)
    whole = (data().X * 9000).astype(np.int16)
    for given in X.astype(np.float32), X[:, None], X.tolist(), pd.DataFrame(X), padded, masked, whole:
        np.testing.assert_allclose(features(given), estimator.transform(given), rtol=1e-12, atol=1e-12)
    gappy = np.where(np.arange(80) % 4, np.nan, X)
    for bad in X[:, :70], np.tile(X, 2), X[0], X[:0], X * np.inf, gappy, np.stack([X, X], axis=1), X * 1j:
        with pytest.raises(ValueError, match=r"[Cc]ase"):
            features(bad)


def test_a_case_too_short_for_its_windows_is_refused(data, tmp_path):
    estimator = extractor(["std(diff(x)[30:41])"], data(ragged=True))
    features = exported(estimator, tmp_path)["features"]
    case = np.arange(42.0)[None] ** 2
    np.testing.assert_allclose(features(case), estimator.transform(case))
    with pytest.raises(ValueError, match="at least 42 points; case 0 has 41"):
        features(case[:, :41])


def test_a_model_without_a_threshold_has_no_predict(data, known_formulas, tmp_path):
    module = exported(
        gefx.Detector(normal="ok", false_alarm_rate=None, **known_formulas).fit(data()), tmp_path
    )
    assert "score" in module and "predict" not in module


def test_an_unfitted_estimator_is_refused(tmp_path):
    with pytest.raises(ModelError, match="Was it fitted"):
        gefx.export(gefx.Detector(), tmp_path / "model.py")
