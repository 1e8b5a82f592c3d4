"""What a user's plugins cost beside the built-in ones, and how a search with a slow pack shows progress.

Usage: python tests/benchmarks/plugins.py DATA_FOLDER   (the folder that holds ucr/GunPoint)
"""

import inspect
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import gefx
from gefx.plugins import statistics
from gefx.registry import load_file
from gefx.search import Settings, fit_model

SEARCH = gefx.Search(population=500, generations=40)


def search(data, grammar, progress=None, **options):
    """By default a long search with a cheap fitness, so that the primitives take most of the time."""
    usual = {"n_features": 3, "search": SEARCH, "fitness": "residual", "seed": 0, "n_jobs": 1}
    return fit_model(
        data, Settings(**usual | options, normal=1, grammar=grammar, features_only=True), progress
    )


def calling(primitives):
    return f'start: a | a "-" a\na: name "(x" WINDOW ")"\nname: {primitives}\n'


def ratio(first, second):
    """Of the best CPU times, taken in turns after a first run that compiles."""
    times = np.empty((8, 2))
    for row in times:
        for column, work in enumerate((first, second)):
            started = time.process_time()
            work()
            row[column] = time.process_time() - started
    return np.divide(*times[1:].min(axis=0))


def compiled_like_built_in(data):
    source = inspect.getsource(statistics.std).replace("def std", "def my_std")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine.py").write_text(f"import numpy as np\nimport gefx\n{source}")
        load_file(Path(folder, "mine.py"))
    searching = ratio(lambda: search(data, calling('"my_std"')), lambda: search(data, calling('"std"')))
    many, mine, theirs = np.tile(data.X, (400, 1)), gefx.Formula("my_std(x)"), gefx.Formula("std(x)")
    applying = ratio(lambda: mine(many), lambda: theirs(many))
    print(f"compiled copy of std over the built-in: {searching:.2f}x in a search, {applying:.2f}x to apply")


def plain_costs_only_its_calls(data):
    calls = Counter()
    gefx.primitive(lambda x: calls.update([x.tobytes()]) or x[-1] - x[0], name="counted")
    model = search(data, calling('"counted"'), n_features=1)
    print(
        f"plain primitive: {calls.total() / len(calls):.3f} calls for each distinct window and case, "
        f"over {model.run['candidates']:,} candidates"
    )
    calls.clear()
    rare, absent = (
        calling(f'"std" -> w99999999 | "{name}" | "max" -> w99999999') for name in ("counted", "mean")
    )
    cost = ratio(lambda: search(data, rare), lambda: search(data, absent))
    print(
        f"plain primitive in the grammar, and called {calls.total()} times: {cost:.2f}x the time without it"
    )


def slow_pack(data, pack):
    search(data, pack, search=None, fitness=None, n_features=1)
    times = [time.process_time()]
    model = search(
        data, pack, lambda stage, done: times.append(time.process_time()), search=None, fitness=None
    )
    name, seconds = next(iter(model.seconds.items()))
    print(
        f"{pack}: {times[-1] - times[0]:.1f} s for 3 features, at most {np.diff(times).max():.2f} s without "
        f"progress; {name} took {seconds / sum(model.seconds.values()):.0%} of the primitives' time"
    )


if __name__ == "__main__":
    gun_point = gefx.read(next(Path(sys.argv[1], "ucr", "GunPoint").glob("*TRAIN*")))
    compiled_like_built_in(gun_point)
    plain_costs_only_its_calls(gun_point)
    slow_pack(gun_point, "catch22")
    slow_pack(gun_point, "elastic")
