"""Running work on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary

from gefx.data import Dataset
from gefx.errors import GefxError, SettingsError, import_extra
from gefx.search.problem import Problem

SECONDS_TO_CONNECT = 10

_sent: WeakKeyDictionary[Dataset | Problem, Any] = WeakKeyDictionary()


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within the block, folds and trials run on the cluster of this scheduler. None changes nothing."""
    if address is None:
        yield
        return
    from joblib import parallel_config

    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingsError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Start one with: dask scheduler"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
        except TimeoutError as error:
            raise SettingsError(
                f"The scheduler at {address} has no workers. Start one with: dask worker {address}"
            ) from error
        with parallel_config(backend="dask", client=client):
            yield


def _itself(data: Any) -> Any:
    return data


def _send_once(client: Any, data: Dataset | Problem) -> Any:
    """The data as the result of a task, which the scheduler can run again.

    joblib would scatter it, afresh for each batch; and scattered data is lost with the worker that holds it.
    """
    if data not in _sent or _sent[data].client is not client or _sent[data].cancelled():
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            _sent[data] = client.submit(partial(_itself, data), key=f"gefx-data-{uuid4().hex}")
    return _sent[data]


def run_on_cluster(
    client: Any, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]
) -> Iterator[Any]:
    """`function(*task)` for each task, in order. A task whose worker dies is run again on another."""
    from distributed import KilledWorker

    futures = []
    try:
        for task in tasks:
            arguments = [
                _send_once(client, each) if isinstance(each, Dataset | Problem) else each for each in task
            ]
            futures.append(client.submit(function, *arguments, pure=False))
        for future in futures:
            yield future.result()
    except KilledWorker as error:
        raise GefxError("One task killed several Dask workers in turn. Give each more memory.") from error
    except CancelledError as error:
        raise GefxError("The connection to the Dask scheduler was lost.") from error
    finally:
        for future in futures:
            future.release()
