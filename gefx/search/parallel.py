"""Independent pieces of work, through joblib: on threads, on processes, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gefx.compute.threads import thread_count
from gefx.errors import GefxWarning
from gefx.grammar import load_grammar
from gefx.registry.catalogue import adopt
from gefx.registry.luggage import here, packed_plugins, unpacked
from gefx.search.settings import Settings


@dataclass
class _Carried:
    """A function that takes the user's plugins along when it is sent to another process."""

    function: Callable[..., Any]
    origin: tuple[str, int]
    packed: bytes | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Carried, (self.function, self.origin, self.packed or packed_plugins())

    def __call__(self, *arguments: Any) -> Any:
        if self.packed and self.origin != here():
            adopt(unpacked(self.packed))
            warnings.simplefilter("ignore", GefxWarning)  # the caller checked the same settings, and warned
        return self.function(*arguments)


def portable(settings: Settings) -> Settings:
    """With the user's grammar read here, since a worker may not see the same files."""
    return settings if settings.grammar is None else replace(settings, grammar=load_grammar(settings.grammar))


def _dask_backend() -> Any:
    from joblib.parallel import get_active_backend

    backend = get_active_backend()[0]
    return backend if "dask" in type(backend).__name__.lower() else None


def backend_chosen() -> bool:
    """Whether the caller has sent joblib's work to a cluster."""
    return _dask_backend() is not None


def run_all(
    function: Callable[..., Any],
    tasks: Sequence[tuple[Any, ...]],
    n_jobs: int | None,
    prefer: str = "threads",
) -> Generator[Any, None, None]:
    """`function(*task)` for each task, in order. Closing the generator drops the tasks that are left."""
    carried = _Carried(function, here())
    if (backend := _dask_backend()) is not None:
        from gefx.search.cluster import run_on_cluster

        with backend.retrieval_context():  # within a Dask task, this frees its thread for the ones it awaits
            yield from run_on_cluster(backend.client, carried, tasks)
    elif thread_count(n_jobs) == 1:
        yield from (function(*task) for task in tasks)
    else:
        from joblib import Parallel, delayed

        parallel = Parallel(thread_count(n_jobs), prefer=prefer, return_as="generator", batch_size=1)
        results = parallel(delayed(carried)(*task) for task in tasks)
        try:
            for result in results:  # noqa: UP028 (yield from would close it before the filter is set)
                yield result
        finally:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*adjusting the input task iterator")
                results.close()
