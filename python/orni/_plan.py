"""What planners return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias, cast, overload

import numpy as np

from _orni import core

from ._problem import Problem, checked
from ._state import Maneuver, State
from ._values import Columns, Drawable, FilePath, columns_of, each, fault_name
from ._vehicle import AnyVehicle, compiled

Status: TypeAlias = Literal["reached", "not_found", "out_of_budget"]
Route: TypeAlias = Literal["given", "network", "search"]


@dataclass(frozen=True)
class Peaks:
    """The extremes of a plan's flight.

    Attributes:
        airspeed: The greatest (m/s).
        attack: The angle of attack that is farthest from 0 (rad).
        load: The load factor that is farthest from 0, in weights.
        binding: The limits that the flight is at or past, such as `max_attack` or `goal.max_speed`.
    """

    airspeed: float
    attack: float
    load: float
    binding: list[str]


class Plan(Drawable):
    """Maneuvers, and what happened when the model flew them. Fly it only if it `is_reached`.

    Planners, `verify` and `refine` make these. Two are equal if they are the same flight of the same vehicle.
    """

    def __init__(self, plan: core.Plan, vehicle: AnyVehicle) -> None:
        self._core, self._vehicle = plan, vehicle

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self._core.fields()

    @property
    def vehicle(self) -> AnyVehicle:
        """The vehicle that it is for."""
        return self._vehicle

    @cached_property
    def problem(self) -> Problem:
        """The problem that it is for."""
        return Problem._from_fields(self._core.problem())

    @property
    def is_reached(self) -> bool:
        """Whether the flight ends on the goal, clear of the site and within every limit."""
        return self._core.is_reached

    @property
    def is_safe(self) -> bool:
        """Whether it is reached, or keeps the limits and the clearance and has a `way_on`."""
        return self._core.is_safe

    @property
    def status(self) -> Status:
        """How planning ended. Unless it is reached, the plan is the best that was found."""
        return cast(Status, self._fields["status"])

    @property
    def route(self) -> Route:
        """How it was found."""
        return cast(Route, self._fields["route"])

    @property
    def fault(self) -> str | None:
        """Why it is not reached, as a name such as `miss`, `clearance` or `limit.pitch`."""
        return fault_name(self._fields["fault"])

    @property
    def cause(self) -> str | None:
        """The `fault` as a sentence."""
        return self._core.cause

    @property
    def miss(self) -> float:
        """The distance from the end of the flight to the goal (m)."""
        return self._core.miss

    @property
    def energy(self) -> float:
        """The energy that it uses (J)."""
        return self._core.energy

    @property
    def duration(self) -> float:
        """The length of the flight (s)."""
        return self._core.duration

    @property
    def arrival_speed(self) -> float:
        """The speed over the ground at its end (m/s)."""
        return self._core.arrival_speed

    @property
    def planning_time(self) -> float | None:
        """How long a planner took over it (s), if one made it."""
        return self._core.planning_time

    @property
    def start(self) -> State:
        """The state that the flight starts from."""
        return State(**self._fields["start"])

    @property
    def end(self) -> State:
        """The state that it ends in."""
        return State(**self._fields["end"])

    @property
    def maneuvers(self) -> list[Maneuver]:
        """The maneuvers, in order. `pandas.DataFrame` takes the list as it is."""
        return [Maneuver(**maneuver) for maneuver in self._fields["maneuvers"]]

    @property
    def way_on(self) -> Maneuver | None:
        """For a plan that falls short, a maneuver that is safe to fly from its end."""
        return Maneuver(**self._fields["way_on"]) if "way_on" in self._fields else None

    @cached_property
    def peaks(self) -> Peaks:
        """How hard it works the vehicle."""
        return Peaks(**self._core.peaks())

    @cached_property
    def attempts(self) -> Columns:
        """Each guess that `HybridPlanner.plan` tried, with its cost in `work` and its result."""
        records = [
            it | it["solver"] | {"source": it["source"]["name"], "fault": fault_name(it["fault"])}
            for it in self._core.attempts()
        ]
        kinds = {"source": object, "work": int, "iterations": int, "stop": object}
        return columns_of(records, **kinds, energy=float, miss=float, fault=object)

    def setpoints(self, period: float = 0.02) -> Columns:
        """Return the states and commands every `period` (s), and at the very end.

        The columns are those of `orni plan --setpoints`. `tail`, `frequency` and `roll_command` are
        the commands, which an averaged vehicle follows in `tail_state`, `frequency_state` and `roll`.
        """
        return self._core.setpoints(period)

    def save_setpoints(self, path: FilePath, period: float = 0.02) -> None:
        """Write the `setpoints` as CSV. The file has no status, so the plan must be reached."""
        if not self.is_reached:
            raise ValueError(f"the goal is not reached: {self.cause}")
        self._core.save_setpoints(path, period)

    def svg(self) -> str:
        """Draw the flight, its states and its controls."""
        return self._core.svg()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Plan):
            return NotImplemented
        return (self.vehicle, self._fields) == (other.vehicle, other._fields)

    def __hash__(self) -> int:
        return hash((self.energy, self.miss))

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {name: value for name, value in vars(self).items() if name != "_core"} | {"attempts": self.attempts}
        return restore, (type(self), self.vehicle, self.problem, self._fields, self.planning_time), kept

    def __repr__(self) -> str:
        verdict = self.status.replace("_", " ") + (f" ({self.cause})" if self.cause else "")
        figures = f"{self.energy:.1f} J over {self.duration:.2f} s, {self.miss:.3f} m from the goal"
        return f"<{type(self).__name__} {verdict}: {figures}>"


def restore(
    kind: type[Plan], vehicle: AnyVehicle, problem: Problem, fields: dict[str, Any], planning_time: float | None
) -> Plan:
    return kind(core.Plan(compiled(vehicle), checked(problem), fields, planning_time), vehicle)


class Plans(Sequence[Plan]):
    """The plans of a batch, in the order of its problems."""

    def __init__(self, plans: list[core.Plan], vehicle: AnyVehicle) -> None:
        self._plans, self._vehicle = plans, vehicle

    def columns(self) -> Columns:
        """Return `is_reached`, `status`, `route`, `fault`, `energy`, `miss`, `duration` and `planning_time`."""
        numbers, reached, words = core.summarise(self._plans)
        records = [{"status": status, "route": route, "fault": fault_name(fault)} for status, route, fault in words]
        names = columns_of(records, status=object, route=object, fault=object)
        return {"is_reached": np.array(reached, bool)} | names | numbers

    def __len__(self) -> int:
        return len(self._plans)

    @overload
    def __getitem__(self, index: int) -> Plan: ...
    @overload
    def __getitem__(self, index: slice) -> "Plans": ...
    def __getitem__(self, index: int | slice) -> "Plan | Plans":
        if isinstance(index, slice):
            return Plans(self._plans[index], self._vehicle)
        return Plan(self._plans[index], self._vehicle)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_all, (list(self), self._vehicle)

    def __repr__(self) -> str:
        return f"<Plans: {sum(plan.is_reached for plan in self._plans)} of {len(self)} reached>"


def restore_all(plans: list[Plan], vehicle: AnyVehicle) -> Plans:
    return Plans([plan._core for plan in plans], vehicle)


def verify(vehicle: AnyVehicle, problem: Problem, maneuvers: Iterable[Maneuver]) -> Plan:
    """Fly maneuvers of your own, and judge them as any plan is judged."""
    given = each("maneuvers", maneuvers, Maneuver)
    return Plan(core.verify(compiled(vehicle), checked(problem), given, refine=False), vehicle)


def refine(vehicle: AnyVehicle, problem: Problem, maneuvers: Iterable[Maneuver]) -> Plan:
    """Adjust maneuvers of your own until they end on the goal with as little energy as can be found."""
    given = each("maneuvers", maneuvers, Maneuver)
    return Plan(core.verify(compiled(vehicle), checked(problem), given, refine=True), vehicle)
