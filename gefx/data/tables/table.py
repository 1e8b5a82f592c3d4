"""A table whose columns are handed out as numbers or as text, with the place of any bad cell."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from gefx.data.classes import checked_labels
from gefx.data.labels import tidy_text
from gefx.data.names import listing
from gefx.data.tables.cells import MISSING, is_numeric, mostly_words
from gefx.errors import DataError

if TYPE_CHECKING:
    import pandas as pd

_SAMPLE_ROWS = 200


@dataclass
class Table:
    """`frame` has columns 0, 1, ... and its index counts the lines of the file.

    Without a header, `names` are "1", "2", ... `cut_off` says that the file stops without a line end.
    """

    source: str
    kind: str
    names: list[str]
    frame: "pd.DataFrame"
    headed: bool = True
    decimal: str = "."
    cut_off: bool = False
    unit: str = "line"
    _coded: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    def place(self, row: int, column: int | None = None) -> str:
        """For messages: 'pumps.csv, line 14, column "t37"'."""
        where = f"{self.source}, {self.unit} {self.frame.index[row]}"
        if column is None:
            return where
        named = self.headed and self.names[column]
        return f'{where}, column "{named}"' if named else f"{where}, column {column + 1}"

    def sample(self, column: int) -> list[str]:
        """The first cells that are not empty, as text."""
        cells = self.frame[column].iloc[:_SAMPLE_ROWS].dropna()
        if cells.empty:
            cells = self.frame[column].dropna().iloc[:_SAMPLE_ROWS]
        return [str(cell).strip() for cell in cells.tolist()]

    def worded(self, columns: list[int]) -> set[int]:
        """Those of the columns that hold words, or dates, rather than numbers."""
        return {column for column in self._unparsed(columns) if mostly_words(self.sample(column))}

    def numeric(self, columns: list[int]) -> list[int]:
        """The columns that are meant as signal: all but those with a name and hardly a number."""
        worded = self.worded(columns) if self.headed else set()
        for column in list(worded):
            cells = self.frame[column].iloc[:: max(len(self) // _SAMPLE_ROWS, 1)].dropna().astype(str)
            if sum(map(is_numeric, cells)) > len(cells) / 4:
                worded.remove(column)
        return [column for column in columns if column not in worded]

    def no_numbers(self) -> DataError:
        return DataError(f"{self.source} has no columns of numbers. It has {listing(self.names)}.")

    def numbers(self, columns: list[int]) -> np.ndarray:
        """(rows, columns) of floats, with NaN for what is missing."""
        parsed = {column: self._parse(column) for column in self._unparsed(columns)}
        frame = self.frame.copy(deep=False)
        for column, values in parsed.items():
            frame[column] = values
        first, count = columns[0], len(columns)
        in_order = columns == list(range(first, first + count))
        return frame.iloc[:, slice(first, first + count) if in_order else columns].to_numpy(
            dtype=np.float64, na_value=np.nan
        )

    def coded(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """The column's distinct texts, in order of appearance, and each row's place among them."""
        import pandas as pd

        if column not in self._coded:
            codes, found = pd.factorize(self.frame[column], use_na_sentinel=False)
            if found.dtype.kind == "f" and found.hasnans and (found.dropna() % 1 == 0).all():
                found = found.astype("Int64")  # an empty cell has turned integers into floats
            cells = np.where(pd.isna(found), "", found.to_numpy(dtype=object)).tolist()
            texts = np.array(tidied := list(map(tidy_text, cells)), dtype=object)
            if tidied != cells:
                merged, texts = pd.factorize(texts)
                codes = merged[codes]
            self._coded[column] = texts.astype(str), codes
        return self._coded[column]

    def texts(self, column: int) -> np.ndarray:
        found, codes = self.coded(column)
        return found[codes]

    def filled(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """As `coded`, for a column that no row may leave empty."""
        found, codes = self.coded(column)
        if (empty := found == "").any():
            raise DataError(f"{self.place(int(empty[codes].argmax()), column)}: the cell is empty.")
        return found, codes

    def labels(self, column: int, strict: bool, rows: np.ndarray | None = None) -> np.ndarray | None:
        """The label of each row, or of each of `rows`: see `checked_labels`."""
        found, codes = self.coded(column)
        chosen = np.arange(len(codes)) if rows is None else rows
        return checked_labels(found, codes[chosen], lambda row: self.place(chosen[row], column), strict)

    def _unparsed(self, columns: list[int]) -> list[int]:
        dtypes = self.frame.dtypes.tolist()
        return [column for column in columns if dtypes[column].kind not in "biuf"]

    def _parse(self, column: int) -> np.ndarray:
        found, codes = self.coded(column)
        values = np.empty(len(found))
        for code, cell in enumerate(found.tolist()):
            try:
                values[code] = self._number(cell)
            except ValueError:
                hint = " Write it as -1234.5, or with --decimal , as -1234,5." * is_numeric(cell)
                where = self.place(int((codes == code).argmax()), column)
                raise DataError(f'{where}: expected a number, found "{cell[:60]}".{hint}') from None
        return values[codes]

    def _number(self, cell: str) -> float:
        if cell in MISSING:
            return np.nan
        if "_" in cell or (self.decimal == "," and "." in cell):
            raise ValueError(cell)
        return float(cell.replace(self.decimal, ".").replace("\u2212", "-"))
