"""Taking the user's plugins along with an object that is pickled for a worker process."""

import multiprocessing
import os
import secrets
from functools import lru_cache
from typing import Any

from gefx.registry.catalogue import adopt, users_own
from gefx.registry.contracts import Plugin

_SESSION = secrets.token_hex(8)


def here() -> tuple[str, int]:
    """Tells this process from any other, forked ones too."""
    return _SESSION, os.getpid()


@lru_cache(maxsize=1)
def unpacked(packed: bytes) -> list[Plugin]:
    """A worker keeps the plugins from one task to the next, so that it compiles each only once."""
    import cloudpickle

    return cloudpickle.loads(packed)


def packed_plugins() -> bytes:
    import cloudpickle

    return cloudpickle.dumps(users_own())


def _arrive(origin: tuple[str, int], packed: bytes) -> None:
    if origin != here() and multiprocessing.parent_process() is not None:
        adopt(unpacked(packed))


class Luggage:
    """Unpickled in a worker process, this gives it the user's plugins. Anywhere else it does nothing.

    So a pickle that is opened in a later session never replaces that session's plugins.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return (_arrive, (here(), packed_plugins())) if users_own() else (tuple, ())
