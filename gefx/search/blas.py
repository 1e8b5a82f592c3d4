"""Linear algebra on one thread. Its own threads would crowd gefx's, and change a result's last digits."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_holders: list[
    Any
] = []  # the limit is the whole process's, so the first to come sets it and the last lifts it


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _lock:
        _holders.append(None if _holders else _controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            if (limit := _holders.pop()) is not None:
                limit.restore_original_limits()
