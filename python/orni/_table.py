"""Tables that users give."""

from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ._values import Floats, floats

# How Python, NumPy and pandas print a missing value.
GAPS = {"None", "nan", "<NA>", "NaT"}


@runtime_checkable
class Table(Protocol):
    """Named columns: a pandas DataFrame, or a dictionary of arrays."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


def cells(table: Table) -> tuple[list[tuple[str, Floats | list[str]]], int]:
    """Return a table's columns as numbers or as text, and their length."""
    given = [(str(name), values) for name, values in table.items()]
    lengths = {len(values) for _, values in given if np.ndim(values) > 0} or {1}
    if len(lengths) > 1:
        raise ValueError(f"the columns differ in length: {sorted(lengths)}")
    [length] = lengths

    def read(name: str, values: Any) -> Floats | list[str]:
        column = values if np.ndim(values) > 0 else np.full(length, values)
        if np.asarray(column).dtype.kind in "fiu":
            return floats(f"the column {name}", column, length)
        return ["" if text in GAPS else text for text in map(str, column)]

    return [(name, read(name, values)) for name, values in given], length
