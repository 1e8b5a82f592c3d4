"""Parquet and xlsx, through their extras."""

import zipfile
from dataclasses import replace
from pathlib import Path

from gefx.data.formats.delimited import table_from_text
from gefx.data.names import listing
from gefx.data.options import Options
from gefx.data.tables.table import Table
from gefx.errors import DataError, import_extra


def read_parquet(path: Path, options: Options) -> Table:
    arrow = import_extra("pyarrow", "parquet")
    try:
        frame = import_extra("pyarrow.parquet", "parquet").read_table(path).to_pandas()
    except (arrow.ArrowException, ValueError) as error:
        raise DataError(f"{path} is not a whole Parquet file: {error}") from error
    if frame.empty:
        raise DataError(f"{path} is empty.")
    if type(frame.index).__name__ != "RangeIndex" or frame.index.name:
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name).strip() for name in frame.columns]
    frame.columns, frame.index = range(len(names)), range(1, len(frame) + 1)
    for column, name in enumerate(names):
        if frame[column].dtype == object and hasattr(frame[column].iloc[0], "shape"):
            raise DataError(
                f'{path}: column "{name}" holds lists. Save a number to a cell (DataFrame.explode).'
            )
    return Table(str(path), "Parquet", names, frame, unit="row")


def read_xlsx(path: Path, options: Options) -> Table:
    """A sheet is treated as the text that it shows, since people lay both out in the same ways."""
    import pandas as pd

    import_extra("openpyxl", "excel")
    try:
        with pd.ExcelFile(path, engine="openpyxl") as book:
            if options.sheet not in (None, *book.sheet_names):
                raise DataError(f'there is no sheet "{options.sheet}", only {listing(book.sheet_names)}')
            for sheet in [options.sheet] if options.sheet else book.sheet_names:
                cells = pd.read_excel(book, sheet, header=None, dtype=object, keep_default_na=False)
                if sum(isinstance(cell, int | float) for cell in cells.iloc[-20:].to_numpy().flat) > 2:
                    break  # the first with numbers, past any cover sheet
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise DataError(f"{path} cannot be read as a workbook: {error}.") from error
    text = cells.to_csv(header=False, index=False)
    table = table_from_text(text, str(path), replace(options, separator=","))
    return replace(table, kind=f'sheet "{sheet}"', unit="row")
