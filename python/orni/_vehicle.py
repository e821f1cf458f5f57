"""Vehicles of both models."""

import dataclasses
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from numpy.typing import ArrayLike

from _orni import core

from ._airframe import Actuators, AveragedSurface, Envelope, Flapping, Limits, Power, Surface
from ._state import Maneuver, State
from ._values import Drawable, FilePath, Value, expect, spatial

A = TypeVar("A", bound="Airframe")

REFERENCE = core.Vehicle.built_in(None)


class Airframe(Value, Drawable):
    """What vehicles of both models can do. One that exists is valid."""

    _core: core.Vehicle

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if isinstance(field.type, type) and issubclass(field.type, Value):
                expect(field.name, getattr(self, field.name), field.type)
        self._set(_core=core.Vehicle(self, isinstance(self, AveragedVehicle)))

    @classmethod
    def _from_fields(cls: type[A], fields: dict[str, Any]) -> A:
        kinds: dict[str, Any] = {field.name: field.type for field in dataclasses.fields(cls)}
        return cls(**{name: kinds[name](**it) if isinstance(it, dict) else it for name, it in fields.items()})

    def save(self, path: FilePath) -> None:
        """Write a vehicle file (TOML), which `load_vehicle` and the command read."""
        self._core.save(path)

    def fly(self, start: State, maneuver: Maneuver, *, wind: ArrayLike = (0.0, 0.0)) -> State:
        """Step the model: return the state after `maneuver`, in a `wind` of `(x, z)` or `(x, y, z)` (m/s).

        The start and the maneuver must be within the vehicle's limits. For the way between, see `verify`.
        """
        expect("start", start, State)
        return State(**self._core.fly(start, expect("maneuver", maneuver, Maneuver), spatial("wind", wind)))

    def svg(self) -> str:
        """Draw its steady flight at each airspeed."""
        return self._core.svg()


@dataclass(frozen=True, kw_only=True)
class Vehicle(Airframe):
    """An ornithopter of the published model, which follows each stroke and flies in one plane.

    The default is the 367 g vehicle of the OSPA paper.

    >>> Vehicle(mass=0.4).replace(wing={"drag": 0.02}).wing.drag
    0.02

    Attributes:
        mass: (kg).
        pitch_inertia: (kg·m²).
        body_drag: Parasite drag coefficient of the body, on the wing's area.
        heave_amplitude: Of the wing while flapping (m).
        downwash: The share of the wing's angle of attack that the tail loses in a glide.
        air_density: (kg/m³).
        gravity: (m/s²).
    """

    mass: float = REFERENCE["mass"]
    pitch_inertia: float = REFERENCE["pitch_inertia"]
    body_drag: float = REFERENCE["body_drag"]
    heave_amplitude: float = REFERENCE["heave_amplitude"]
    downwash: float = REFERENCE["downwash"]
    air_density: float = REFERENCE["air_density"]
    gravity: float = REFERENCE["gravity"]
    wing: Surface = Surface(**REFERENCE["wing"])
    tail: Surface = Surface(**REFERENCE["tail"])
    power: Power = Power(**REFERENCE["power"])
    limits: Limits = Limits(**REFERENCE["limits"])


@dataclass(frozen=True)
class Trim:
    """Straight flight at a constant velocity, in m/s, Hz, radians and watts."""

    speed: float
    frequency: float
    tail: float
    attack: float
    path_angle: float
    power: float


@dataclass(frozen=True)
class Performance:
    """An averaged vehicle's steady flight. A kind that it cannot hold is `None`.

    Attributes:
        static_margin: In mean chords. The vehicle is stable in pitch if this is positive.
        stall: The slowest glide.
        best_glide: The flattest glide.
        cruise: The level flight that uses the least energy per metre.
        best_climb: The fastest gain of height.
    """

    static_margin: float
    stall: Trim | None
    best_glide: Trim | None
    cruise: Trim | None
    best_climb: Trim | None


@dataclass(frozen=True, kw_only=True)
class AveragedVehicle(Airframe):
    """An ornithopter whose forces are averaged over the stroke. It can turn, and can be fitted to logs.

    Its numbers mean what a `Vehicle`'s do. Start from a built-in one, or from `load_vehicle`.

    >>> AveragedVehicle.bird().replace(mass=0.75, limits={"max_roll": 0.5}).mass
    0.75
    """

    mass: float
    pitch_inertia: float
    body_drag: float
    downwash: float
    air_density: float
    gravity: float
    wing: AveragedSurface
    tail: AveragedSurface
    flapping: Flapping
    actuators: Actuators
    power: Power
    limits: Envelope

    @classmethod
    def bird(cls) -> "AveragedVehicle":
        """Return a 700 g perching ornithopter."""
        return cls._from_fields(core.Vehicle.built_in("bird"))

    @classmethod
    def sparrow(cls) -> "AveragedVehicle":
        """Return a 28 g flapper."""
        return cls._from_fields(core.Vehicle.built_in("sparrow"))

    def cruise(self, *, x: float = 0.0, y: float = 0.0, z: float = 0.0, heading: float = 0.0) -> State:
        """Return the state of its cheapest level flight, which makes a good start."""
        return State(**self._core.cruise()).replace(x=x, y=y, z=z, heading=heading)

    def performance(self) -> Performance:
        """Return its stability, stall, best glide, cruise and climb."""
        fields = self._core.performance()
        margin = fields.pop("static_margin")
        return Performance(margin, **{name: trim and Trim(**trim) for name, trim in fields.items()})


AnyVehicle: TypeAlias = Vehicle | AveragedVehicle


def compiled(vehicle: AnyVehicle) -> core.Vehicle:
    return expect("vehicle", vehicle, Vehicle, AveragedVehicle)._core


def vehicle_from(fields: dict[str, Any]) -> AnyVehicle:
    return AveragedVehicle._from_fields(fields) if "actuators" in fields else Vehicle._from_fields(fields)


def brief(vehicle: AnyVehicle) -> str:
    return f"{type(vehicle).__name__} of {vehicle.mass:g} kg"


def load_vehicle(path: FilePath) -> AnyVehicle:
    """Read a vehicle file (TOML) of either model."""
    return vehicle_from(core.Vehicle.load(path))
