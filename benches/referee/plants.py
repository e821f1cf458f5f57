"""The vehicles that a pilot flies. `errors` are factors on their mass and their parasite drag."""

import copy
import math

from . import averaged, published
from .native import doubles, library, zeros
from .problems import STATE, Record, uniform_wind

TICK, STEPS_PER_TICK = 0.01, 5
MEASURED = STATE[:9]


def clamp(value: float, low: float, high: float) -> float:
    return min(high, max(low, value))


class Published:
    """The default vehicle with a tail servo. The wing keeps its phase, and glides or flaps for at least 0.2 s."""

    def __init__(self, scenario: Record, tail_lag: float, errors: list[float], gust: list[float]) -> None:
        self.state, self.errors = doubles([scenario["start"][name] for name in published.STATE]), doubles(errors)
        self.wind, self.gust, self.lags = uniform_wind(scenario.get("site", {})), gust, TICK / max(tail_lag, 1e-9)
        self.tail: float | None = None
        self.frequency, self.phase, self.held, self.energy = 0.0, 0.0, math.inf, 0.0

    def truth(self) -> tuple[Record, list[float]]:
        """The state, and the velocity over the ground."""
        parts = zip(published.air_velocity(*self.state[2:5]), self.wind, self.gust, strict=True)
        state = dict.fromkeys(MEASURED, 0.0) | dict(zip(published.STATE, self.state, strict=True))
        return state, [sum(speeds) for speeds in parts]

    def advance(self, command: Record, gust: list[float]) -> None:
        frequency = command["frequency"] and clamp(command["frequency"], *published.FREQUENCIES)
        if bool(frequency) == bool(self.frequency):
            self.frequency = frequency
        elif self.held > published.MIN_DURATION - 1e-9:
            self.frequency, self.phase, self.held = frequency, 0.0, 0.0
        aim, state = clamp(command["tail"], *published.TAILS), self.state
        behind = 0 if self.tail is None else self.tail - aim
        mean, self.tail = aim - behind * math.expm1(-self.lags) / self.lags, aim + behind * math.exp(-self.lags)
        controls = (mean, self.frequency, self.phase)
        library().fly_published(state, self.errors, *controls, TICK, STEPS_PER_TICK, zeros(2), None)
        self.phase, self.held = self.phase + math.tau * self.frequency * TICK, self.held + TICK
        self.energy += published.power(self.frequency) * TICK
        state[0] += (self.wind[0] + self.gust[0]) * TICK
        state[1] += (self.wind[2] + self.gust[2]) * TICK
        # The velocity over the ground carries on through a change of the gust.
        dx, dz, sine, cosine = self.gust[0] - gust[0], self.gust[2] - gust[2], math.sin(state[4]), math.cos(state[4])
        state[2], state[3] = state[2] + dx * cosine + dz * sine, state[3] + dx * sine - dz * cosine
        self.gust = gust


class Averaged:
    """An averaged vehicle whose lift also swings with the stroke, by `ripple` weights at full frequency."""

    def __init__(
        self, vehicle: Record, scenario: Record, ripple: float, errors: list[float], gust: list[float]
    ) -> None:
        swing = ripple * vehicle["mass"] * vehicle["gravity"] / vehicle["limits"]["max_frequency"] ** 2
        vehicle = copy.deepcopy(vehicle)
        vehicle["mass"] *= errors[0]
        vehicle["body_drag"] *= errors[1]
        for surface in ("wing", "tail"):
            vehicle[surface]["drag"] *= errors[1]
        self.body = averaged.Body(vehicle, scenario, swing)
        self.body.air.gust[:] = gust

    @property
    def energy(self) -> float:
        return self.body.state[averaged.ENERGY]

    def truth(self) -> tuple[Record, list[float]]:
        return dict(zip(MEASURED, self.body.state, strict=False)), self.body.ground_velocity()

    def advance(self, command: Record, gust: list[float]) -> None:
        air = self.body.air
        air.gust_rate[:] = [(new - old) / TICK for old, new in zip(air.gust, gust, strict=True)]
        held = [clamp(command.get(key, 0), *limits) for key, limits in self.body.ranges.items()]
        self.body.hold(held, TICK, STEPS_PER_TICK)
        air.gust[:] = gust
