"""How long a plugin takes."""

import time
from collections.abc import Callable


def best_seconds(work: Callable[[], object]) -> float:
    """The best of up to five runs, or of as many as fit in a fifth of a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.2:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def in_words(seconds: float) -> str:
    scale, unit = (1e6, "us") if seconds < 999e-6 else (1e3, "ms") if seconds < 0.999 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"
