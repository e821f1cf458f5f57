"""What to plan."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from types import NoneType
from typing import Any

from _orni import core

from ._site import Site
from ._state import State
from ._values import FilePath, Value, each, expect, vector
from ._vehicle import AnyVehicle, compiled

USUAL = core.usual_disturbances()


@dataclass(frozen=True)
class Goal(Value):
    """Where a flight must end, and how.

    >>> Goal(14.0, 2.0, max_speed=3.0, pitch=(0.35, 0.7))
    Goal(x=14.0, z=2.0, tolerance=0.05, max_speed=3.0, pitch=(0.35, 0.7))

    Attributes:
        x: Position forward (m).
        z: Position up (m).
        y: Position to the left (m), for an averaged vehicle.
        tolerance: How far from there the flight may end (m).
        min_speed: The least speed over the ground on arrival (m/s).
        max_speed: The greatest (m/s).
        pitch: The least and the greatest pitch on arrival (rad).
        heading: The headings allowed on arrival, anticlockwise from the first to the last (rad).
        max_energy: For the whole flight (J).
    """

    x: float
    z: float
    _: KW_ONLY
    y: float | None = None
    tolerance: float = core.DEFAULT_TOLERANCE
    min_speed: float | None = None
    max_speed: float | None = None
    pitch: tuple[float, float] | None = None
    heading: tuple[float, float] | None = None
    max_energy: float | None = None

    def __post_init__(self) -> None:
        if self.pitch is not None:
            self._set(pitch=vector("pitch", self.pitch, 2))
        if self.heading is not None:
            self._set(heading=vector("heading", self.heading, 2))
        self._core: core.Goal
        self._set(_core=core.Goal(self))

    def __repr__(self) -> str:
        values = ((name, getattr(self, name)) for name in self.__dataclass_fields__)
        return f"Goal({', '.join(f'{name}={value!r}' for name, value in values if value is not None)})"


@dataclass(frozen=True, kw_only=True)
class Waypoint(Value):
    """A sphere of radius `tolerance` that an averaged vehicle must pass through (m)."""

    x: float
    y: float = 0.0
    z: float
    tolerance: float


@dataclass(frozen=True, kw_only=True)
class Disturbances(Value):
    """How a real or simulated flight differs from the model. Noise is a standard deviation.

    Attributes:
        gust: On each axis, RMS (m/s).
        gust_time: The gusts' correlation time (s).
        position_noise: (m).
        velocity_noise: Of air and ground velocity (m/s).
        pitch_noise: (rad).
        pitch_rate_noise: (rad/s).
        tail_lag: The servo's time constant (s).
        mass_error: The greatest error in mass, as a share.
        drag_error: The same for parasite drag.
        latency: The age of each measurement (s).
        ripple: How far an averaged vehicle's lift swings with the stroke at full frequency, in weights.
    """

    gust: float = USUAL["gust"]
    gust_time: float = USUAL["gust_time"]
    position_noise: float = USUAL["position_noise"]
    velocity_noise: float = USUAL["velocity_noise"]
    pitch_noise: float = USUAL["pitch_noise"]
    pitch_rate_noise: float = USUAL["pitch_rate_noise"]
    tail_lag: float = USUAL["tail_lag"]
    mass_error: float = USUAL["mass_error"]
    drag_error: float = USUAL["drag_error"]
    latency: float = USUAL["latency"]
    ripple: float = USUAL["ripple"]

    def __post_init__(self) -> None:
        core.check_disturbances(self)


@dataclass(frozen=True)
class Problem(Value):
    """A start, a goal and the site around them. It is checked against a vehicle when it is planned.

    Attributes:
        waypoints: Up to 200 places to pass on the way, in order.
        disturbances: What a pilot or a simulation should expect, if not the usual.
    """

    start: State
    goal: Goal
    site: Site = Site()
    _: KW_ONLY
    waypoints: Sequence[Waypoint] = ()
    disturbances: Disturbances | None = None

    def __post_init__(self) -> None:
        start, goal = expect("start", self.start, State), expect("goal", self.goal, Goal)
        site = expect("site", self.site, Site)
        if not isinstance(self.waypoints, tuple) or self.waypoints:
            self._set(waypoints=each("waypoints", self.waypoints, Waypoint))
        disturbances = expect("disturbances", self.disturbances, Disturbances, NoneType)
        self._core: core.Problem
        self._set(_core=core.Problem(start, goal._core, site._core, self.waypoints, disturbances))

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> "Problem":
        return cls(
            State(**fields["start"]),
            Goal(**fields["goal"]),
            Site._from_fields(fields["site"]),
            waypoints=[Waypoint(**waypoint) for waypoint in fields.get("waypoints", ())],
            disturbances=Disturbances(**fields["disturbances"]) if "disturbances" in fields else None,
        )


def checked(problem: Problem) -> core.Problem:
    return expect("problem", problem, Problem)._core


def load_scenario(path: FilePath, vehicle: AnyVehicle) -> Problem:
    """Read a scenario file (TOML), and check it for `vehicle`."""
    return Problem._from_fields(core.load_scenario(path, compiled(vehicle)))
