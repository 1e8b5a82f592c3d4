"""Progress, and the time limit."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

Progress = Callable[[str, float], None]  # what is being done, and how much of it is done, from 0 to 1


@dataclass
class Monitor:
    """Watches over one search of several features, which may take `seconds` in all."""

    progress: Progress | None = None
    seconds: float = math.inf
    threads: int = 1
    _stage: str = field(default="", init=False)
    _done: float = field(default=0.0, init=False)

    def report(self, stage: str, done: float) -> None:
        self._stage, self._done = stage, done
        self.heartbeat("")

    def heartbeat(self, plugin: str) -> None:
        """Called in the midst of slow work, with the plugin that is doing it."""
        if self.progress is not None:
            self.progress(f"{self._stage} ({plugin})" if plugin else self._stage, self._done)


class Deadline:
    """A time that is shared out among the parts of some work."""

    def __init__(self, seconds: float | None) -> None:
        self._end = time.monotonic() + (math.inf if seconds is None else seconds)

    @property
    def passed(self) -> bool:
        return time.monotonic() >= self._end

    def share(self, fraction: float) -> float:
        """That much of the seconds that are left."""
        return max(0.0, self._end - time.monotonic()) * fraction
