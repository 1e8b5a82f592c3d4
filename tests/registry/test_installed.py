"""Packages that pip really installs, into a folder of their own and with no network."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gefx.registry.scaffold import new_package

EXAMPLE = Path(__file__).parents[2] / "examples" / "gefx-hydrology"
BROKEN = "import gefx\ngefx.primitive(lambda x: 0.0, name='half_loaded')\nimport a_library_that_is_absent\n"
SESSION = """
import numpy as np
import gefx, gefx_hydrology
from gefx.registry import find, users_own
from gefx.search import Settings, fit_model
from gefx.search.parallel import run_all

X = np.random.default_rng(0).normal(size=(30, 20))
search = {"population": 200, "generations": 1}
settings = {"n_features": 1, "seed": 0, "features_only": True, "search": search}
def tried(**more):
    return fit_model(gefx.Dataset(X, np.arange(30) % 2), Settings(**settings, **more)).seconds

assert not users_own() and "flashiness" not in tried()
assert "my_pack_roughness" in tried(packs=["my_pack"])
assert find("primitive", "half_loaded") is None
def in_worker(definition):
    return gefx.Formula("flashiness(x)")(X)[0] == definition(X[0])
assert all(run_all(in_worker, [(gefx_hydrology.flow.flashiness,)] * 2, 2, prefer="processes"))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pytest.importorskip("pip")
    folder = tmp_path_factory.mktemp("installed")
    new_package(folder / "my-pack")
    new_package(folder / "broken")
    (folder / "broken/src/broken/__init__.py").write_text(BROKEN)
    options = [
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
        "--no-cache-dir",
        "--disable-pip-version-check",
    ]
    done = python(
        folder, "-m", "pip", "install", *options, "--target", "site", EXAMPLE, "./my-pack", "./broken"
    )
    assert done.returncode == 0, done.stderr
    return folder


def python(folder, *arguments, site="site"):
    environment = os.environ | {"PYTHONPATH": str(folder / site), "LOKY_MAX_CPU_COUNT": "2"}
    return subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )


def command(folder, line, **options):
    return python(folder, "-c", "from gefx.cli import main; main()", *line.split(), **options)


def test_the_packages_pass_their_own_tests(folder):
    done = python(
        folder, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--import-mode=importlib", "my-pack", EXAMPLE
    )
    assert "4 passed" in done.stdout, done.stdout


def test_a_broken_package_is_named_and_leaves_the_others_working(folder):
    listed = json.loads(command(folder, "plugins list --json").stdout)
    assert {"hydrology", "my_pack", "core"} <= {plugin["pack"] for plugin in listed["plugins"]}
    assert list(listed["broken"]) == ["broken"]
    done = command(folder, "plugins check")
    assert done.returncode == 1
    assert [line.split()[-1] for line in done.stdout.splitlines() if line.startswith("FAIL")] == ["broken"]
    done = command(folder, "extract demo:trace --pack broken")
    assert done.returncode == 2
    assert "a_library_that_is_absent" in done.stderr


def test_a_model_of_all_four_kinds_needs_its_package(folder):
    (folder / "flow.lark").write_text('start: "flashiness(quickflow(x)" WINDOW ")"\n')
    (folder / "small.toml").write_text("[search]\npopulation = 20\ngenerations = 2\n")
    done = command(
        folder,
        "extract demo:trace --normal 1 -n 2 --grammar flow.lark --fitness overlap --classifier box "
        "--config small.toml -o flow.json --json",
    )
    assert json.loads(done.stdout)["test"]["auroc"] > 0.8
    assert len(command(folder, "predict flow.json demo:trace").stdout.splitlines()) == 101
    done = command(folder, "predict flow.json demo:trace", site="nowhere")
    assert done.returncode == 2
    assert 'the pack "hydrology"' in done.stderr


def test_a_pack_joins_when_named_and_not_when_imported_and_reaches_workers(folder):
    done = python(folder, "-c", SESSION)
    assert done.returncode == 0, done.stderr
