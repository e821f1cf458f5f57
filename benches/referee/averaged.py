"""Flies a plan through the stroke-averaged model."""

import ctypes
import math

from .flight import Flight, command_faults
from .geometry import SLACK, flat
from .native import Doubles, doubles, library, zeros
from .problems import STATE, Record, point, uniform_wind

# A state in averaged.c goes on with the energy and the wing's phase.
ENERGY = len(STATE)
SURFACE = ("area", "span", "forward_arm", "upward_arm", "drag", "stall_angle", "lift_slope", "incidence")
# The order of its `Vehicle`.
LAYOUT = {
    None: ("mass", "pitch_inertia", "body_drag", "downwash", "air_density", "gravity"),
    "wing": SURFACE,
    "tail": SURFACE,
    "flapping": ("thrust", "advance", "wash", "moment"),
    "actuators": ("tail_lag", "tail_rate", "motor_lag", "roll_lag"),
    "power": ("idle", "flapping"),
}
STEPS_PER_SECOND = 1000


class Air(ctypes.Structure):
    _fields_ = (
        ("rows", ctypes.c_int),
        ("table", ctypes.POINTER(ctypes.c_double)),
        ("gust", ctypes.c_double * 3),
        ("gust_rate", ctypes.c_double * 3),
    )


class Body:
    """A vehicle in a scenario's air. `ripple` is the swing of its lift, per squared frequency."""

    def __init__(self, vehicle: Record, scenario: Record, ripple: float = 0.0) -> None:
        numbers = [(vehicle[table] if table else vehicle)[key] for table, keys in LAYOUT.items() for key in keys]
        site, limits = scenario.get("site", {}), vehicle["limits"]
        winds = site.get("wind_by_height") or [[0, *uniform_wind(site)]]
        self.vehicle, self.air = doubles([*numbers, ripple]), Air(len(winds), doubles(flat(winds)))
        self.state = doubles([scenario["start"].get(name, 0.0) for name in STATE] + [0, 0])
        self.worst = doubles([-math.inf] * 5)
        self.ranges = {
            "tail": (limits["min_tail"], limits["max_tail"]),
            "frequency": (0, limits["max_frequency"]),
            "roll": (-limits["max_roll"], limits["max_roll"]),
        }

    def hold(self, command: list[float], duration: float, steps: int, path: Doubles | None = None) -> None:
        air, held = ctypes.byref(self.air), doubles(command)
        library().fly_averaged(self.vehicle, air, self.state, held, duration, steps, self.worst, path)

    def ground_velocity(self) -> list[float]:
        rates = zeros(len(self.state))
        library().averaged_rates(self.vehicle, ctypes.byref(self.air), self.state, 0, zeros(3), rates)
        return rates[:3]


def fly(vehicle: Record, scenario: Record, maneuvers: list[Record]) -> Flight:
    body, limits, path = Body(vehicle, scenario), vehicle["limits"], point(scenario["start"])
    for maneuver in maneuvers:
        steps = max(1, math.ceil(maneuver["duration"] * STEPS_PER_SECOND))
        points = zeros(3 * steps)
        body.hold([maneuver.get(key, 0.0) for key in body.ranges], maneuver["duration"], steps, points)
        path += points
    faults = command_faults(maneuvers, body.ranges, limits["min_duration"])
    if -body.worst[0] < limits["min_airspeed"] * (1 - SLACK):
        faults.append(f"min_airspeed: {-body.worst[0]:.3f}")
    for key, value in zip(("max_airspeed", "max_attack", "max_pitch", "max_load"), body.worst[1:], strict=True):
        if value > limits[key] * (1 + SLACK):
            faults.append(f"{key}: {value:.3f}")
    end = dict(zip(STATE, body.state, strict=False))
    return Flight(path, math.hypot(*body.ground_velocity()), end["pitch"], end["heading"], body.state[ENERGY], faults)
