"""Tables in text: CSV, TSV, and columns set apart by spaces."""

import io
import itertools
import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from gefx.data.formats import dialect
from gefx.data.formats.header import Row, find_start
from gefx.data.formats.text import open_text
from gefx.data.labels import is_plain_integer
from gefx.data.options import Options
from gefx.data.tables.cells import MISSING, is_whole, is_word
from gefx.data.tables.roles import find_roles
from gefx.data.tables.table import Table
from gefx.errors import DataError

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 200_000
_WIDE_COLUMNS, _LARGE_BYTES, _FEWEST_ROWS = 100, 20_000_000, 200


@dataclass
class _Start:
    """What the first lines show. `skipped` counts the rows above the data, and `lines` their lines."""

    separator: str
    decimal: str
    names: list[str]
    headed: bool
    body: list[Row]
    skipped: int
    lines: int


def read_delimited(path: Path, options: Options, chunk_values: int | None = None) -> Iterator[Table]:
    """The file as one table, or as tables of about `chunk_values` cells each."""
    with open_text(path, options.encoding) as stream:
        start = _read_start(stream, str(path), options)
        encoding = stream.encoding
    large = path.stat().st_size > _LARGE_BYTES
    arguments = _arguments(start, str(path), options, large) | {"encoding": encoding}
    if chunk_values:
        # pandas pays for every column of every chunk, so very long cases must not come a few at a time.
        fewest = _FEWEST_ROWS if len(start.names) > _WIDE_COLUMNS else 1
        arguments["chunksize"] = max(chunk_values // len(start.names), fewest)
    with path.open("rb") as raw:
        raw.seek(-1, os.SEEK_END)
        cut_off = raw.read() not in b"\r\n\0" and path.suffix.lower() != ".gz"
    return _tables(path, str(path), start, arguments, cut_off)


def table_from_text(text: str, source: str, options: Options) -> Table:
    """The table in text that is in memory already."""
    start = _read_start(io.StringIO(text), source, options)
    return next(_tables(io.StringIO(text), source, start, _arguments(start, source, options, False), False))


def _read_start(stream: TextIO, source: str, options: Options) -> _Start:
    head: list[str] = []
    for line in itertools.islice(stream, options.skip_rows, None):
        head.append(line)
        if len(head) >= _SAMPLE_LINES or (len(head) > 4 and sum(map(len, head)) > _SAMPLE_CHARACTERS):
            break
    separator = options.separator or dialect.find_separator(head)
    reader = dialect.split_rows(head, separator)
    numbered = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    rows = [row for row, _ in numbered]
    if not any(map(any, rows)):
        raise DataError(f"{source} is empty.")
    header, first = find_start(rows, options)
    body = [row for row in rows[first:] if any(row)]
    if not body:
        raise DataError(f"{source} has a header but no rows of data.")
    width = max(map(len, body))
    if options.separator is None and separator == "," and (header is None or len(rows[header]) == 1):
        dialect.check_not_one_column(body, source)
    if header is None and len(set(map(len, body))) > 1:  # the longest case may come later
        width = max(width, max(map(len, dialect.split_rows(stream, separator)), default=0))
    names = [str(number + 1) for number in range(width)] if header is None else rows[header]
    skipped = options.skip_rows or 0
    return _Start(
        separator,
        options.decimal or dialect.find_decimal(body, separator, source),
        names + [""] * (width - len(names)),
        header is not None,
        body,
        skipped + first,
        skipped + (numbered[first - 1][1] if first else 0),
    )


def _arguments(start: _Start, source: str, options: Options, large: bool) -> dict[str, Any]:
    """For pandas. Blank lines stay, so that rows can be counted as lines."""
    roles, free = find_roles(start.names, start.headed, options, source)
    width = len(start.names)

    def all_cells(column: int, test: Callable[[str], bool]) -> bool:
        return all(test(row[column]) for row in start.body if column < len(row))

    # Labels, ids and groups are read as text, to keep their spelling; "None" may well be a label.
    texts = {column for role, column in roles.items() if role != "time"}
    if not start.headed:
        edges = {*free[:2], *free[-1:]}
        texts |= {
            column
            for column in edges
            if all_cells(column, lambda cell: is_whole(cell) or is_word(cell) or cell == "None")
        }
    arguments: dict[str, Any] = {
        "sep": r"\s+" if start.separator == " " else start.separator,
        "decimal": start.decimal,
        "header": None,
        "skiprows": start.skipped,
        "names": range(width),
        "keep_default_na": False,
        "skip_blank_lines": False,
        "skipinitialspace": True,
    }
    if width > _WIDE_COLUMNS:  # any setting by column would cost pandas dearly; converters cost little
        return arguments | {"na_values": MISSING, "converters": dict.fromkeys(texts, _as_text)}
    arguments["na_values"] = {column: [""] if column in texts else MISSING for column in range(width)}
    # A dtype doubles the time for many rows, and words and plain integers keep their spelling without one.
    if large and all(
        all_cells(column, is_plain_integer) or all_cells(column, _stays_text) for column in texts
    ):
        return arguments
    return arguments | {"dtype": dict.fromkeys(texts, str)}


def _as_text(cell: str) -> str | None:
    """A space, which `Table` strips again, keeps a label such as "None" from being taken as missing."""
    return f"{cell} " if cell and cell in MISSING else cell or None


def _stays_text(cell: str) -> bool:
    return is_word(cell) and cell.lower() not in ("true", "false")


def _tables(
    data: Any, source: str, start: _Start, arguments: dict[str, Any], cut_off: bool
) -> Iterator[Table]:
    kind = f"{dialect.SEPARATORS[start.separator]}-separated text"
    kind += " with decimal commas" * (start.decimal == ",") + " without a header" * (not start.headed)
    frames = _frames(data, source, arguments)
    following, found = next(frames, None), False
    while (frame := following) is not None:
        following = next(frames, None)
        frame.index += start.lines + 1
        if (blank := frame[0].isna().to_numpy(copy=True)).any():
            blank[blank] = frame[blank].isna().all(axis=1)
            frame = frame[~blank]
        if len(frame):
            ends_open = cut_off and following is None
            yield Table(source, kind, start.names, frame, start.headed, start.decimal, ends_open)
            found = True
    if not found:
        raise DataError(f"{source} has no values: every cell is missing.")


def _frames(data: Any, source: str, arguments: dict[str, Any]) -> Iterator[Any]:
    import pandas as pd

    def quietly(step: Callable[[], Any]) -> Any:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return step()

    try:
        result = quietly(lambda: pd.read_csv(data, **arguments))
        if "chunksize" not in arguments:
            yield result
            return
        with result:
            while (frame := quietly(lambda: next(result, None))) is not None:
                yield frame
    except pd.errors.ParserError as error:
        cause = str(error).strip().removeprefix("Error tokenizing data. C error: ")
        raise DataError(f"{source} is not a regular table: {cause}.") from error
