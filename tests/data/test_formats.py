import contextlib
import gzip
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gefx.data import as_cases, read
from gefx.errors import DataError, GefxError

X = np.random.default_rng(0).normal(size=(4, 2, 30)).round(3)
TS = "@problemName a\n@classLabel true ok usé\n@data\n1,2,3:4,5,6:ok\n1,?,3,4,5,6:0,0,0,0,0,0:usé\n"
ARFF = (
    "% note\n@relation a\n@attribute id string\n@attribute a numeric\n@attribute 'b b' real\n"
    "@attribute kind {'worn, badly',usé}\n@data\np1,1,2,'worn, badly'\np2,?,4,usé\n"
)


def saved(save, *arrays, **named):
    stream = io.BytesIO()
    save(stream, *arrays, **named)
    return stream.getvalue()


def test_public_files_read_as_expected(shared):
    folder = shared / "data" / "formats"
    for row in pd.read_csv(folder / "EXPECTED.tsv", sep="\t").itertuples():
        regression = np.isnan(row.classes)
        if regression:
            with pytest.raises(DataError, match="regression target"):
                read(folder / row.file)
        data = read(folder / row.file, label="none" if regression else None)
        cases, values = as_cases(data), np.concatenate([case.ravel() for case in data.X])
        found = (
            len(data),
            len(cases.channels),
            cases.lengths.min(),
            cases.lengths.max(),
            np.isnan(values).sum(),
        )
        assert found == (row.cases, row.channels, row.min_length, row.max_length, row.n_nan), row.file
        assert np.nansum(values) == pytest.approx(row.nansum, rel=1e-8, abs=1e-9)
        assert regression or len(set(data.y)) == row.classes


def test_the_demo_needs_no_heavy_import():
    script = (
        "import gefx, sys; data = gefx.read('demo:trace'); print(data.X.shape, len(data.test.y),"
        "{'tslearn', 'pandas', 'sklearn', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "(100, 275) 100 set()\n"


def test_ts_and_arff(write):
    data = read(write(TS, "a.ts", "cp1252"))
    assert ([case.shape for case in data.X], data.y.tolist()) == ([(2, 3), (2, 6)], ["ok", "usé"])
    data = read(write(ARFF, "a.arff"))
    np.testing.assert_array_equal(data.X, [[1, 2], [np.nan, 4]])
    assert (data.y.tolist(), data.ids.tolist()) == (["worn, badly", "usé"], ["p1", "p2"])


def test_arrays(write):
    data = read(write(saved(np.savez, X=X, y=[1, 2, 1, 2], channels=["a", "b"], rate=50), "a.npz"))
    assert (data.X.tolist(), data.y.tolist(), data.channels, data.rate) == (
        X.tolist(),
        [1, 2, 1, 2],
        ("a", "b"),
        50,
    )
    turned = write(saved(np.save, X.transpose(0, 2, 1)), "a.npy")
    with pytest.raises(DataError, match="--channels-last"):
        read(turned)
    labels = write(saved(np.save, ["a", "b", "a", "b"]), "y.npy")
    data = read(turned, channels_last=True, labels=labels)
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), ["a", "b", "a", "b"])
    assert read(write(saved(np.save, X[0].T), "log.npy"), window=10).X.shape == (3, 2, 10)


def test_a_folder(write, tmp_path):
    for row, label in enumerate(["healthy", "healthy", "worn", "worn"]):
        table = pd.DataFrame({"time": np.arange(30) / 20, "a": X[row, 0], "b": X[row, 1]})
        write(table.iloc[:, :: (-1) ** row].to_csv(index=False), f"pumps/{label}/run{row}.csv")
    write("not data", "pumps/README.txt")
    data = read(tmp_path / "pumps")
    np.testing.assert_allclose(data.X, X)
    assert (data.y.tolist(), data.ids[2], data.rate) == (["healthy", "healthy", "worn", "worn"], "run2", 20)
    assert read(tmp_path / "pumps", window="0.5s").groups.tolist()[2:4] == ["run0", "run1"]
    one = read(tmp_path / "pumps" / "worn" / "run3.csv", layout=data.layout)
    np.testing.assert_allclose(one.X, X[3:])
    write("time,a,b\n0,1,2\n0.5,3,4\n1,5,6\n", "pumps/worn/slow.csv")
    with pytest.raises(DataError, match=r"slow\.csv is sampled at 2 Hz"):
        read(tmp_path / "pumps")


@pytest.mark.parametrize("separator", ["\n", ","])
def test_a_folder_of_bare_numbers(write, tmp_path, separator):
    for label, case in zip("ab", X[:, 0], strict=False):
        write(separator.join(map(str, case)) + "\n", f"set/{label}/1.txt")
    data = read(tmp_path / "set")
    np.testing.assert_allclose(data.X, X[:2, 0])
    assert data.ids.tolist() == ["a/1", "b/1"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ts", TS.replace("?", "oops"), 'line 5, point 1: expected a number, found "oops"'),
        ("a.ts", TS[:-12], "line 5: no label ends the line"),
        ("a.ts", "1,2,3\n", "@data"),
        ("a.arff", ARFF.replace("?,", ""), "line 9: expected 4 values, found 3"),
        ("a.csv.gz", gzip.compress(b"1.5,2.5\n" * 999)[:-20], "cut short"),
        ("a.csv.gz", "1.5,2.5\n", "Not a gzipped file"),
        ("a.npy", saved(np.save, X)[:-20], "not a whole NumPy file"),
        ("a.npy", saved(np.save, np.array([{}, 1])), "Python objects"),
        ("a.npz", saved(np.savez, X=X, y=[1, 2]), "2 labels for 4 cases"),
        ("a.parquet", "1,2\n", "not a whole Parquet file"),
        ("a.xlsx", "1,2\n", "workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_damaged_files(write, name, content, message):
    with pytest.raises(DataError, match=message):
        read(write(content, name))


SOUND = {
    "a.ts": TS.encode(),
    "a.arff": ARFF.encode(),
    "a.npy": saved(np.save, X[:2, 0, :3]),
    "a.npz": saved(np.savez_compressed, X=X[:2, 0, :3], y=[1, 2]),
    "wide.csv": b"id,label,t0,t1,t2,t3\na,x,1,2,3,4.5\nb,y,5,6,,8\n",
    "long.csv": b"id;time;v;label\na;2024-01-01;1,5;x\na;2024-01-02;2;x\nb;2024-01-01;3;y\n",
    "steps.csv": b"subject,t,v,w\n1,0,1,2\n1,1,2,3\n1,2,3,4\n2,0,1,1\n2,1,5,5\n",
    "ucr.tsv": b"1\t0.5\t1.5\t2\n2\t3.5\t4\t5\n1\t1.5\t2.5\tNaN\n",
}
PIECES = [
    b"",
    b"\n",
    b",",
    b";",
    b"\t",
    b'"',
    b" ",
    b"\0",
    b"\xff",
    b"inf",
    b"1e999",
    b":",
    b"-",
    b"x",
    b"9" * 25,
]


@pytest.mark.parametrize("name", SOUND)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    edits=st.lists(st.tuples(st.integers(0, 400), st.integers(0, 30), st.sampled_from(PIECES)), max_size=4)
)
def test_any_damage_gives_a_result_or_a_gefx_error(write, name, edits):
    content = SOUND[name]
    for at, count, piece in edits:
        at %= len(content) + 1
        content = content[:at] + piece + content[at + count :]
    with contextlib.suppress(GefxError):
        cases = as_cases(read(write(content, name)))
        assert all(np.isfinite(case).all() for case in cases.series)
