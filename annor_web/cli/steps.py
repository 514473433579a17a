"""Showing work that goes in steps."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from annor_web.cli import output

_FORM = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"


@contextmanager
def shown() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function of the step, the work done and its total, which draws a new bar for each step."""
    current: dict[str, Callable[[int, int], None]] = {}
    with ExitStack() as bar:

        def show(step: str, done: int, total: int) -> None:
            if step not in current:
                bar.close()
                current.clear()
                current[step] = output.follow(bar.enter_context(output.progress(step, total, bar_format=_FORM)))
            current[step](done, total)

        yield show
