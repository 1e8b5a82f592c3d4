"""A progress bar on stderr, where that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Update = Callable[[str, float, float | None], None]


@contextmanager
def progress_bar() -> Iterator[Update]:
    """Gives `update(text, done, total)`, which any thread may call. A total of None means unknown."""
    if not sys.stderr.isatty():
        yield lambda text, done, total: None
        return
    import rich
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
    )
    rich.reconfigure(stderr=True)  # on rich's own console, a plugin's bar stacks below this one
    with Progress(*columns, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)

        def update(text: str, done: float, total: float | None) -> None:
            # rich stops its clock for good once a task is complete, and a bar may start over
            bar.update(task, description=text, completed=done, total=total and total * 1.001)

        yield update
