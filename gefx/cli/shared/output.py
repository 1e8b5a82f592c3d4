"""Results go to stdout or a file, and everything else to stderr."""

import csv
import json
import math
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from gefx.errors import GefxError, SettingsError
from gefx.files import PathLike, atomic_text

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def show(text: str = "") -> None:
    """Print a result."""
    with _stdout_errors():
        print(_visible(text), flush=True)


def tell(text: str) -> None:
    """Print a remark that is no result."""
    print(_visible(text), file=sys.stderr, flush=True)


def show_json(summary: Any) -> None:
    """Print strict JSON: NumPy values become plain ones, and NaN becomes null."""
    show(json.dumps(_plain(summary), indent=2))


def show_table(rows: Iterable[Sequence[object]], right: Iterable[int] = ()) -> None:
    """Print rows in columns; those at the positions in `right` are aligned right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = dict.fromkeys(right, str.rjust)
    for row in cells:
        padded = (aligns.get(column, str.ljust)(cell, widths[column]) for column, cell in enumerate(row))
        show("  ".join(padded).rstrip())


def check_output(path: PathLike | None, *inputs: PathLike | None) -> None:
    """Refuse, before any long work, an output that is one of the inputs or cannot be written."""
    if path is None:
        return
    target = Path(path)
    try:
        for source in (Path(each) for each in inputs if each is not None):
            exist = target.exists() and source.exists()
            if target.samefile(source) if exist else target.resolve() == source.resolve():
                raise SettingsError(f"Writing to {target} would destroy {source}. Choose another name.")
            if source.is_dir() and target.is_file() and target.resolve().is_relative_to(source.resolve()):
                raise SettingsError(f"{target} is in the data folder {source}. Choose another place.")
        if target.is_dir():
            raise SettingsError(f"{target} is a folder. Give the name of a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise SettingsError(f"Cannot write {target}: it is read-only.")
        if target.is_file() or not target.exists():
            tempfile.TemporaryFile(dir=target.resolve().parent).close()
    except OSError as error:
        raise SettingsError(f"Cannot write {target}: {error.strerror or error}.") from error


@contextmanager
def csv_output(path: PathLike | None) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Gives a function that writes rows, from columns by name; its first call writes the header too.

    Without a path the rows go to stdout. A file takes the place of an earlier one only when it is whole.
    """
    with _stdout_errors(), nullcontext(sys.stdout) if path is None else atomic_text(path) as stream:
        writer = csv.writer(stream, lineterminator="\n")
        headed = False

        def write(columns: Mapping[str, Any]) -> None:
            nonlocal headed
            if not headed:
                writer.writerow(map(_as_text, columns))
                headed = True
            writer.writerows(zip(*map(_cells, columns.values()), strict=True))
            stream.flush()

        yield write


def _cells(column: Any) -> Iterable[Any]:
    kind = column.dtype.kind if hasattr(column, "dtype") else "O"
    if kind == "M":
        coarse = (column.astype(f"datetime64[{unit}]") for unit in ("s", "ms", "us", "ns"))
        return next(times for times in coarse if (times == column).all()).astype(str).tolist()
    values = column.tolist() if hasattr(column, "tolist") else column
    return values if kind in "biuf" else map(_as_text, values)


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell such as "=1+1" as a formula; an apostrophe keeps it text."""
    runs = isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def _visible(text: str) -> str:
    """Labels come from files, and must not steer the terminal."""
    return _CONTROLS.sub(lambda control: f"\\x{ord(control[0]):02x}", text)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


@contextmanager
def _stdout_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        sys.stdout = None  # or Python would try the write again as it exits, and complain
        raise GefxError(f"Cannot write the output: {error.strerror or error}.") from error
