"""Progress of long calls."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

Listener: TypeAlias = Callable[[int, int | None], object]
Progress: TypeAlias = bool | Listener | None
"""`True` shows a bar and `False` none. `None` shows one in a terminal or a notebook. A function is
called with the count that is done and the total, or `None` if that is not known; if it raises, the work stops."""

# A call that ends sooner shows no bar (s).
DELAY = 0.5


def is_watched() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def listening(progress: Progress, doing: str, unit: str) -> Iterator[Listener]:
    if callable(progress):
        yield progress
        return
    if progress not in (None, True, False):
        raise TypeError(f"progress must be a bool, a function or None, not {type(progress).__name__}")
    shown, began = is_watched() if progress is None else progress, time.monotonic()
    bar: Any = None
    with ExitStack() as stack:

        def show(done: int, total: int | None) -> None:
            nonlocal bar
            if bar is None and shown and time.monotonic() - began > DELAY:
                from tqdm import tqdm

                bar = stack.enter_context(tqdm(desc=doing, unit=unit, initial=done, total=total, leave=False))
            if bar is not None:
                bar.total = total
                bar.update(done - bar.n)

        yield show
