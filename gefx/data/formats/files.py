"""Which reader a file goes to, and one message for whatever stops it from being read."""

import csv
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gefx.data.formats.archive import read_arff, read_ts
from gefx.data.formats.arrays import read_arrays
from gefx.data.formats.delimited import read_delimited
from gefx.data.formats.sheets import read_parquet, read_xlsx
from gefx.data.formats.text import suffix_of
from gefx.data.options import Options
from gefx.data.recordings import Recordings
from gefx.data.tables.interpret import interpret
from gefx.data.tables.table import Table
from gefx.errors import DataError, suggest

SERIES_READERS = {".ts": read_ts, ".arff": read_arff, ".npy": read_arrays, ".npz": read_arrays}
TABLE_READERS = {".parquet": read_parquet, ".pq": read_parquet, ".xlsx": read_xlsx, ".xlsm": read_xlsx}
SUFFIXES = {*SERIES_READERS, *TABLE_READERS, ".csv", ".tsv", ".txt", ".dat"}


def read_file(path: Path, options: Options) -> Recordings:
    with reading(path):
        reader = SERIES_READERS.get(suffix_of(path))
        return reader(path, options) if reader else interpret(read_table(path, options), options)


def read_table(path: Path, options: Options) -> Table:
    reader = TABLE_READERS.get(suffix_of(path))
    return reader(path, options) if reader else next(read_delimited(path, options))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        if not path.exists():
            beside = [other.name for other in path.parent.glob("*")]
            raise DataError(f"There is no file {path}.{suggest(path.name, beside)}")
        if not path.is_file():
            raise DataError(f"{path} is not a regular file. Save the data to one first.")
        if not path.stat().st_size:
            raise DataError(f"{path} is empty.")
        yield
    except UnicodeError as error:
        raise DataError(
            f"{path} is not in the encoding that it began in, or was given. Name it, as in --encoding cp1252."
        ) from error
    except (EOFError, zlib.error, csv.Error) as error:
        raise DataError(f"{path} is damaged or cut short: {error}.") from error
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from error
