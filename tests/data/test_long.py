import numpy as np
import pandas as pd
import pytest

from gefx.data import read
from gefx.errors import DataError

X = np.random.default_rng(0).normal(size=(3, 2, 10)).round(3)
TICKS = np.tile(np.arange(10), 3)
MOMENTS = pd.Timestamp("2024-03-31 23:59:59.5") + pd.to_timedelta(TICKS * 100, "ms")


def frame(**columns):
    signal = {"acc x": X[:, 0].ravel(), "y": X[:, 1].ravel()}
    named = {"id": np.repeat([1, 2, 10], 10), "time": TICKS, "label": np.repeat(["ok", "bad", "ok"], 10)}
    return pd.DataFrame(
        {name: value for name, value in (named | signal | columns).items() if value is not None}
    )


@pytest.fixture
def load(write):
    return lambda table, **options: read(write(table.to_csv(index=False)), **options)


@pytest.mark.parametrize(
    ("columns", "rate"),
    [
        ({}, None),
        ({"time": None, "sample": TICKS}, None),
        ({"time": TICKS / 10}, 10),
        ({"time": None, "Time (ms)": TICKS * 100}, 10),
        ({"time": 1_700_000_000_000_000_000 + TICKS * 10**8}, 10),
        ({"time": MOMENTS}, 10),
        ({"time": [moment.isoformat() for moment in MOMENTS]}, 10),
        ({"time": [moment.tz_localize("Etc/GMT-2").isoformat() for moment in MOMENTS]}, 10),
        ({"time": MOMENTS.strftime("%H:%M:%S.%f"), "date": MOMENTS.strftime("%Y-%m-%d")}, 10),
        ({"time": [f"10:00:0{tick}" for tick in TICKS]}, 1),
    ],
)
def test_unsorted_rows_are_put_in_order(load, columns, rate):
    data = load(frame(**columns).sample(frac=1, random_state=0))
    np.testing.assert_allclose(data.X, X)
    assert (data.ids.tolist(), data.y.tolist()) == ([1, 2, 10], ["ok", "bad", "ok"])
    assert (data.channels, data.rate) == (("acc x", "y"), rate)


def test_other_dates_need_their_form(load):
    table = frame(time=MOMENTS.strftime("%d/%m/%Y %H:%M:%S.%f"))
    with pytest.raises(DataError, match=r'line 2, column "time".*--time-format'):
        load(table)
    assert load(table, time_format="%d/%m/%Y %H:%M:%S.%f").rate == 10


def test_a_time_column_of_any_name_is_no_signal(load):
    table = frame(time=None)
    table.insert(1, "Zeit", TICKS / 10)
    assert (load(table).channels, load(table).rate) == (("acc x", "y"), 10)


def test_many_numbered_channels_stay_channels(load):
    assert load(frame(**{f"x{n}": X[:, 0].ravel() for n in range(30)})).X.shape == (3, 32, 10)


def test_a_missing_row_is_a_gap_in_any_batch(load):
    data = load(frame().drop(index=14))
    assert np.argwhere(np.isnan(data.X)).tolist() == [[1, 0, 4], [1, 1, 4]]
    sparse = load(frame().iloc[[0, 2, 3, 5, 7, 9]], layout=data.layout)
    assert np.flatnonzero(np.isnan(sparse.X[0, 0])).tolist() == [1, 4, 6, 8]


def test_unequal_lengths(load):
    assert [case.shape for case in load(frame().iloc[:26]).X] == [(2, 10), (2, 10), (2, 6)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (frame().iloc[[*range(30), 12]], 'line 32: "2" has the same time here as in line 14'),
        (frame(label=["ok"] * 5 + ["bad"] * 25), 'line 7, column "label": the label of "1" changes'),
        (frame(y=["oops", *range(29)]), 'line 2, column "y": expected a number'),
        (frame(y=["ERR"] * 20 + [1] * 10), 'expected a number, found "ERR"'),
        (frame(id=[None] + ["a"] * 29), 'line 2, column "id": the cell is empty'),
        (frame(time=[*TICKS[:-1], 10**12]), 'most of "10" is missing'),
    ],
)
def test_mistakes_are_refused_with_their_place(load, table, message):
    with pytest.raises(DataError, match=message):
        load(table)


def test_a_label_may_stand_once(load):
    assert load(frame(label=np.where(TICKS == 3, frame()["label"], ""))).y.tolist() == ["ok", "bad", "ok"]


def test_each_subject_may_number_its_own_trials(load):
    data = load(frame(id=np.repeat([1, 2, 1], 10), subject=np.repeat(["ann", "ann", "bo"], 10)))
    assert (data.ids.tolist(), data.groups.tolist()) == (["ann/1", "ann/2", "bo/1"], ["ann", "ann", "bo"])


@pytest.mark.parametrize(
    "labels", ["id,label\n10,c\n1,a\n2,b\n", "2,b\n10,c\n1,a\n", "id;Urteil\n1;a\n2;b\n10;c\n", "a\nb\nc\n"]
)
def test_labels_in_a_second_file(load, write, labels):
    assert load(frame(label=None), labels=write(labels, "second.csv")).y.tolist() == ["a", "b", "c"]


def test_labels_beside_the_data_are_found_and_must_be_complete(load, write):
    write("id,label\n1,a\n2,b\n", "data_labels.csv")
    with pytest.raises(DataError, match='no label for "10"'):
        load(frame(label=None))
    assert load(frame(label=None), layout=load(frame()).layout).y is None


def test_channels_match_by_name_in_any_order(load):
    layout = load(frame()).layout
    new = frame(label=None, spare=1.0).rename(columns={"acc x": "ACC_X"}).iloc[:, ::-1]
    np.testing.assert_allclose(load(new, layout=layout).X, X)
    with pytest.raises(DataError, match=r'lacks the channel.*"y"'):
        load(frame(y=None), layout=layout)


def test_positions_are_remembered_without_a_header(write):
    table = frame()
    layout = read(write(table.to_csv(index=False, header=False)), id=1, time=2, label=3).layout
    for new in (table, table.drop(columns="label")):
        np.testing.assert_allclose(read(write(new.to_csv(index=False, header=False)), layout=layout).X, X)


def test_windows_inherit_from_their_recording(load):
    data = load(frame(time=MOMENTS), window="0.4s", stride=3)
    np.testing.assert_allclose(data.X, [case[:, at : at + 4] for case in X for at in (0, 3, 6)])
    assert data.y.tolist() == ["ok"] * 3 + ["bad"] * 3 + ["ok"] * 3
    assert data.groups.tolist() == data.recordings.tolist() == [1, 1, 1, 2, 2, 2, 10, 10, 10]
    assert (data.ids[4], data.spans[4].tolist(), data.starts[4]) == ("2@3", [3, 7], MOMENTS[3])
    assert load(frame(time=MOMENTS), layout=data.layout).X.shape == (9, 2, 4)


def test_windows_with_two_labels_are_scored_but_not_trained_on(load):
    log = pd.DataFrame({"v": X.ravel(), "state": np.repeat(["on", "off"], [22, 38])})
    data = load(log, window=10, rate=5)
    assert (data.starts.tolist(), data.y.tolist()) == ([0, 2, 6, 8, 10], ["on", "on", "off", "off", "off"])
    assert len(load(log, layout=data.layout)) == 6


def test_no_window_bridges_a_long_break(load):
    times = np.r_[0:30, 10**9 : 10**9 + 30]
    data = load(pd.DataFrame({"time": times, "v": X.ravel()}), window=10)
    assert data.starts.tolist()[:3] == [0, 10, 20]
    assert data.starts[3] >= 10**9 - 5


def test_a_recording_shorter_than_the_window_is_named(load):
    with pytest.raises(DataError, match='Recording "10" has 6 points'):
        load(frame().iloc[:26], window=8)
