"""Flies a plan through the published model, for its default vehicle."""

import math

from .flight import Flight, command_faults
from .native import doubles, library, zeros
from .problems import Record, point, uniform_wind

STATE = ("x", "z", "u", "w", "pitch", "pitch_rate")
TAILS, FREQUENCIES, MIN_DURATION = (-math.radians(6), 0.0), (4.0, 7.0), 0.2
# The limit of 60°, and 0.1° for integration error.
MAX_PITCH = math.radians(60.1)
STEPS_PER_SECOND = 2000


def power(frequency: float) -> float:
    return 5 + 2.5 * frequency**3


def air_velocity(u: float, w: float, pitch: float) -> list[float]:
    return [u * math.cos(pitch) + w * math.sin(pitch), 0, u * math.sin(pitch) - w * math.cos(pitch)]


def fly(scenario: Record, maneuvers: list[Record], rate: int) -> Flight:
    """Takes `rate` steps a second. The path has STEPS_PER_SECOND points a second, whatever that is."""
    start, wind = scenario["start"], uniform_wind(scenario.get("site", {}))
    state, worst = doubles([start[name] for name in STATE]), doubles([math.inf, 0])
    faults = command_faults(maneuvers, {"tail": TAILS, "frequency": FREQUENCIES}, MIN_DURATION)
    flight = Flight(point(start), faults=faults)
    for maneuver in maneuvers:
        tail, frequency, duration = (maneuver[key] for key in ("tail", "frequency", "duration"))
        steps = max(1, math.ceil(duration * rate))
        points = zeros(2 * steps)
        library().fly_published(state, doubles([1, 1]), tail, frequency, 0, duration, steps, worst, points)
        for i in reversed(range(steps - 1, -1, -rate // STEPS_PER_SECOND)):
            time = duration * (i + 1) / steps
            flight.path += (points[2 * i] + wind[0] * time, 0, points[2 * i + 1] + wind[2] * time)
        state[0], state[1] = state[0] + wind[0] * duration, state[1] + wind[2] * duration
        flight.energy += power(frequency) * duration
    if all(map(math.isfinite, state)):
        flight.speed = math.hypot(*map(sum, zip(air_velocity(*state[2:5]), wind, strict=True)))
        flight.pitch = state[4]
    if worst[0] < 0:
        faults.append("flew backwards")
    if worst[1] > MAX_PITCH:
        faults.append(f"pitch of {math.degrees(worst[1]):.1f} degrees")
    return flight
