"""Many flights of one problem in gusts."""

from dataclasses import dataclass
from typing import Any

from _orni import core

from ._plan import Plan
from ._planner import HybridPlanner
from ._problem import Problem, checked
from ._progress import Progress, listening
from ._values import Columns, Drawable, Floats, Summary, columns_of, expect, fault_name, whole


@dataclass(frozen=True, eq=False, repr=False)
class Runs:
    """Simulated flights of one kind.

    Attributes:
        success_rate: The share that stayed safe and met all of the goal.
        safe_rate: The share that kept the vehicle's limits and touched nothing.
        clearance_rate: The share that kept the site's clearance.
        miss: Their closest approaches to the goal (m).
        energy: Their energies up to there (J).
        runs: A row for each: `succeeded`, `safe`, `kept_clearance`, `miss`, `energy` and `fault`.
        paths: For each of the first 200, rows of `(x, y, z)` (m).
    """

    success_rate: float
    safe_rate: float
    clearance_rate: float
    miss: Summary
    energy: Summary
    runs: Columns
    paths: list[Floats]

    @classmethod
    def _from_fields(cls, fields: dict[str, Any], paths: list[Floats]) -> "Runs":
        records = [run | {"fault": fault_name(run["fault"])} for run in fields["runs"]]
        flags = {"succeeded": bool, "safe": bool, "kept_clearance": bool}
        runs = columns_of(records, **flags, miss=float, energy=float, fault=object)
        rates = (fields["success_rate"], fields["safe_rate"], fields["clearance_rate"])
        return cls(*rates, Summary(**fields["miss"]), Summary(**fields["energy"]), runs, paths)

    def __repr__(self) -> str:
        return (
            f"<Runs: {self.success_rate:.1%} of {self.miss.count} succeeded, {self.safe_rate:.1%} stayed safe, "
            f"median miss {self.miss.median:.3f} m>"
        )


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
    job = (expect("planner", planner, HybridPlanner)._core, checked(problem))
    options = (whole("runs", runs), whole("seed", seed, 0), replan_rate, margin)
    with listening(progress, "flying", "run") as listener:
        plan, open_loop, closed_loop, svg = core.simulate(*job, options, whole("threads", threads), listener)
    return Simulation(Plan(plan, planner.vehicle), Runs._from_fields(*open_loop), Runs._from_fields(*closed_loop), svg)
