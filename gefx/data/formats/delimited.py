"""Tables in text: CSV, TSV, and columns set apart by spaces."""

import csv
import io
import itertools
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gefx.data.formats.header import Row, find_start
from gefx.data.formats.text import open_text
from gefx.data.options import Options
from gefx.data.tables.cells import MISSING, is_whole, is_word
from gefx.data.tables.roles import find_roles
from gefx.data.tables.table import Table
from gefx.errors import DataError

# In the order tried: commas also stand inside numbers, and spaces inside anything.
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 200_000
_COMMA_NUMBER = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")
_POINT_NUMBER = re.compile(r"[-+]?\d*\.\d+(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_delimited(path: Path, options: Options, chunk_values: int | None = None) -> Iterator[Table]:
    """The file as one table, or as tables of about `chunk_values` cells each."""
    with open_text(path, options.encoding) as stream:
        head = _head(stream, options)
        encoding = stream.encoding
    for table in _tables(path, str(path), head, encoding, options, chunk_values):
        yield table


def table_from_text(text: str, source: str, options: Options) -> Table:
    """The table in text that is in memory already."""
    return next(_tables(text, source, _head(io.StringIO(text), options), "utf-8", options, None))


def _head(stream: Iterable[str], options: Options) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in itertools.islice(stream, options.skip_rows, None):
        lines.append(line)
        size += len(line)
        if len(lines) >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(lines) > 4):
            break
    return lines


def _tables(
    data: Path | str, source: str, head: list[str], encoding: str, options: Options, chunk_values: int | None
) -> Iterator[Table]:
    separator = options.separator or _separator(head)
    rows, ends = _split(head, separator)
    if not any(map(any, rows)):
        raise DataError(f"{source} is empty.")
    header, start = find_start(rows, options)
    body = [row for row in rows[start:] if any(row)]
    if not body:
        raise DataError(f"{source} has a header but no rows of data.")
    if header is None and options.separator is None and separator == "," and _one_comma_number(body):
        raise DataError(
            f'{source}: "{",".join(body[0])}" may be one number or two. '
            'Say which: --separator ";" for one, --separator "," for two.'
        )
    skipped = (options.skip_rows or 0) + ([0, *ends])[start]
    width = max(map(len, body if header is None else [rows[header], *body]))
    if header is None and len(head) > 4 and len(set(map(len, body))) > 1:  # the longest case may come later
        with io.StringIO(data) if isinstance(data, str) else open_text(data, encoding) as stream:
            width = max(map(len, _rows(stream, separator)))
    names = [str(number + 1) for number in range(width)] if header is None else rows[header]
    names = names + [""] * (width - len(names))
    decimal = options.decimal or _decimal(body, separator, source)
    kind = f"{_SEPARATORS.get(separator, separator)}-separated text"
    kind += " with decimal commas" * (decimal == ",") + ", no header" * (header is None)
    text_columns = _text_columns(names, body, options, source)
    arguments = {
        "sep": r"\s+" if separator == " " else separator,
        "decimal": decimal,
        "encoding": encoding,
        "skiprows": (options.skip_rows or 0) + start,
        "names": range(width),
        "dtype": dict.fromkeys(text_columns, str),
        "na_values": {column: [""] if column in text_columns else MISSING for column in range(width)},
        "chunksize": chunk_values and max(chunk_values // width, 1),
    }
    cut_off = isinstance(data, Path) and _stops_mid_line(data)
    for frame, last in _frames(io.StringIO(data) if isinstance(data, str) else data, source, arguments):
        frame.index += skipped + 1
        if (blank := frame[0].isna().to_numpy(copy=True)).any():
            blank[blank] = frame[blank].isna().all(axis=1)
            frame = frame[~blank] if blank.any() else frame
        if len(frame):
            yield Table(source, kind, names, frame, header is not None, decimal, cut_off and last)


def _frames(data: Any, source: str, arguments: dict[str, Any]) -> Iterator[tuple[Any, bool]]:
    """Each chunk, and whether it is the last. Blank lines stay, so that rows can be counted as lines."""
    import pandas as pd

    def quietly(step: Any) -> Any:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return step()

    fixed = {"header": None, "keep_default_na": False, "skip_blank_lines": False, "skipinitialspace": True}
    try:
        result = quietly(lambda: pd.read_csv(data, **fixed, **arguments))
        if not arguments["chunksize"]:
            yield result, True
            return
        with result:
            frame = quietly(lambda: next(result, None))
            while frame is not None:
                following = quietly(lambda: next(result, None))
                yield frame, following is None
                frame = following
    except pd.errors.ParserError as error:
        cause = str(error).strip().removeprefix("Error tokenizing data. C error: ")
        raise DataError(f"{source} is not a regular table: {cause}.") from error


def _separator(lines: list[str]) -> str:
    bare = [line.strip(" \n") for line in re.sub(r'"[^"]*"', "q", "".join(lines)).split("\n") if line.strip()]
    body = bare[len(bare) // 2 :]
    return next((mark for mark in _SEPARATORS if sum(mark in line for line in body) > len(body) / 2), ",")


def _rows(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and the line on which each ends."""
    reader = _rows(lines, separator)
    found = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    return [row for row, _ in found], [end for _, end in found]


def _one_comma_number(body: list[Row]) -> bool:
    return all(len(row) == 2 and _COMMA_NUMBER.fullmatch(",".join(row)) for row in body)


def _decimal(body: list[Row], separator: str, source: str) -> str:
    cells = [cell for row in body for cell in row[:500]]
    commas = [cell for cell in cells if "," in cell and _COMMA_NUMBER.fullmatch(cell)]
    if not commas or len(commas) < sum(_POINT_NUMBER.fullmatch(cell) is not None for cell in cells):
        return "."
    if separator != ";" and all(map(_THOUSANDS.fullmatch, commas)):
        raise DataError(
            f'{source}: the comma in "{commas[0]}" may mark decimals or thousands. '
            'Give --decimal "," or save the file without thousands marks.'
        )
    return ","


def _text_columns(names: list[str], body: list[Row], options: Options, source: str) -> set[int]:
    """The columns that may be labels, ids or groups. These are read as text, to keep their spelling."""
    roles, _ = find_roles(names, options, source)
    columns = {column for role, column in roles.items() if role != "time"}
    for column in {0, 1, len(names) - 1} & set(range(len(names))) - set(roles.values()):
        cells = [row[column] for row in body if column < len(row)]
        if len(set(cells)) < len(cells) or len(names) > 8:
            if all(is_whole(cell) or is_word(cell) for cell in cells):
                columns.add(column)
    return columns


def _stops_mid_line(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        return stream.read() not in b"\r\n\0"
