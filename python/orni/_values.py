"""What the package's values have in common, and the checks of arguments."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from _orni import core

Floats: TypeAlias = NDArray[np.float64]
Columns: TypeAlias = dict[str, NDArray[Any]]
"""Arrays of one length, by name. `pandas.DataFrame(columns)` takes them as they are."""
FilePath: TypeAlias = str | os.PathLike[str]

T = TypeVar("T")
V = TypeVar("V", bound="Value")


class Value:
    """A frozen dataclass, which may keep a compiled copy of itself beside its fields."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def replace(self: V, **changes: Any) -> V:
        """Return a copy with these fields changed. A dictionary changes only its keys of a part."""
        for name, change in changes.items():
            part = getattr(self, name, None)
            if isinstance(change, Mapping) and isinstance(part, Value):
                changes[name] = part.replace(**change)
        return dataclasses.replace(self, **changes)

    def _set(self, **attributes: object) -> None:
        self.__dict__.update(attributes)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **{name: getattr(self, name) for name in self.__dataclass_fields__}), ()


class Drawable:
    """A result that draws itself in a notebook."""

    def svg(self) -> str:
        """Return its drawing, which is the one that the command's `--plot` makes."""
        raise NotImplementedError

    def save_svg(self, path: FilePath) -> None:
        """Write its drawing to a file."""
        core.write_text(path, self.svg())

    def _repr_svg_(self) -> str:
        return self.svg()


@dataclasses.dataclass(frozen=True)
class Summary:
    """The mean, spread and percentiles of a sample. `ci95` is half of the mean's confidence interval."""

    count: int
    mean: float
    std_dev: float | None
    ci95: float | None
    min: float
    median: float
    p95: float
    p99: float
    max: float


def expect(name: str, value: T, *kinds: type) -> T:
    if not isinstance(value, kinds):
        wanted = " or ".join("None" if kind is type(None) else kind.__name__ for kind in kinds)
        raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")
    return value


def each(name: str, values: Iterable[T], kind: type) -> tuple[T, ...]:
    if not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a sequence of {kind.__name__}, not {type(values).__name__}")
    return tuple([expect(f"each of {name}", value, kind) for value in values])


def whole(name: str, value: T, least: int = 1) -> T:
    """Check a count or a seed, unless it is `None`."""
    if value is not None:
        if not isinstance(value, int | np.integer):
            raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
        if not least <= int(value) < 2**64:
            raise ValueError(f"{name} is {value}, but must be from {least} to 2**64 - 1")
    return value


def floats(name: str, values: Any, *shape: int | None) -> Floats:
    """Return real numbers in a `shape`, where `None` is any length."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise wrong_shape(name, shape, "rows of different lengths") from None
    if array.shape == (0,) and shape[0] is None:
        return np.empty([length or 0 for length in shape])
    # NumPy would turn text, dates and complex numbers into floats without complaint.
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if array.ndim != len(shape) or any(n not in (None, found) for n, found in zip(shape, array.shape, strict=True)):
        raise wrong_shape(name, shape, array.shape)
    if array is not values and isinstance(values, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(values), np.nan, array)
    # The copy is aligned and in the machine's byte order, as Rust needs.
    return array.astype(np.float64)


def wrong_shape(name: str, wanted: tuple[int | None, ...], found: object) -> ValueError:
    return ValueError(f"{name} must have the shape {str(wanted).replace('None', 'n')}, not {found}")


def finite(name: str, values: Any, *shape: int | None) -> Floats:
    array = floats(name, values, *shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


def vector(name: str, values: Any, length: int) -> tuple[float, ...]:
    return tuple(floats(name, values, length).tolist())


def rows(name: str, values: Any, width: int, count: int | None = None) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, floats(name, values, count, width).tolist()))


def spatial(name: str, values: Any) -> tuple[float, ...]:
    """Return `(x, y, z)` for that or for `(x, z)`."""
    # A control loop comes here at every step, so its usual forms go round the slower checks.
    match values.tolist() if type(values) is np.ndarray else values:
        case (float(x), float(y), float(z)):
            return (x, y, z)
        case (float(x), float(z)):
            return (x, 0.0, z)
    given = floats(name, values, None).tolist()
    if len(given) not in (2, 3):
        raise ValueError(f"{name} must be (x, z) or (x, y, z), not {len(given)} numbers")
    return spatial(name, given)


def fault_name(fault: str | Mapping[str, str] | None) -> str | None:
    """Flatten a fault's JSON form: a broken limit is such as `limit.pitch`."""
    return fault if fault is None or isinstance(fault, str) else f"limit.{fault['limit']}"


def columns_of(records: list[dict[str, Any]], **kinds: type) -> Columns:
    """Return the keys of `records` that `kinds` names. A missing number becomes NaN."""
    return {name: np.array([record.get(name) for record in records], kind) for name, kind in kinds.items()}
