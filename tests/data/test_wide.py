import gzip
import json

import numpy as np
import pandas as pd
import pytest

from gefx.data import read, read_chunks
from gefx.errors import DataError, GefxError, ModelError

CLEAN = "id,label,t0,t1,t2,t3\n007,sain,1.5,2,3,-4\n008,usé,5,6.25,7,8\n009,sain,9,10,11,12\n"
VALUES = [[1.5, 2, 3, -4], [5, 6.25, 7, 8], [9, 10, 11, 12]]
HEADER, *ROWS = CLEAN.splitlines()


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


AS_SAVED = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n008", "\n\n  \n,,,,,\n008") + "\n\n",
    "title": "Pump trials, March\nRate,100\n\n" + CLEAN,
    "title with separators": "Pump trials,,,,,\n" + CLEAN,
    "units": lines([HEADER, ",,mm,mm,mm,mm", *ROWS]),
    "header spelling": lines([" ID , Label ,T0,T1,T2,T3", *ROWS]),
    "pandas index": lines([f",{HEADER}", *(f"{n},{row}" for n, row in enumerate(ROWS))]),
    "numbered header": lines(["id,label,0,1,2,3", *ROWS]),
    "quoted": lines(",".join(f'"{cell}"' for cell in row.split(",")) for row in [HEADER, *ROWS]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "columns reversed": lines(",".join(row.split(",")[::-1]) for row in [HEADER, *ROWS]),
    "other columns": lines([f"{HEADER},note,age", *(f"{row},fine,40" for row in ROWS)]),
    "accent apart": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_saved_reads_like_the_clean_one(write, content):
    data = read(write(content))
    assert data.X.tolist() == VALUES
    assert data.y.tolist() == ["sain", "usé", "sain"]
    assert data.ids.tolist() == ["007", "008", "009"]


@pytest.mark.parametrize("label", ["usé", "Ünwucht µ", "öl", "défaut € ß", "Гамо", "厘岛", "👨‍🔬 ✅"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_labels_survive_their_encoding(write, label, encoding):
    content = CLEAN.replace("usé", label).encode(encoding, errors="replace")
    assert read(write(content)).y[1] == label.encode(encoding, errors="replace").decode(encoding)


def test_gzip_parquet_and_xlsx(write, tmp_path):
    frame = pd.read_csv(write(CLEAN), dtype={"id": str})
    frame.set_index("id").to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame([["Cover"]]).to_excel(book, sheet_name="About", index=False)
        frame.to_excel(book, sheet_name="Pumps", index=False, startrow=2)
    for path in (
        write(gzip.compress(CLEAN.encode()), "a.CSV.gz"),
        tmp_path / "a.parquet",
        tmp_path / "a.xlsx",
    ):
        data = read(path)
        assert (data.X.tolist(), data.ids[0], data.y[1]) == (VALUES, "007", "usé")


@pytest.mark.parametrize("cell", ["", "NA", "?", "NaN", " n/a "])
def test_missing_cells_are_gaps(write, cell):
    assert np.argwhere(np.isnan(read(write(CLEAN.replace("6.25", cell))).X)).tolist() == [[1, 1]]


@pytest.mark.parametrize("labels", [["01", "02", "01"], ["None", "x", "None"], ["true", "false", "true"]])
@pytest.mark.parametrize("points", [4, 150])
def test_labels_keep_their_spelling(write, labels, points):
    rows = [["label", *(f"t{n}" for n in range(points))], *([label, *["0.5"] * points] for label in labels)]
    assert read(write(lines(map(",".join, rows)))).y.tolist() == labels


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("6.25", "12..5"), 'line 3, column "t1": expected a number, found "12..5"'),
        ("Title\n\n" + CLEAN.replace("\n009,sain,9", "\n\n009,sain,oops"), 'line 7, column "t0"'),
        (CLEAN.replace("1.5", "oops"), 'line 2, column "t0"'),
        (AS_SAVED["decimal commas"].replace(";10", ";1.000"), 'found "1.000"'),
        (CLEAN.replace("usé", ""), 'line 3, column "label": the label is missing'),
        (CLEAN.replace("usé", "Sain"), '"Sain" is nearly the label "sain"'),
        (CLEAN.replace(",8\n", ",8,9\n"), "line 3, column 7: the header has no name"),
        (CLEAN + "Total,sain,1,2,3,4\n", "sums up the cases"),
        (CLEAN[:-6], "stops in the middle of a case"),
        (lines(["target,t0,t1,t2,t3", *(f"{n / 7},1,2,3,4" for n in range(9))]), "regression target"),
        (HEADER + "\n", "no rows"),
        ("a,b\nNA,NA\n", "every cell is missing"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        (bytes(range(256)) * 9, "is not text"),
        ("1,5\n2,25\n3,0\n", "may be one number or two"),
        ("1,5,7,3\n2,6,8,2\n1,4,9,9\n2,5,5,1\n", "--label first, or --label none"),
    ],
)
def test_mistakes_are_refused_with_their_place(write, content, message):
    with pytest.raises(DataError, match=message):
        read(write(content))


def test_options_name_the_columns(write):
    path = write("pump,site,verdict,rpm,a,b,c\nx,north,1,900,1,2,3\ny,south,0,950,4,5,6\n")
    data = read(path, id="pump", group="Site", label="verdict", ignore="rpm", table="wide")
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 2, 3], [4, 5, 6]], [1, 0])
    assert (data.ids.tolist(), data.groups.tolist()) == (["x", "y"], ["north", "south"])
    shuffled = write("c,b,a,extra,pump\n3,2,1,0,z\n", "new.csv")
    new = read(shuffled, layout=json.loads(json.dumps(data.layout)))
    assert (new.X.tolist(), new.ids.tolist(), new.y) == ([[1, 2, 3]], ["z"], None)
    with pytest.raises(DataError, match='Did you mean "verdict"'):
        read(path, label="verdikt")


def test_numbered_runs_are_channels(write):
    names = [f"{stem}_{n}" for n in range(4) for stem in ("acc_x", "acc_y")]
    data = read(write(lines([",".join(["y", *names]), "1,0,10,1,11,2,12,3,13"])))
    assert (data.channels, data.y.tolist()) == (("acc_x", "acc_y"), [1])
    assert data.X.tolist() == [[[0, 1, 2, 3], [10, 11, 12, 13]]]


def test_a_case_may_carry_its_date(write):
    frame = pd.DataFrame(np.eye(3, 30)).add_prefix("x").assign(id=[1, 2, 3], date="2024-01-01")
    assert read(write(frame.to_csv(index=False))).X.shape == (3, 30)


def test_rows_that_share_an_id_are_a_group(write):
    assert read(write(CLEAN.replace("009", "007"))).groups.tolist() == ["007", "008", "007"]


def test_without_a_header_the_label_may_be_first_last_or_absent(write):
    signal = ["0.5,1.5,2.5", "3.5,4.25,5.5", "6.5,7.25,8.5"]
    for form, labels in (("{1},{0}", [1, 2, 1]), ("{0},{1}", [1, 2, 1]), ("{0}", None)):
        data = read(write(lines(form.format(*row) for row in zip(signal, "121", strict=True))))
        assert data.X[1].tolist() == [3.5, 4.25, 5.5]
        assert labels == (data.y if data.y is None else data.y.tolist())


def test_the_longest_case_may_come_late(write):
    data = read(write(lines(["1\t.5\t.6", "2\t.5\t.6\t.7"] * 150 + ["1" + "\t.5" * 20]), "a.tsv"))
    assert [len(data.X[row]) for row in (0, 1, -1)] == [2, 3, 20]


@pytest.mark.parametrize("unequal", [False, True])
def test_a_first_reading_is_never_taken_for_a_label(write, unequal):
    rng = np.random.default_rng(0)
    cases = [rng.integers(0, 30, 40 - unequal * (row % 9)).tolist() for row in range(30)]
    labelled = write(
        lines("\t".join(map(str, [1 + row % 2, *case])) for row, case in enumerate(cases)), "a.tsv"
    )
    layout = read(labelled).layout
    assert read(labelled, layout=layout).y.tolist() == [1, 2] * 15
    new = read(write(lines("\t".join(map(str, case)) for case in cases), "b.tsv"), layout=layout)
    assert new.y is None
    assert [case.tolist() for case in new.X] == cases

    doubtful = write("\t".join(map(str, [1, *cases[0][1:]])) + "\n", "c.tsv")
    if unequal:
        with pytest.raises(DataError, match="may be a label or a reading"):
            read(doubtful, layout=layout)
    else:
        assert read(doubtful, layout=layout).X[0, 0] == 1


def test_chunks_add_up_to_the_whole(write, tmp_path):
    X = np.random.default_rng(0).normal(size=(50, 8)).round(3)
    np.save(tmp_path / "a.npy", X)
    text = write(lines(",".join(map(str, [row % 2, *case])) for row, case in enumerate(X)))
    for path in (text, tmp_path / "a.npy"):
        chunks = list(read_chunks(path, layout=read(path).layout, chunk_values=100))
        assert len(chunks) == 5
        np.testing.assert_allclose(np.concatenate([chunk.X for chunk in chunks]), X)
        assert np.concatenate([chunk.ids for chunk in chunks]).tolist() == list(range(50))


@pytest.mark.parametrize("layout", [{"length": "4"}, {"channels": [1]}, {"window": -1}, {"rate": None}, [1]])
def test_a_damaged_layout_is_named(write, layout):
    with pytest.raises(ModelError, match="layout is damaged"):
        read(write(CLEAN), layout=layout)


@pytest.mark.parametrize(
    "options",
    [{"lable": "x"}, {"rate": 0}, {"stride": 2}, {"window": 1}, {"window": "2s"}, {"encoding": "x"}],
)
def test_bad_options(write, options):
    with pytest.raises(GefxError):
        read(write(CLEAN), **options)
