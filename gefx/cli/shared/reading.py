"""The options that say how to read data, and the line that says how it was read."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from gefx.cli.shared.groups import option_maker
from gefx.cli.shared.output import tell
from gefx.data import Dataset, read, read_chunks
from gefx.data.formats.label_file import labels_beside
from gefx.data.labels import encode
from gefx.errors import DataError

_option = option_maker("Reading data")


@dataclass(frozen=True)
class Reading:
    """The keywords of `gefx.read`."""

    label: Annotated[
        str | None, _option("--label", "COLUMN", "Name, number from 1, first, last or none.")
    ] = None
    id: Annotated[str | None, _option("--id", "COLUMN", "The column that names each case or recording.")] = (
        None
    )
    group: Annotated[str | None, _option("--group", "COLUMN", "Subject or machine; no fold splits one.")] = (
        None
    )
    time: Annotated[str | None, _option("--time", "COLUMN", "The time column of a long table.")] = None
    labels: Annotated[Path | None, _option("--labels", "FILE", "A second file with the labels.")] = None
    channels: Annotated[str | None, _option("--channels", "A,B", "The channels to keep, or their names.")] = (
        None
    )
    ignore: Annotated[str | None, _option("--ignore", "A,B", "Columns that are not signal.")] = None
    table: Annotated[str | None, _option("--table", "wide|long", "A case to a row, or a point to a row.")] = (
        None
    )
    window: Annotated[str | None, _option("--window", "N", "Cut recordings into cases: 256 or 2s.")] = None
    stride: Annotated[str | None, _option("--stride", "N", "Step between windows; default: a window.")] = None
    rate: Annotated[float | None, _option("--rate", "HZ", "Sampling rate; default: from the times.")] = None
    header: Annotated[bool | None, _option("--header/--no-header", None, "Whether there is a header.")] = None
    skip_rows: Annotated[int | None, _option("--skip-rows", "N", "Lines to pass over at the top.")] = None
    separator: Annotated[str | None, _option("--separator", "CHAR", "Between cells: , ; | tab space.")] = None
    decimal: Annotated[str | None, _option("--decimal", "CHAR", "The decimal mark: . or ,")] = None
    encoding: Annotated[str | None, _option("--encoding", "NAME", "Of a text file, such as cp1251.")] = None
    time_format: Annotated[str | None, _option("--time-format", "FORM", "Such as '%d/%m/%Y %H:%M'.")] = None
    sheet: Annotated[str | None, _option("--sheet", "NAME", "The sheet of a workbook.")] = None
    channels_last: Annotated[
        bool | None, _option("--channels-last", None, "An array is (cases, time, channels).")
    ] = None

    def read(self, source: str, layout: dict[str, Any] | None = None) -> Dataset:
        """Read the data, with a model's layout if there is one, and say in a line what was read."""
        data = self.read_quietly(source, layout)
        tell(f"{source}: {summary(data)}")
        return data

    def read_quietly(self, source: str, layout: dict[str, Any] | None = None) -> Dataset:
        return read(source, layout=layout, **asdict(self))

    def read_test(self, source: str | None, training: Dataset, labels: Path | None = None) -> Dataset | None:
        """The labelled data of --test, read as the training data was; or else the data's own test split."""
        if source is None:
            return training.test
        # The layout carries the columns over. The training labels must never be attached to test cases.
        in_layout = dict.fromkeys(("id", "group", "time", "ignore", "channels"))
        layout = {
            name: value for name, value in training.layout.items() if (name, value) != ("label", "none")
        }
        reading = replace(self, **in_layout, label=self.label if labels else None, labels=labels)
        return require_labels(reading.read(source, layout), source)

    def chunks(self, source: str, layout: dict[str, Any]) -> Iterator[Dataset]:
        return read_chunks(source, layout=layout, **asdict(self))

    def files(self, *sources: str | Path | None) -> list[Path]:
        """Every path that reading these may open, for `check_output`."""
        paths = [Path(source) for source in sources if source is not None]
        return [path for path in (*paths, self.labels, *map(labels_beside, paths)) if path is not None]


def require_labels(data: Dataset, source: str) -> Dataset:
    if data.y is None:
        raise DataError(
            f"A score needs a label for every case, and {source} has none or lacks some. Name their column "
            "with --label, or their file with --labels (for --test: --test-labels)."
        )
    return data


def summary(data: Dataset) -> str:
    """Such as: 88 cases, 6 channels, 15 points, 4 classes (long table in ...; id from column "id")."""
    facts = describe(data)
    shortest, longest = facts["min_length"], facts["max_length"]
    parts = [
        counted(len(data), "case" if data.spans is None else "window"),
        counted(facts["n_channels"], "channel") if facts["n_channels"] > 1 else "",
        counted(longest, "point") if shortest == longest else f"{shortest} to {longest} points",
        f"{data.rate:g} Hz" if data.rate else "",
        counted(len(facts["labels"]), "label") if facts["labels"] else "no labels",
        counted(facts["groups"], "group") if facts["groups"] else "",
        counted(facts["gaps"], "missing point") + " filled" if facts["gaps"] else "",
    ]
    return f"{', '.join(filter(None, parts))} ({'; '.join(data.notes)})"


def describe(data: Dataset) -> dict[str, Any]:
    """What the data holds, in a form for JSON."""
    lengths = [case.shape[-1] for case in data.X]
    labels, codes = encode([] if data.y is None else data.y)
    return {
        "cases": len(data),
        "n_channels": len(np.atleast_2d(data.X[0])),
        "channels": data.channels,
        "min_length": min(lengths),
        "max_length": max(lengths),
        "rate": data.rate,
        "labels": dict(zip(map(str, labels), np.bincount(codes).tolist(), strict=True)),
        "groups": 0 if data.groups is None else len(encode(data.groups)[0]),
        "gaps": sum(int(np.count_nonzero(np.isnan(case))) for case in data.X),
    }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
