"""Scenario files and problem tables, and what their goals ask for."""

import csv
import math
import re
import tomllib
from pathlib import Path
from typing import Any

# A table of a TOML file, or an object of a JSON one.
Record = dict[str, Any]

STATE = ("x", "y", "z", "u", "w", "pitch", "pitch_rate", "roll", "heading", "tail", "frequency")
TOLERANCE = 0.05


def load(path: Path) -> Record:
    return tomllib.loads(path.read_text())


def read(path: Path, tolerance: float = TOLERANCE) -> list[Record]:
    """A scenario, or one for each row of a table. Any known plan's energy is its `reference`."""
    text = path.read_text()
    if path.suffix == ".csv":
        return [scenario_of(row, tolerance) for row in csv.DictReader(text.splitlines())]
    scenario, known = tomllib.loads(text), re.search(r"# A known plan flies this on ([\d.]+) J", text)
    return [scenario | {"goal": {"tolerance": TOLERANCE} | scenario["goal"], "reference": known and float(known[1])}]


def scenario_of(row: dict[str, str], tolerance: float) -> Record:
    def numbers(*names: str) -> dict[str, float]:
        return {name: float(row[name]) for name in names if row.get(name)}

    goal, wind = ({axis: float(row.get(prefix + axis) or 0) for axis in "xyz"} for prefix in ("goal_", "wind_"))
    return {
        "start": numbers(*STATE),
        "goal": goal | {"tolerance": tolerance} | numbers("tolerance", "min_speed", "max_speed"),
        "site": {"wind": point(wind)} if any(wind.values()) else {},
        "reference": numbers("reference_energy").get("reference_energy"),
    }


def point(place: Record) -> list[float]:
    return [place.get(axis, 0.0) for axis in "xyz"]


def uniform_wind(site: Record) -> list[float]:
    wind = site.get("wind", [0, 0])
    return wind if len(wind) == 3 else [wind[0], 0, wind[1]]


def arrival_fault(goal: Record, speed: float, pitch: float, heading: float, energy: float) -> str | None:
    low, high = goal.get("pitch", (-math.inf, math.inf))
    first, last = goal.get("heading", (0, math.tau))
    if not goal.get("min_speed", 0) <= speed <= goal.get("max_speed", math.inf):
        return f"arrived at {speed:.3f} m/s"
    if not low <= pitch <= high:
        return f"arrived at a pitch of {pitch:.3f} rad"
    if (heading - first) % math.tau > last - first + math.tau * (last < first):
        return f"arrived on a heading of {heading:.3f} rad"
    return f"used {energy} J" if energy > goal.get("max_energy", math.inf) else None
