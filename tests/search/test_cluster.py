"""Against a real scheduler and two workers, which listen on loopback only."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest
from typer.testing import CliRunner

import gefx
from gefx.cli import app
from gefx.errors import PluginError, SettingsError
from gefx.search import Settings, cluster, make_problem
from gefx.studies.tuning import Options, tune

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SEARCH = gefx.Search(population=30, generations=3)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, and the workers' processes by name."""
    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        options = [
            "--scheduler-file",
            "scheduler.json",
            "--nthreads",
            "1",
            "--no-nanny",
            "--local-directory",
            ".",
        ]
        workers = {name: start("worker", "--name", name, *options) for name in "ab"}
        address = None
        while address is None:
            assert scheduler.poll() is None
            try:
                address = json.loads((folder / "scheduler.json").read_text())["address"]
            except (OSError, ValueError):
                time.sleep(0.1)
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, workers


@pytest.fixture
def data():
    X, y = np.random.default_rng(0).normal(size=(48, 60)), np.resize([0, 1], 48)
    X[y == 1, 20:25] += 1
    return gefx.Dataset(X, y)


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_extract_writes_the_same_model_with_a_plugin_file(dask, data, tmp_path, monkeypatch):
    client, _ = dask
    monkeypatch.chdir(tmp_path)
    np.savez("data.npz", X=data.X, y=data.y)
    (tmp_path / "mine.py").write_text(
        "import gefx\n@gefx.primitive\ndef ripple(x):\n    return abs(x[1:] - x[:-1]).max()\n"
    )
    (tmp_path / "quick.toml").write_text(
        "preset = 'paper'\nkeep = 'ripple(x)'\n[search]\npopulation = 30\ngenerations = 3\n"
    )
    command = ["extract", "data.npz", "--normal", "0", "--plugin", "mine.py", "--config", "quick.toml"]
    before = tasks_run(client)
    for name, where in (
        ("1", ["-j", "1"]),
        ("2", ["-j", "2"]),
        ("dask", ["--scheduler", client.scheduler.address]),
    ):
        result = CliRunner().invoke(app, [*command, *where, "-o", name])
        assert result.exit_code == 0, result.output
    assert tasks_run(client) == before + 1 + 4  # the data, and the threshold's folds
    assert len({(tmp_path / name).read_text() for name in ("1", "2", "dask")}) == 1


def test_joblibs_backend_gives_the_same_comparison(dask, data):
    from joblib import parallel_config

    options = {
        "normal": 0,
        "preset": "paper",
        "search": SEARCH,
        "random_state": 0,
        "skip": ["dtw", "primitives", "catch22-change"],
        "cv": 2,
    }
    before = tasks_run(dask[0])
    with parallel_config(backend="dask", client=dask[0]):
        remote = gefx.compare(data, **options)
    assert tasks_run(dask[0]) > before
    assert remote.score.tolist() == gefx.compare(data, **options).score.tolist()


def test_a_grammar_file_need_not_be_on_the_workers(dask, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.lark").write_text('start: "mean(x[20:25])"')
    with cluster.on_cluster(dask[0].scheduler.address):
        tuning = tune(
            make_problem(data, 0),
            Settings(1, 0, "paper", grammar="mine.lark", search=SEARCH, seed=0),
            Options(1),
        )
    assert tuning.trials[0].value > 0.7


def test_a_plugins_error_on_a_worker_comes_back_as_itself(dask, data):
    @gefx.fitness
    def broken(values, context):
        raise KeyError("oops")

    settings = Settings(1, 0, "paper", fitness="broken", search=SEARCH, seed=0)
    with cluster.on_cluster(dask[0].scheduler.address), pytest.raises(PluginError, match='"broken" failed'):
        tune(make_problem(data, 0), settings, Options(2))


def test_tuning_sends_the_data_once_and_outlives_a_worker(dask, data, monkeypatch):
    client, workers = dask

    @gefx.primitive
    def ripple(x):
        return np.abs(np.diff(x)).max()

    sent, submit = [], distributed.Client.submit

    def counting(self, function, *arguments, **options):
        sent.extend(each for each in (*getattr(function, "args", ()), *arguments) if each is problem)
        return submit(self, function, *arguments, **options)

    def kill_a_holder_of_the_data(stage, done):
        fits.append(stage)
        if len(fits) == 3:
            holder = next(
                places[0] for key, places in client.who_has().items() if key.startswith("gefx-data")
            )
            workers[client.scheduler_info(-1)["workers"][holder]["name"]].kill()

    monkeypatch.setattr(distributed.Client, "submit", counting)
    problem, settings, fits = (
        make_problem(data, 0),
        Settings(2, 0, "paper", keep="ripple(x)", search=SEARCH, seed=0),
        [],
    )
    with cluster.on_cluster(client.scheduler.address):
        remote = tune(problem, settings, Options(12), kill_a_holder_of_the_data)
    local = tune(problem, settings, Options(12))
    assert (len(sent), len(client.nthreads())) == (1, 1)
    assert [(t.params, t.value) for t in remote.trials] == [(t.params, t.value) for t in local.trials]
    assert remote.verdict == local.verdict


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as held:  # bound but not listening, so that nothing else can be there
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        with (
            pytest.raises(SettingsError, match=f"Cannot reach a Dask scheduler at {address}"),
            cluster.on_cluster(address),
        ):
            pass
