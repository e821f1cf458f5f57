"""Fitting an averaged vehicle to flight logs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from _orni import core

from ._log import Log
from ._progress import Progress, listening
from ._table import Table
from ._values import Columns, Drawable, FilePath, columns_of
from ._vehicle import AveragedVehicle, compiled

Source: TypeAlias = Log | Table | FilePath


@dataclass(frozen=True)
class HeldOut:
    """How well a fit to the other flights predicts the held-out ones, in open loop.

    Attributes:
        predictions: How many there are.
        horizon: Their median duration (s).
        median_gap: The median distance between their ends and the log (m).
        max_gap: The greatest such distance (m).
        guess_median_gap: The median distance for the guess (m).
    """

    predictions: int
    horizon: float
    median_gap: float
    max_gap: float
    guess_median_gap: float


@dataclass(frozen=True)
class Scatter:
    """Standard deviations of what the model does not explain: position (m), angle (rad) and gusts (m/s)."""

    position: float
    angle: float
    gust: float


@dataclass(frozen=True, eq=False)
class FittedFlight:
    """A stretch of free flight in a log.

    Attributes:
        log: The log's name.
        start: On its clock (s).
        end: On its clock (s).
        held_out: Whether it is predicted by a fit that never saw it.
        logged: The logged poses.
        predicted: The model's at the same times. It starts again from the log every two seconds.
    """

    log: str
    start: float
    end: float
    held_out: bool
    logged: Columns = field(repr=False)
    predicted: Columns = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Drawable):
    """The result of `fit`.

    Attributes:
        vehicle: The guess, with the fitted values in it.
        estimates: A row for each `parameter`, with its `unit`, `guess`, `value`, `uncertainty` (1σ) and
            `status`: `fitted`, `undetermined`, `fixed` or `bounded`.
        held_out: The error on flights that were held out, unless there was too little flight.
        scatter: If this is far above the tracker's and the air's, the model does not suit the vehicle.
        converged: Whether the estimates settled.
        notes: What you should know, such as which logs hold no flight.
        flights: Those that were found in the logs.
    """

    vehicle: AveragedVehicle
    estimates: Columns
    held_out: HeldOut | None
    scatter: Scatter
    converged: bool
    notes: list[str]
    flights: list[FittedFlight]
    _svg: str

    def svg(self) -> str:
        """Draw predicted flights over logged ones."""
        return self._svg

    def __repr__(self) -> str:
        time = sum(flight.end - flight.start for flight in self.flights)
        parts = [f"Fit of {sum(self.estimates['status'] == 'fitted')} parameters to {time:.1f} s of flight"]
        if self.held_out:
            parts.append(f"held out, {self.held_out.median_gap:.3f} m off after {self.held_out.horizon:.1f} s")
        if not self.converged:
            parts.append("not converged")
        return f"<{'; '.join(parts + self.notes)}>"


def as_log(index: int, source: Source) -> Log:
    if isinstance(source, Log):
        return source
    return Log.read(source) if isinstance(source, str | os.PathLike) else Log(source, name=f"log {index}")


def fit(
    logs: Source | Iterable[Source],
    guess: AveragedVehicle,
    *,
    free: str | Iterable[str] = (),
    fixed: str | Iterable[str] = (),
    progress: Progress = None,
) -> Fit:
    """Fit a stroke-averaged vehicle to flight logs.

    Args:
        logs: One or several, each a `Log`, a DataFrame or a file.
        guess: Where to start. What a ruler or a scale can measure is kept as it is there.
        free: Parameters to fit as well, such as `mass` or `wing.area`.
        fixed: Parameters to keep at the guess.
        progress: Whether to show a bar, or a function to call with the count of rounds and `None`.
    """
    sources = [logs] if isinstance(logs, Log | Table | str | os.PathLike) else logs
    given = [as_log(index, source)._core for index, source in enumerate(sources)]
    freed, kept = ([keys] if isinstance(keys, str) else list(keys) for keys in (free, fixed))
    with listening(progress, "fitting", "round") as listener:
        report, vehicle, units, predictions, svg = core.fit(given, compiled(guess), freed, kept, listener)
    records = [estimate | {"unit": unit} for estimate, unit in zip(report["estimates"], units, strict=True)]
    numbers = {"guess": float, "value": float, "uncertainty": float}
    return Fit(
        AveragedVehicle._from_fields(vehicle),
        columns_of(records, parameter=object, unit=object, **numbers, status=object),
        report["held_out"] and HeldOut(**report["held_out"]),
        Scatter(**report["scatter"]),
        report["converged"],
        report["notes"],
        [
            FittedFlight(**span, logged=logged, predicted=predicted)
            for span, (logged, predicted) in zip(report["flights"], predictions, strict=True)
        ],
        svg,
    )
