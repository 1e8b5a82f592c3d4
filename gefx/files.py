"""Writing files so that a failure or a kill leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gefx.errors import GefxError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_text(path: PathLike) -> Iterator[TextIO]:
    """Open a UTF-8 file that takes the place of `path` only once the block has finished."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            with Path(path).open("w", encoding="utf-8", newline="") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
        try:
            with draft.open("x", encoding="utf-8", newline="") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GefxError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_text(path: PathLike, text: str) -> None:
    """Write a whole file atomically."""
    with atomic_text(path) as stream:
        stream.write(text)
