"""Progress on the terminal, kept off standard output."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from outbrake.core.cache import on_compile


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None]]:
    """Gives a function to call with a stage of the work and the fraction of it that is done."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=None)

    def report(stage: str, fraction: float | None) -> None:
        if fraction is None:
            bar.update(task, description=stage)
        else:
            bar.update(task, description=stage, total=1.0, completed=max(fraction, 0.0))

    def announce() -> None:
        on_compile.remove(announce)
        console.print("Compiling for this machine. Later runs skip this.", style="dim")

    on_compile.append(announce)
    try:
        with bar:
            yield report
    finally:
        with contextlib.suppress(ValueError):
            on_compile.remove(announce)
