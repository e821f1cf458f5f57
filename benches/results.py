#!/usr/bin/env python3
"""Prints the planning and closed-loop tables of docs/results.md, as Markdown. It fails on a false claim."""

import argparse
import json
import math
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from referee import loop, plans, problems
from referee.problems import Record

ROOT = Path(__file__).resolve().parent.parent
BIRD = ROOT / "vehicles/bird.toml"


@dataclass
class Row:
    label: str
    files: list[Path]
    # An averaged vehicle's file, or None for the published model.
    vehicle: Path | None = None
    # What a closed-loop row changes in its scenarios.
    goal: Record = field(default_factory=dict)
    disturbances: Record = field(default_factory=dict)

    def options(self) -> list[str]:
        return ["--vehicle", str(self.vehicle)] if self.vehicle else []

    def airframe(self) -> Record | None:
        return problems.load(self.vehicle) if self.vehicle else None


def own(pattern: str) -> list[Path]:
    return sorted((ROOT / "benches/problems").glob(pattern))


def scenarios(pattern: str) -> list[Path]:
    return sorted((ROOT / "scenarios").glob(pattern))


REAL = {"latency": 0.04, "ripple": 1.0}
ROWS = {
    "published": [
        Row("level starts: 30–100 m", own("level_starts.csv")),
        Row("ends of random glides", own("random_glides.csv")),
        Row("ends of random flights with flapping", own("random_flights.csv")),
        Row("wild starts: fast, stalled or tumbling", own("wild.csv")),
        Row("`scenarios/`", scenarios("*.toml")),
        Row("tunnels", own("hard/tunnel-*")),
        Row("rows of obstacles", own("hard/rows-*")),
        Row("clutter", own("hard/clutter-*")),
        Row("a hover in a headwind", own("hard/hover.toml")),
    ],
    "averaged": [
        Row("planar", own("bird_planar.csv"), BIRD),
        Row("turning", own("bird_turning.csv"), BIRD),
        Row("`scenarios/bird/`", scenarios("bird/*.toml"), BIRD),
        Row("missions with waypoints, buildings and shear", own("missions/*"), BIRD),
    ],
    "planners": [Row("level starts", own("level_starts.csv"))],
    "loop": [
        Row("The bird's hall", scenarios("bird/hall.toml"), BIRD),
        Row("The same, to 1 cm", scenarios("bird/hall.toml"), BIRD, {"tolerance": 0.01}),
        Row("Ten other halls, launches and perches", own("halls/*"), BIRD),
        Row("The bird's eight missions, to 25 cm", own("missions/*"), BIRD, {"tolerance": 0.25}, REAL),
        Row("The bird's perch in free air, in gusts of 0.75 m/s", own("free-perch.toml"), BIRD, {}, REAL),
        Row("… going around, with `max_energy = 2500`", own("free-perch.toml"), BIRD, {"max_energy": 2500}, REAL),
        Row("`wind-*`", scenarios("wind-*")),
        Row("`gaps-*`", scenarios("gaps-*")),
        Row("`perch-*`, in gusts of 0.1 m/s", scenarios("perch-*"), disturbances={"gust": 0.1}),
        Row("`perch-*`", scenarios("perch-*")),
        Row("`courtyard`", scenarios("courtyard.toml")),
    ],
}
# The other planners' options, and the tolerance that each is held to (m). A prediction has none.
PLANNERS = {
    "ospa": 1,
    "action": 2,
    "decoder": 0,
    "integrator": 0,
    "decoder --refine": 0.05,
    "integrator --refine": 0.05,
}


def figure(value: float, digits: int = 2) -> str:
    """At least `digits` significant digits, with no exponent."""
    if not 0 < value < math.inf:
        return f"{value:g}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(value)))}f}"


def duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{figure(scale * seconds)} {unit}"


def length(metres: float) -> str:
    return f"{figure(100 * metres)} cm" if metres < 1 else f"{figure(metres)} m"


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%" if share else "0"


def ratio(summary: dict[str, float], kind: str) -> str:
    return f"{summary[key]:.3f}" if (key := f"energy_ratio_{kind}") in summary else ""


class Tables:
    """Each table is its header and then its rows, which come as they are measured."""

    def __init__(self, orni: str, repeats: int, runs: int, seed: int) -> None:
        self.orni, self.repeats, self.runs, self.seed = orni, repeats, runs, seed
        self.false_claims: list[str] = []

    def answers(self, options: list[str]) -> list[Record]:
        """The command's plans, each with the least of its times."""
        repeats = []
        for _ in range(self.repeats):
            command = [self.orni, "plan", *options, "--threads", "1", "--json"]
            ran = subprocess.run(command, capture_output=True, text=True, check=False)
            # 1 only says that a goal is not reached.
            if ran.returncode not in (0, 1):
                sys.exit(f"{' '.join(command)} ended with {ran.returncode}\n{ran.stderr}")
            repeats.append([json.loads(line) for line in ran.stdout.splitlines()])
        return [min(same, key=lambda plan: plan["planning_time"]) for same in zip(*repeats, strict=True)]

    def plan(self, row: Row, options: str = "", tolerance: float = problems.TOLERANCE) -> dict[str, float]:
        verdicts, vehicle = [], row.airframe()
        for file in row.files:
            task = ["--problems", str(file), "--tolerance", str(tolerance)] if file.suffix == ".csv" else [str(file)]
            pairs = zip(
                problems.read(file, tolerance), self.answers(task + row.options() + options.split()), strict=True
            )
            judged = [plans.judge(vehicle, *pair) for pair in pairs]
            self.false_claims += [f"{file} {options}: {claim}" for claim in plans.false_claims(judged)]
            verdicts += judged
        return plans.summarise(verdicts)

    def planning(self, rows: list[Row]) -> Iterator[list[str]]:
        yield [
            "Table",
            "Reached",
            "Without search",
            "Energy",
            "Worst energy",
            "Total energy",
            "Median time",
            "p99 time",
        ]
        for row in rows:
            found = self.plan(row)
            counts = [f"{found['reached']} of {found['problems']}", str(found["without_search"])]
            ratios = [ratio(found, kind) for kind in ("median", "max", "total")]
            yield [row.label, *counts, *ratios, duration(found["time_median"]), duration(found["time_p99"])]

    def planners(self, rows: list[Row]) -> Iterator[list[str]]:
        yield ["Planner", "Tolerance", "Reached", "Mean miss", "Energy", "Median time"]
        for row in rows:
            for planner, tolerance in PLANNERS.items():
                found = self.plan(row, f"--planner {planner}", tolerance or problems.TOLERANCE)
                claims = [length(tolerance), f"{found['reached']} of {found['problems']}"] if tolerance else ["", ""]
                label = f"{row.label}: `{planner}`{'' if tolerance else ', as predicted'}"
                yield [
                    label,
                    *claims,
                    length(found["miss_mean"]),
                    ratio(found, "median"),
                    duration(found["time_median"]),
                ]

    def closed_loop(self, rows: list[Row]) -> Iterator[list[str]]:
        yield [
            "Scenario",
            "Runs",
            "Success",
            "Median miss",
            "Crashes",
            "After a miss",
            "False assurances",
            "Mean energy",
        ]
        for row in rows:
            pilot, runs = [self.orni, "pilot", *row.options()], math.ceil(self.runs / len(row.files))
            flights = [loop.changed(problems.load(file), row.goal, row.disturbances) for file in row.files]
            groups = [loop.fly_all(row.airframe(), flight, pilot, runs, self.seed) for flight in flights]
            found = loop.summarise([outcome for group in groups for outcome in group])
            worst = min(statistics.fmean(outcome.success for outcome in group) for group in groups)
            success = percent(found["success_rate"]) + (f"; {percent(worst)} on the worst" if groups[1:] else "")
            faults = [percent(found[f"{name}_rate"]) for name in ("crash", "crash_after_miss", "false_assurance")]
            energy = f"{figure(found['energy_mean'])} J"
            yield [row.label, str(found["runs"]), success, length(found["miss_median"]), *faults, energy]


TABLES = {
    "published": ("The published model", Tables.planning),
    "averaged": ("The averaged model", Tables.planning),
    "planners": ("The other planners", Tables.planners),
    "loop": ("Closed loop", Tables.closed_loop),
}


def build() -> str:
    command = ["cargo", "build", "--release", "--locked", "-p", "orni-cli", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    return next(path for message in messages if (path := json.loads(message).get("executable")))


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", choices=TABLES, action="append", help="print only this one; it may be repeated")
    parser.add_argument("--runs", type=count, default=200, help="flights in each closed-loop row (default: 200)")
    parser.add_argument("--repeats", type=count, default=5, help="each time is the least of so many (default: 5)")
    parser.add_argument("--seed", type=int, default=0, help="of the gusts, noise and errors (default: 0)")
    parser.add_argument(
        "--add", nargs=2, action="append", default=[], metavar=("TABLE", "FILE"), help="a row for a file of your own"
    )
    parser.add_argument("--vehicle", type=Path, help="the averaged vehicle of the added rows")
    parser.add_argument("--orni", help="the command to measure (default: a release build of this checkout)")
    arguments = parser.parse_args()
    for table, file in arguments.add:
        if table not in TABLES or not Path(file).is_file() or (table == "loop" and file.endswith(".csv")):
            parser.error(f"--add takes one of {', '.join(TABLES)}, and then a scenario or (but for loop) a table")
        vehicle = {"averaged": arguments.vehicle or BIRD, "loop": arguments.vehicle}.get(table)
        ROWS[table].append(Row(f"`{Path(file).name}`", [Path(file)], vehicle))

    tables = Tables(arguments.orni or build(), arguments.repeats, arguments.runs, arguments.seed)
    for name in arguments.table or TABLES:
        title, measure = TABLES[name]
        lines = measure(tables, ROWS[name])
        header = next(lines)
        print(f"## {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}", flush=True)
        for cells in lines:
            print(f"| {' | '.join(cells)} |", flush=True)
        print()
    sys.exit("\n".join(tables.false_claims) or None)


if __name__ == "__main__":
    main()
