"""Which separator and decimal mark a text table uses, judged by its first lines."""

import csv
import re
from collections.abc import Iterable
from typing import Any

from gefx.data.formats.header import Row
from gefx.errors import DataError

# In the order tried: commas also stand inside numbers, and spaces inside anything.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space", ":": "colon"}
_COMMA_NUMBER = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")
_POINT_NUMBER = re.compile(r"[-+]?\d*\.\d+(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def find_separator(lines: list[str]) -> str:
    """csv.Sniffer would split "1,5;2,5" at its commas, and fails on cases of unequal length."""
    unquoted = re.sub(r'"[^"]*"', "q", "".join(lines))
    bare = [line.strip(" ") for line in unquoted.split("\n") if line.strip()]
    body = bare[len(bare) // 2 :]
    return next((mark for mark in "\t;|, " if sum(mark in line for line in body) > len(body) / 2), ",")


def split_rows(lines: Iterable[str], separator: str) -> Any:
    """A csv reader over the lines."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def check_not_one_column(body: list[Row], source: str) -> None:
    """A lone column with decimal commas looks like two columns of whole numbers."""
    if all(len(row) == 2 and _COMMA_NUMBER.fullmatch(",".join(row)) for row in body):
        raise DataError(
            f'{source}: "{",".join(body[0])}" may be one number or two. '
            'Say which: --separator ";" for one, --separator "," for two.'
        )


def find_decimal(body: list[Row], separator: str, source: str) -> str:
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
