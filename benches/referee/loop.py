"""Flies a pilot program against a plant with gusts, noise, latency and model errors."""

import collections
import functools
import itertools
import json
import math
import random
import statistics
import subprocess
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from .outcome import WARNING, Judge, Outcome
from .plants import TICK, Averaged, Published
from .problems import TOLERANCE, Record

TICKS_PER_UPDATE = 2
LONGEST_FLIGHT = 120.0
# A pilot that takes longer than this over one flight is taken to hang (s).
PATIENCE = 600.0
DISTURBANCES = {
    "gust": 0.3,
    "gust_time": 1.0,
    "position_noise": 0.02,
    "velocity_noise": 0.05,
    "pitch_noise": 0.005,
    "pitch_rate_noise": 0.02,
    "tail_lag": 0.03,
    "mass_error": 0.05,
    "drag_error": 0.05,
    "latency": 0.0,
    "ripple": 0.0,
}


def measure(plant: Published | Averaged, spread: Record, noise: random.Random, across: bool) -> Record:
    state, ground = plant.truth()
    position, velocity, angle = spread["position_noise"], spread["velocity_noise"], spread["pitch_noise"]
    deviations = [position, position * across, position, velocity, velocity, angle, spread["pitch_rate_noise"]]
    deviations += [angle * across] * 2
    state = {name: noise.gauss(state[name], deviation) for name, deviation in zip(state, deviations, strict=True)}
    state["heading"] = math.remainder(state["heading"], math.tau)
    ground = [noise.gauss(speed, velocity * share) for speed, share in zip(ground, (1, across, 1), strict=True)]
    return {"state": state, "ground_velocity": ground}


def fly(vehicle: Record | None, scenario: Record, seed: tuple[int, int], ask: Callable[[Record], Record]) -> Outcome:
    spread = DISTURBANCES | scenario.get("disturbances", {})
    weather, noise = random.Random(f"weather {seed}"), random.Random(f"noise {seed}")
    # With no y in its goal, a scenario has no gusts or noise across its plane.
    across = "y" in scenario["goal"]

    def draw(deviation: float) -> list[float]:
        return [weather.gauss(0, deviation * share) for share in (1, across, 1)]

    errors = [1 + spread[name] * weather.uniform(-1, 1) for name in ("mass_error", "drag_error")]
    gust, kept = draw(spread["gust"]), math.exp(-TICK / spread["gust_time"])
    plant = (
        Averaged(vehicle, scenario, spread["ripple"], errors, gust)
        if vehicle
        else Published(scenario, spread["tail_lag"], errors, gust)
    )
    judge, commands = Judge(scenario), []
    delayed: collections.deque[Record] = collections.deque(maxlen=round(spread["latency"] / TICK) + 1)
    for tick in range(round(LONGEST_FLIGHT / TICK)):
        now = tick * TICK
        delayed.append({"time": now, **measure(plant, spread, noise, across)})
        if tick % TICKS_PER_UPDATE == 0:
            commands.append(ask(delayed[0] | {"now": now}))
            judge.hear(now, commands[-1]["guidance"])
        fresh = draw(spread["gust"] * math.sqrt(1 - kept * kept))
        gust = [kept * old + new for old, new in zip(gust, fresh, strict=True)]
        plant.advance(commands[-1], gust)
        state, ground = plant.truth()
        if not judge.watch(now, state, math.hypot(*ground), plant.energy):
            break

    def travel(key: str) -> float:
        return sum(abs(b[key] - a[key]) for a, b in itertools.pairwise(commands)) / (now + TICK)

    outcome, warnings = judge.outcome, sum(command["guidance"] in WARNING for command in commands)
    outcome.false_alarm = outcome.success and TICKS_PER_UPDATE * warnings > 0.1 * tick
    outcome.energy = plant.energy if outcome.energy is None else outcome.energy
    outcome.tail_travel, outcome.frequency_travel = travel("tail"), travel("frequency")
    return outcome


def fly_program(vehicle: Record | None, scenario: Record, command: list[str], seed: tuple[int, int]) -> Outcome:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as pilot:

        def ask(measurement: Record) -> Record:
            assert pilot.stdout
            print(json.dumps(measurement), file=pilot.stdin, flush=True)
            if not (answer := pilot.stdout.readline()):
                raise BrokenPipeError(f"{command[0]} quit, or hung and was stopped")
            return json.loads(answer)

        watchdog = threading.Timer(PATIENCE, pilot.kill)
        watchdog.start()
        try:
            return fly(vehicle, scenario, seed, ask)
        finally:
            watchdog.cancel()


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def changed(scenario: Record, goal: Record, disturbances: Record) -> Record:
    stated = scenario.get("disturbances", {}) | disturbances
    goal = {"tolerance": TOLERANCE} | scenario["goal"] | goal
    return scenario | {"goal": goal} | ({"disturbances": stated} if stated else {})


def fly_all(vehicle: Record | None, scenario: Record, command: list[str], runs: int, seed: int) -> list[Outcome]:
    """Starts `command` for each run, with the scenario's file as its last argument. It uses every core."""
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as file, ProcessPoolExecutor() as pool:
        file.writelines(f"{key} = {as_toml(value)}\n" for key, value in scenario.items())
        file.flush()
        once = functools.partial(fly_program, vehicle, scenario, [*command, file.name])
        return list(pool.map(once, [(seed, number) for number in range(runs)]))


def summarise(outcomes: list[Outcome]) -> dict[str, float]:
    def mean(name: str) -> float:
        return statistics.fmean(getattr(outcome, name) for outcome in outcomes)

    misses = sorted(outcome.miss for outcome in outcomes)
    counted = ("success", "crash", "crash_after_miss", "kept_clearance", "false_assurance", "false_alarm")
    return {
        "runs": len(outcomes),
        **{f"{name}_rate": mean(name) for name in counted},
        "miss_median": statistics.median(misses),
        "miss_p95": misses[math.ceil(0.95 * len(misses)) - 1],
        "impact_max": max(outcome.impact for outcome in outcomes),
        **{f"{name}_mean": mean(name) for name in ("energy", "tail_travel", "frequency_travel")},
    }
