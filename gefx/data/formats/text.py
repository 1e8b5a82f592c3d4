"""Opening a text file, gzipped or not."""

import gzip
import io
from pathlib import Path
from typing import IO, TextIO

from gefx.errors import DataError, SettingsError

_HEAD_BYTES = 1 << 20
_NON_ASCII = bytes(range(128, 256))


def suffix_of(path: Path) -> str:
    """The extension that names the format: ".csv" for "pumps.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_bytes(path: Path) -> IO[bytes]:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")  # type: ignore[return-value]


def open_text(path: Path, encoding: str | None) -> TextIO:
    """Open in the given encoding, or else as UTF-8, UTF-16 or Windows-1252, whichever the start is in."""
    from charset_normalizer import from_bytes

    if encoding is None:
        with open_bytes(path) as stream:
            head = stream.read(_HEAD_BYTES)
        if len(head) == _HEAD_BYTES:
            head = head.rstrip(_NON_ASCII)  # the cut may have split a character
        match = from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
        if match is None or "\0" in str(match):
            raise DataError(
                f"{path} is not text, or a format that gefx reads. If it is text, name its --encoding."
            )
        encoding = "utf-8-sig" if match.bom and match.encoding == "utf_8" else match.encoding
    try:
        "".encode(encoding)
    except LookupError as error:
        raise SettingsError(f'There is no text encoding "{encoding}".') from error
    return io.TextIOWrapper(open_bytes(path), encoding=encoding)
