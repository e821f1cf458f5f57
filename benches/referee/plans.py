"""Judges plans by flying them. A vehicle of None is the published model's default one."""

import math
import statistics
from dataclasses import dataclass

from . import averaged, published
from .flight import Flight
from .geometry import SLACK, Solids, passed
from .problems import Record, arrival_fault, point

# The published model's lift jumps at a stall, so each rate of steps can be some way out (m). A claim that fails, or
# that holds by less than that, is flown again at the next rate.
RATES = ((published.STEPS_PER_SECOND, 0.03), (50_000, 8e-4), (500_000, 0.0))


@dataclass
class Verdict:
    plan: Record
    # The energy of a known plan (J).
    reference: float | None
    miss: float
    energy: float
    fault: str | None

    @property
    def is_reached(self) -> bool:
        return self.plan["status"] == "reached" and not self.fault

    @property
    def is_false_claim(self) -> bool:
        return self.plan["status"] == "reached" and not self.is_reached


def judge(vehicle: Record | None, scenario: Record, plan: Record) -> Verdict:
    goal, reference, maneuvers = scenario["goal"], scenario["reference"], plan.get("maneuvers") or []
    if plan["status"] == "predicted":
        return Verdict(plan, reference, math.dist(plan["states"][-1][:2], (goal["x"], goal["z"])), 0.0, "not flyable")
    if not all(value is not None and math.isfinite(value) for maneuver in maneuvers for value in maneuver.values()):
        return Verdict(plan, reference, math.inf, math.inf, "a maneuver is not a number")
    if vehicle:
        return examine(averaged.fly(vehicle, scenario, maneuvers), scenario, plan)
    for rate, error in RATES:
        verdict = examine(published.fly(scenario, maneuvers, rate), scenario, plan)
        if plan["status"] != "reached" or (not verdict.fault and verdict.miss <= goal["tolerance"] - error):
            break
    return verdict


def examine(flight: Flight, scenario: Record, plan: Record) -> Verdict:
    goal, waypoints, energy = scenario["goal"], scenario.get("waypoints", []), flight.energy
    miss = math.dist(flight.path[-3:], point(goal))
    if not math.isfinite(miss + flight.speed):
        return Verdict(plan, scenario["reference"], math.inf, math.inf, "the flight diverged")
    gap, spare = Solids(scenario.get("site", {})).room(flight.path)
    faults = [
        *flight.faults,
        miss > goal["tolerance"] and f"missed by {miss:.4f} m",
        arrival_fault(goal, flight.speed, flight.pitch, flight.heading, energy),
        bool(waypoints) and passed(waypoints, flight.path) < len(waypoints) and "missed a waypoint",
        not math.isclose(plan["energy"] or 0, energy, rel_tol=1e-3) and f"reported {plan['energy']} J, used {energy} J",
        gap <= 0 and "hit a solid",
        spare < -SLACK and f"came {-spare:.3f} m inside the clearance",
    ]
    return Verdict(plan, scenario["reference"], miss, energy, next((str(fault) for fault in faults if fault), None))


def false_claims(verdicts: list[Verdict]) -> list[str]:
    numbered = enumerate(verdicts, 1)
    return [f"problem {number}: said reached, but {each.fault}" for number, each in numbered if each.is_false_claim]


def summarise(verdicts: list[Verdict]) -> dict[str, float]:
    """Energies are ratios to the references, over the problems that are reached and have one."""
    reached = [verdict for verdict in verdicts if verdict.is_reached]
    times = sorted(verdict.plan["planning_time"] for verdict in verdicts)
    summary = {
        "problems": len(verdicts),
        "reached": len(reached),
        "without_search": sum(verdict.plan.get("route") == "network" for verdict in reached),
        "false_claims": len(false_claims(verdicts)),
        "miss_mean": statistics.fmean(verdict.miss for verdict in verdicts),
        "time_median": statistics.median(times),
        "time_p99": times[math.ceil(0.99 * len(times)) - 1],
    }
    if pairs := [(verdict.energy, verdict.reference) for verdict in reached if verdict.reference]:
        summary["energy_ratio_median"] = statistics.median(ours / theirs for ours, theirs in pairs)
        summary["energy_ratio_max"] = max(ours / theirs for ours, theirs in pairs)
        summary["energy_ratio_total"] = sum(ours for ours, _ in pairs) / sum(theirs for _, theirs in pairs)
    return summary
