"""A progress bar for long commands."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Takes the name of the step that is starting, and the share of the work that is done.
OnStep = Callable[[str, float], None]


@contextmanager
def progress(doing: str) -> Iterator[OnStep]:
    """Show a bar and a clock while the block runs, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda step, share_done: None
        return
    from rich import progress as bars
    from rich.console import Console

    text = bars.TextColumn("{task.description}", markup=False)
    columns = bars.BarColumn(16), bars.TaskProgressColumn(), bars.TimeElapsedColumn(), text
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda step, share_done: bar.update(
            task, description=f"{doing}: {step}", completed=share_done, total=1, refresh=True
        )
