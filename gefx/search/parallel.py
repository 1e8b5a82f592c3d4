"""Independent pieces of work, through joblib: on threads, on processes, or on a Dask cluster."""

import os
import socket
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from gefx.compute.threads import thread_count
from gefx.registry import Plugin, users_own
from gefx.registry.catalogue import adopt


def _here() -> tuple[str, int]:
    return socket.gethostname(), os.getpid()


def _carry(
    origin: tuple[str, int], plugins: list[Plugin], function: Callable[..., Any], *arguments: Any
) -> Any:
    if origin != _here():
        adopt(plugins)
    return function(*arguments)


def backend_chosen() -> bool:
    """Whether the caller has sent joblib's work to a cluster."""
    from joblib.parallel import get_active_backend

    return "dask" in type(get_active_backend()[0]).__name__.lower()


def run_all(
    function: Callable[..., Any],
    tasks: Sequence[tuple[Any, ...]],
    n_jobs: int | None,
    prefer: str = "threads",
) -> Iterator[Any]:
    """`function(*task)` for each task, in order. The user's plugins go along to other processes."""
    if thread_count(n_jobs) == 1 and not backend_chosen():
        return (function(*task) for task in tasks)
    from joblib import Parallel, delayed

    jobs = -1 if backend_chosen() else thread_count(n_jobs)
    calls = (delayed(_carry)(_here(), users_own(), function, *task) for task in tasks)
    return Parallel(jobs, prefer=prefer, return_as="generator", batch_size=1)(calls)
