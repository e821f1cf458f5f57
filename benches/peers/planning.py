"""The default planner against CasADi, on a table of mid-range problems."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

PROBLEMS = 240
# A side that reaches fewer goals than this is not doing the same work.
LEAST_REACHED = 0.85


def median_times(orni: str, rng: np.random.Generator) -> tuple[float, float]:
    """CasADi's median planning time and orni's, in seconds."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "problems.csv")
        goals = zip(rng.uniform(30, 100, PROBLEMS), rng.uniform(-0.6, -0.08, PROBLEMS), strict=True)
        rows = "".join(f"0,0,4.257,0,0,0,{x},{x * slope}\n" for x, slope in goals)
        table.write_text("x,z,u,w,pitch,pitch_rate,goal_x,goal_z\n" + rows)
        return (
            median_time("CasADi", [sys.executable, str(Path(__file__).with_name("casadi_plan.py")), str(table)]),
            median_time("orni", [orni, "plan", "--problems", str(table), "--json", "--threads", "1"]),
        )


def median_time(name: str, command: list[str]) -> float:
    # orni exits with 1 if it misses any goal, so the plans are checked instead of the status.
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False, timeout=900).stdout
    plans = [json.loads(line) for line in output.splitlines()]
    reached = sum(plan["status"] == "reached" for plan in plans)
    if len(plans) != PROBLEMS or reached < LEAST_REACHED * PROBLEMS:
        sys.exit(f"{name} answered {len(plans)} of {PROBLEMS} problems and reached {reached}")
    print(f"  {name} reached {reached} of {PROBLEMS} goals", file=sys.stderr)
    return float(statistics.median(plan["planning_time"] for plan in plans))
