"""Threads over compiled kernels."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from gefx.errors import SettingsError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn: None is one, -1 is every core, -2 all but one."""
    if n_jobs is None or n_jobs == 1:
        return 1
    if n_jobs == 0 or isinstance(n_jobs, bool) or not hasattr(n_jobs, "__index__"):
        raise SettingsError(f"n_jobs must be a count of cores, or -1 for all of them; got {n_jobs!r}.")
    from joblib import cpu_count

    return int(min(n_jobs, cpu_count()) if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs))


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """A forked child has none of its parent's threads, so each process has its own pool."""
    return ThreadPoolExecutor(threads, thread_name_prefix="gefx")


def in_threads(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterable[Result]:
    """`map`, on several threads. The function must not use threads itself."""
    return map(function, items) if threads == 1 else _pool(os.getpid(), threads).map(function, items)
