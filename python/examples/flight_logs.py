"""Simulated flight logs, which stand in for a lab's own."""

import numpy as np
import pandas as pd

import orni

PERIOD = 0.01
# The bird, with more drag, less thrust and a slower tail than its file says.
TRUTH = orni.AveragedVehicle.bird().replace(
    body_drag=0.02, flapping={"thrust": 0.135}, actuators={"tail_lag": 0.04}, power={"flapping": 1.0}
)
CALM = orni.Disturbances(gust=0.05, position_noise=0.002, pitch_noise=0.003, mass_error=0.0, drag_error=0.0)


def record(seed: int, seconds: float = 8.0) -> pd.DataFrame:
    """Fly `TRUTH` with random steps of every command, and return what a tracker and a radio would log."""
    random = np.random.default_rng(seed)
    problem = orni.Problem(TRUTH.cruise(z=30.0), orni.Goal(50.0, 30.0), disturbances=CALM)
    plant, rows = orni.Plant(TRUTH, problem, seed=seed), []
    for tick in range(round(seconds / PERIOD)):
        seen = plant.measure().state
        if tick % 25 == 0:
            # As a pilot would, it pushes when the nose is high. Otherwise the bird loops.
            tail = random.uniform(-0.22, -0.04) + 0.3 * seen.pitch
        if tick % 120 == 0:
            frequency, roll = random.choice([0.0, 3.0, 4.0, 5.0]), random.uniform(-0.35, 0.35)
        pose = {name: getattr(seen, name) for name in ("x", "y", "z", "roll", "pitch", "heading")}
        commands = {"tail_command": tail, "frequency_command": frequency, "roll_command": roll}
        time, energy = plant.time, plant.energy
        plant.fly(orni.Maneuver(tail=tail, frequency=frequency, roll=roll, duration=PERIOD))
        rows.append({"time": time, **pose, **commands, "power": (plant.energy - energy) / PERIOD})
    return pd.DataFrame(rows)
