"""Many flights of one problem in gusts, and the plan that is made for them."""

from dataclasses import dataclass
from typing import Any

from _orni import core

from ._plan import Peaks, Plan
from ._planner import HybridPlanner
from ._problem import Problem, checked
from ._progress import Progress, listening
from ._values import Columns, Drawable, Floats, Summary, columns_of, expect, fault_name, whole


@dataclass(frozen=True, eq=False, repr=False)
class Outcomes:
    """What came of simulated flights.

    Attributes:
        success_rate: The share that met all of the goal without a crash. They may have passed a limit.
        crash_rate: The share that ended in a collision or a tumble.
        limit_rate: The share that passed a limit of the vehicle, whatever came of that.
        clearance_rate: The share that kept the site's clearance.
        miss: Their closest approaches to the goal (m).
        energy: Their energies up to there (J).
    """

    success_rate: float
    crash_rate: float
    limit_rate: float
    clearance_rate: float
    miss: Summary
    energy: Summary

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.success_rate:.1%} of {self.miss.count} succeeded, "
            f"{self.crash_rate:.1%} crashed, median miss {self.miss.median:.3f} m>"
        )


def outcomes(fields: dict[str, Any]) -> dict[str, Any]:
    """Pick the fields of `Outcomes`."""
    picked = {name: fields[name] for name in Outcomes.__dataclass_fields__}
    return picked | {name: Summary(**fields[name]) for name in ("miss", "energy")}


@dataclass(frozen=True, eq=False, repr=False)
class Runs(Outcomes):
    """Simulated flights of one kind, with the figures of `Outcomes`.

    Attributes:
        safe_rate: The share that neither crashed nor passed a limit.
        runs: A row for each: `succeeded`, `safe`, `crashed`, `kept_clearance`, `miss`, `energy`, the
            `fault` that it failed by, and the first `limit` that it passed.
        paths: For each of the first 200, rows of `(x, y, z)` (m).
    """

    safe_rate: float
    runs: Columns
    paths: list[Floats]

    @classmethod
    def _from_fields(cls, fields: dict[str, Any], paths: list[Floats]) -> "Runs":
        records = [run | {"fault": fault_name(run["fault"])} for run in fields["runs"]]
        flags = dict.fromkeys(("succeeded", "safe", "crashed", "kept_clearance"), bool)
        runs = columns_of(records, **flags, miss=float, energy=float, fault=object, limit=object)
        return cls(**outcomes(fields), safe_rate=fields["safe_rate"], runs=runs, paths=paths)


@dataclass(frozen=True, eq=False, repr=False)
class Odds(Outcomes):
    """What comes of flying a plan in closed loop, with the figures of `Outcomes`.

    Attributes:
        success_interval: Wilson's 95% interval. It allows for the number of runs, and not for a wrong model.
        faults: How many runs failed by each fault, the commonest first.
        limits: How many passed each limit first.
        spread: Points of the plan as `time`, `x`, `y` and `z`. Half of the flights pass within `median` of
            each, and 95% within `p95` (m).
    """

    success_interval: tuple[float, float]
    faults: dict[str | None, int]
    limits: dict[str, int]
    spread: Columns

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> "Odds":
        stations = [at | dict(zip("xyz", at["position"], strict=True)) for at in fields["spread"]]
        return cls(
            **outcomes(fields),
            success_interval=fields["success_interval"],
            faults={fault_name(fault): runs for fault, runs in fields["faults"]},
            limits=dict(fields["limits"]),
            spread=columns_of(stations, **dict.fromkeys(("time", "x", "y", "z", "median", "p95"), float)),
        )


class LoopPlan(Plan):
    """A plan with room for the disturbances, from `plan_loop`. `Pilot.follow` flies it.

    Among its `peaks`, a limit binds if that room is all that is left.

    Attributes:
        odds: What came of flying it in simulation.
    """

    odds: Odds
    _svg: str

    def svg(self) -> str:
        """Draw the flight, its states and its controls."""
        return self._svg

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}; {self.odds.success_rate:.1%} of {self.odds.miss.count} runs succeeded>"


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Drawable):
    """The result of `simulate`.

    Attributes:
        plan: The plan for the undisturbed problem.
        open_loop: That plan flown by the clock.
        closed_loop: Flights guided by a `Pilot`, in the same gusts.
    """

    plan: Plan
    open_loop: Runs
    closed_loop: Runs
    _svg: str

    def svg(self) -> str:
        """Draw the fan of paths, and the spread of the misses."""
        return self._svg

    def __repr__(self) -> str:
        return (
            f"<Simulation of {self.open_loop.miss.count} runs: {self.open_loop.success_rate:.1%} succeeded "
            f"in open loop, and {self.closed_loop.success_rate:.1%} in closed loop>"
        )


def simulate(
    planner: HybridPlanner,
    problem: Problem,
    *,
    runs: int = 200,
    seed: int = 0,
    replan_rate: float | None = None,
    margin: float | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Simulation:
    """Fly a problem many times under its `disturbances`, in open and in closed loop, on all cores.

    Args:
        planner: Makes the plans.
        problem: What to fly.
        runs: How many flights of each kind.
        seed: The same seed gives the same flights, on any number of threads.
        replan_rate: How often the closed loop measures and steers (Hz); 50 by default.
        margin: As for a `Pilot`.
        threads: The most to work on.
        progress: Whether to show a bar, or a function to call with the count done and the total.
    """
    job = compiled_job(planner, problem, runs, seed, replan_rate, margin, threads)
    with listening(progress, "flying", "run") as listener:
        plan, open_loop, closed_loop, svg = core.simulate(*job, listener)
    return Simulation(Plan(plan, planner.vehicle), Runs._from_fields(*open_loop), Runs._from_fields(*closed_loop), svg)


def plan_loop(
    planner: HybridPlanner,
    problem: Problem,
    *,
    runs: int = 200,
    seed: int = 0,
    replan_rate: float | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> LoopPlan:
    """Make the plan that a `Pilot` would fly under the problem's `disturbances`, and find its spread and odds.

    `time_limit` bounds the planning (s), and not the simulated flights. The other arguments are `simulate`'s.
    """
    job = compiled_job(planner, problem, runs, seed, replan_rate, margin, threads)
    with listening(progress, "flying", "run") as listener:
        found, peaks, odds, svg = core.plan_loop(*job, time_limit, listener)
    plan = LoopPlan(found, planner.vehicle)
    plan.peaks, plan.odds, plan._svg = Peaks(**peaks), Odds._from_fields(odds), svg
    return plan


def compiled_job(
    planner: HybridPlanner,
    problem: Problem,
    runs: int,
    seed: int,
    replan_rate: float | None,
    margin: float | None,
    threads: int | None,
) -> tuple[core.Planner, core.Problem, dict[str, Any]]:
    counts = {"runs": whole("runs", runs), "seed": whole("seed", seed, 0), "threads": whole("threads", threads)}
    options = counts | {"replan_rate": replan_rate, "margin": margin}
    return expect("planner", planner, HybridPlanner)._core, checked(problem), options
