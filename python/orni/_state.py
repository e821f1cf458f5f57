"""States and maneuvers, for both models."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._values import Value, floats

# How many of a state's fields the published model has.
PLANAR_FIELDS = 6


@dataclass(frozen=True, kw_only=True)
class State(Value):
    """Where the vehicle is and how it moves. The last five fields need an averaged vehicle.

    `numpy.asarray(state)` gives all eleven, in this order.

    Attributes:
        x: Position forward (m).
        z: Position up (m).
        u: Velocity through the air along the body's forward axis (m/s).
        w: Velocity through the air along the body's down axis (m/s).
        pitch: Nose up (rad).
        pitch_rate: About the body's own axis (rad/s).
        y: Position to the left (m).
        roll: Right wing down (rad).
        heading: Anticlockwise from x, seen from above (rad).
        tail: Where the tail's servo is now (rad).
        frequency: The motor's present flapping frequency (Hz).
    """

    x: float = 0.0
    z: float = 0.0
    u: float = 0.0
    w: float = 0.0
    pitch: float = 0.0
    pitch_rate: float = 0.0
    y: float = 0.0
    roll: float = 0.0
    heading: float = 0.0
    tail: float = 0.0
    frequency: float = 0.0

    @classmethod
    def level(cls, speed: float, *, x: float = 0.0, y: float = 0.0, z: float = 0.0, heading: float = 0.0) -> "State":
        """Return level flight at `speed` (m/s)."""
        return cls(u=speed, x=x, y=y, z=z, heading=heading)

    @classmethod
    def from_array(cls, values: ArrayLike) -> "State":
        """Return the state with these first six fields, or all eleven."""
        given = floats("a state", values, None).tolist()
        if len(given) not in (PLANAR_FIELDS, len(cls.__dataclass_fields__)):
            raise ValueError(f"a state has 6 or 11 numbers, not {len(given)}")
        return cls(**dict(zip(cls.__dataclass_fields__, given, strict=False)))

    @property
    def position(self) -> NDArray[np.float64]:
        """`[x, y, z]` (m)."""
        return np.array([self.x, self.y, self.z], np.float64)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a state cannot become an array without a copy")
        return np.array([getattr(self, name) for name in self.__dataclass_fields__], dtype or np.float64)

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name, value in vars(self).items() if value != 0.0]
        return f"State({', '.join(given)})"


@dataclass(frozen=True, kw_only=True)
class Maneuver(Value):
    """Commands that are held for a time.

    Attributes:
        tail: Tail deflection (rad); negative raises the nose.
        frequency: Flapping frequency (Hz); 0 is a glide.
        roll: The setpoint of an averaged vehicle's roll loop (rad); positive turns right.
        duration: How long they are held (s).
    """

    tail: float
    frequency: float = 0.0
    roll: float = 0.0
    duration: float
