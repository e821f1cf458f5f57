"""Data sets of OSPA's flights, which the thesis's networks learn from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from _orni import core

from ._progress import Progress, listening
from ._values import Columns, FilePath, vector, whole
from ._vehicle import Vehicle, brief, compiled

REFERENCE = Vehicle()


class Dataset:
    """Flights of one vehicle of the published model, in still air.

    Make one with `generate`, `load` or `import_ospa`. A slice, indices or a mask select flights from it.
    """

    def __init__(self, dataset: core.Dataset) -> None:
        self._core = dataset

    @classmethod
    def generate(
        cls,
        flights: int,
        vehicle: Vehicle = REFERENCE,
        *,
        seed: int = 0,
        distances: tuple[float, float] | None = None,
        tolerance: float | None = None,
        bands: int | None = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> "Dataset":
        """Solve random problems with OSPA, on all cores.

        Args:
            flights: How many.
            vehicle: Who flies them.
            seed: The same seed gives the same flights, on any number of threads.
            distances: How far ahead the nearest and the furthest goals are (m).
            tolerance: How near its goal each flight must end (m).
            bands: OSPA's bands of height.
            threads: The most to work on.
            progress: Whether to show a bar, or a function to call with the count done and the total.
        """
        options = (None if distances is None else vector("distances", distances, 2), tolerance, whole("bands", bands))
        counts = (whole("flights", flights), whole("seed", seed, 0))
        with listening(progress, "generating", "flight") as listener:
            return cls(core.Dataset.generate(compiled(vehicle), *counts, options, whole("threads", threads), listener))

    @classmethod
    def load(cls, path: FilePath, vehicle: Vehicle = REFERENCE) -> "Dataset":
        """Read a data set. A binary file names its own vehicle, and a CSV file gets `vehicle`."""
        return cls(core.Dataset.load(path, compiled(vehicle)))

    @classmethod
    def import_ospa(cls, path: FilePath, vehicle: Vehicle = REFERENCE) -> "Dataset":
        """Read one of the public OSPA trajectory files."""
        return cls(core.Dataset.import_ospa(path, compiled(vehicle)))

    def save(self, path: FilePath) -> None:
        """Write it as CSV if the name ends in `.csv`, and otherwise in binary."""
        self._core.save(path)

    @property
    def vehicle(self) -> Vehicle:
        """The vehicle that flew the flights."""
        return Vehicle._from_fields(self._core.vehicle())

    def columns(self) -> Columns:
        """Return a row for each state, with its `flight`, its `step`, the next maneuver and the goal."""
        columns = self._core.columns()
        return columns | {name: columns[name].astype(np.int64) for name in ("flight", "step")}

    def __len__(self) -> int:
        return len(self._core)

    def __getitem__(self, flights: int | slice | list[int] | NDArray[Any]) -> "Dataset":
        return Dataset(self._core.select(np.arange(len(self))[flights].ravel().tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (self._core.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} flights for {brief(self.vehicle)}>"


def restore(content: bytes) -> Dataset:
    return Dataset(core.Dataset(content))
