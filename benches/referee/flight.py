"""What flying a plan shows, with either model."""

import math
from dataclasses import dataclass, field

from .problems import Record

# How far rounding may put a command past its limit.
ROUNDING = 1e-6


@dataclass
class Flight:
    # Its points, as a flat list of x, y and z.
    path: list[float]
    # At its end: the speed over the ground (m/s), the attitude (rad) and the energy used (J).
    speed: float = math.nan
    pitch: float = math.nan
    heading: float = 0.0
    energy: float = 0.0
    # The limits that it broke.
    faults: list[str] = field(default_factory=list)


def command_faults(maneuvers: list[Record], ranges: dict[str, tuple[float, float]], min_duration: float) -> list[str]:
    """The commands that are out of their ranges. The last maneuver may be as short as it likes."""
    faults = []
    for number, maneuver in enumerate(maneuvers, 1):
        durations = (min_duration if number < len(maneuvers) else 0, math.inf)
        for key, (low, high) in (ranges | {"duration": durations}).items():
            value = maneuver.get(key, 0.0)
            # A glide is always allowed.
            if not (low - ROUNDING <= value <= high + ROUNDING or (key, value) == ("frequency", 0)):
                faults.append(f"maneuver {number} has a {key} of {value}")
    return faults
