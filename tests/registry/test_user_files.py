import json
import sys

import numpy as np
import pytest

import gefx
from gefx.errors import GefxWarning, PluginError
from gefx.registry import load_file, users_own
from gefx.registry.catalogue import adopt

X = np.random.default_rng(0).normal(size=(30, 20))
PLUGIN = "import gefx\n\n@gefx.primitive(compiled={compiled})\ndef {name}(x):\n    return x[{point}] * 1.0\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(text=PLUGIN, name="level", point=0, compiled=False, file="mine.py"):
        (tmp_path / file).write_text(text.format(name=name, point=point, compiled=compiled))
        return tmp_path / file

    return write


@pytest.fixture
def model_file(write, tmp_path):
    load_file(write())
    gefx.Classifier(n_features=1, keep=["level(x)"], random_state=0).fit(X, X[:, 0] > 0).save(
        tmp_path / "m.json"
    )
    adopt([])
    return tmp_path / "m.json"


def test_an_edit_within_the_same_second_is_never_served_stale(write):
    for point in 0, 1:
        load_file(write(point=point, compiled=True))
        np.testing.assert_array_equal(gefx.Formula("level(x)")(X), X[:, point])


def test_a_second_run_drops_what_the_file_no_longer_has(write):
    load_file(write(name="old"))
    assert load_file(write(name="new")) == users_own()
    assert [plugin.name for plugin in users_own()] == ["new"]


def test_two_files_clash(write):
    load_file(write())
    with pytest.raises(PluginError, match=r'other.py, line 3: There is already a primitive named "level"'):
        load_file(write(file="other.py"))


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("1 / 0", "line 6: ZeroDivisionError"),
        ("def", "SyntaxError.*line 6"),
        ("raise SystemExit", "line 6"),
        ("\0", "null"),
    ],
)
def test_a_failing_file_is_named_and_changes_nothing(write, ending, message):
    before = load_file(write())
    with pytest.raises(PluginError, match=f"mine.py.*{message}"):
        load_file(write(PLUGIN + ending, name="other"))
    assert users_own() == before


def test_a_missing_file_and_one_without_plugins(write, tmp_path):
    with pytest.raises(PluginError, match="Cannot read"):
        load_file(tmp_path / "absent.py")
    with pytest.warns(GefxWarning, match="registers no plugin"):
        load_file(write("def level(x): ..."))


def test_a_file_imports_the_modules_beside_it(write):
    write("POINT = 4", file="mine_constants.py")
    load_file(write("from mine_constants import POINT\n" + PLUGIN, point="POINT"))
    np.testing.assert_array_equal(gefx.Formula("level(x)")(X), X[:, 4])


def test_a_model_names_its_missing_plugin_and_notices_an_edit(write, model_file):
    with pytest.raises(PluginError, match=r'needs the primitive "level".*--plugin'):
        gefx.load(model_file)
    load_file(write(point=1))
    with pytest.raises(PluginError, match='"level" has changed'):
        gefx.load(model_file)
    load_file(write("# a comment changes no value\n" + PLUGIN))
    assert gefx.load(model_file).score(X, X[:, 0] > 0) > 0.9


def test_a_model_file_cannot_have_a_path_or_module_imported(model_file, tmp_path):
    sys.path.append(str(tmp_path))
    stored = json.loads(model_file.read_text())
    for pack in "mine", str(tmp_path / "mine.py"):
        stored["plugins"][0]["pack"] = pack
        model_file.write_text(json.dumps(stored))
        with pytest.raises(gefx.GefxError, match='needs the primitive "level"'):
            gefx.load(model_file)
    assert not users_own()
