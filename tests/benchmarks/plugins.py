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


def search(data, grammar, progress=None, search=SEARCH, n_features=3):
    settings = Settings(n_features, 1, grammar=grammar, search=search, seed=0, n_jobs=1, features_only=True)
    return fit_model(data, settings, progress)


def calling(primitives):
    return f"%import default (start)\n%override PRIMITIVE: {primitives}\n"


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
    model = search(data, 'start: a | a "-" a\na: "counted(x" WINDOW ")"', n_features=1)
    print(
        f"plain primitive: {calls.total() / len(calls):.3f} calls for each distinct window and case, "
        f"over {model.run['candidates']:,} candidates"
    )
    rare = calling('"std" -> w999999999 | "counted"')
    absent = calling('"std" -> w999999999 | "mean"')
    cost = ratio(lambda: search(data, rare), lambda: search(data, absent))
    print(f"plain primitive in the grammar but never drawn: {cost:.2f}x")


def slow_pack(data, pack):
    search(data, pack, search=gefx.Search(population=10, generations=0), n_features=1)
    times = [time.process_time()]
    model = search(data, pack, lambda stage, done: times.append(time.process_time()), search=None)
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
