import copy
import json

import numpy as np
import pytest
from sklearn.svm import SVC

import gefx
from gefx.errors import ModelError, PluginError
from gefx.registry.catalogue import scratch


@pytest.fixture(scope="module")
def saved(bumps, tmp_path_factory):
    X, y = bumps()
    detector = gefx.Detector(2, normal="sain", random_state=0).fit(X, np.array(["sain", "usé"])[y])
    detector.save(path := tmp_path_factory.mktemp("model") / "model.json")
    return detector, path


def test_a_loaded_model_is_the_one_that_was_saved(saved, bumps, tmp_path):
    detector, path = saved
    loaded, X = gefx.load(path), bumps(seed=1)[0]
    np.testing.assert_array_equal(loaded.decision_function(X), detector.decision_function(X))
    assert str(detector.formulas_[0]) in path.read_text(encoding="utf-8")
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == path.read_bytes()


def test_its_settings_and_seed_make_it_again(saved, bumps):
    X, y = bumps()
    assert gefx.load(saved[1]).fit(X, np.array(["sain", "usé"])[y]).formulas_ == saved[0].formulas_


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editor_may_change_its_spacing_and_encoding(saved, tmp_path, encoding):
    text = json.dumps(json.loads(saved[1].read_bytes()), indent=3, sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "m.json").write_bytes(text.encode(encoding))
    assert gefx.load(tmp_path / "m.json").offset_ == saved[0].offset_


def places(value, path=()):
    """Every field, and the first item of every list."""
    items = (
        value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
    )
    for key, item in items:
        yield (*path, key)
        yield from places(item, (*path, key))


def test_each_field_damaged_in_turn_is_refused(saved, tmp_path):
    document = json.loads(saved[1].read_bytes())
    for *parents, key in places(document):
        for damage in "delete", None, "text", -7, [[]]:
            holder = damaged = copy.deepcopy(document)
            for parent in parents:
                holder = holder[parent]
            if holder[key] == damage:
                continue
            holder[key] = damage
            if damage == "delete":
                del holder[key]
            (tmp_path / "m.json").write_text(json.dumps(damaged))
            with pytest.raises(ModelError, match="damaged"):
                gefx.load(tmp_path / "m.json")


@pytest.mark.parametrize(
    "content", [b"", b"\x80\x04\x95", b'{"format": "gefx mo', b"[" * 100_000, b"[1]", b"9" * 9000]
)
def test_what_is_no_model_is_named_as_such(tmp_path, content):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(ModelError, match="not a gefx model"):
        gefx.load(tmp_path / "m.json")


def test_a_newer_version_is_named_as_such(saved, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(json.loads(saved[1].read_bytes()) | {"version": 2}))
    with pytest.raises(ModelError, match="newer gefx"):
        gefx.load(tmp_path / "m.json")


def test_a_missing_or_changed_plugin_is_named(bumps, tmp_path):
    def define(factor):
        gefx.primitive(lambda x: factor * x[20], name="twentieth")

    with scratch():
        define(1)
        gefx.FeatureExtractor(1, keep=["twentieth(x)"]).fit(*bumps()).save(tmp_path / "m.json")
    with pytest.raises(PluginError, match='needs the primitive "twentieth"'):
        gefx.load(tmp_path / "m.json")
    define(1.001)
    with pytest.raises(PluginError, match='"twentieth" has changed'):
        gefx.load(tmp_path / "m.json")


def test_a_scikit_learn_classifier_works_but_is_not_saved(bumps, tmp_path):
    classifier = gefx.Classifier(2, classifier=SVC(), random_state=0).fit(*bumps())
    assert classifier.score(*bumps(seed=1)) > 0.9
    with pytest.raises(ModelError, match="SVC"):
        classifier.save(tmp_path / "m.json")
    assert not list(tmp_path.iterdir())
