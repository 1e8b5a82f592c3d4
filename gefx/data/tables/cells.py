"""What a cell of text holds."""

import re

MISSING = (
    "",
    "?",
    "NA",
    "na",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "NAN",
    "-nan",
    "NULL",
    "null",
    "None",
)

# Wider than what is read as a number: "1 234,5" or "(12)" in a column of signal must be refused, where a
# column of words is passed over.
_NUMERIC = re.compile(
    r"[-+\u2212($\u20ac\s]*(?:[.,]?\d[\d.,'\s]*(?:e[-+\u2212]?\d+)?|inf|infinity)[-)%\s]*", re.I
)


def is_numeric(cell: str) -> bool:
    """Whether the cell is meant as a number, in whatever spelling."""
    return len(cell) < 400 and _NUMERIC.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell not in MISSING and not is_numeric(cell)


def mostly_words(cells: list[str]) -> bool:
    return sum(map(is_word, cells)) > sum(map(is_numeric, cells))


def is_whole(cell: str) -> bool:
    try:
        return float(cell.replace(",", ".")).is_integer()
    except ValueError:
        return False
