"""The planners."""

import os
from collections.abc import Iterable
from functools import partial
from typing import Any

from _orni import core

from ._network import LearnedModel, Proposer
from ._plan import Plan, Plans
from ._problem import Problem, checked
from ._progress import Progress, listening
from ._table import Table, cells
from ._values import FilePath, each, expect, whole
from ._vehicle import AnyVehicle, Vehicle, brief, compiled


class Planner:
    """What every planner can do. No plan depends on an earlier call, and threads may share a planner."""

    def __init__(self, planner: core.Planner, vehicle: AnyVehicle, /, **arguments: object) -> None:
        self._core, self._vehicle, self._arguments = planner, vehicle, arguments

    @property
    def vehicle(self) -> AnyVehicle:
        """The vehicle that it plans for."""
        return self._vehicle

    def plan(self, problem: Problem, *, time_limit: float | None = None, work: int | None = None) -> Plan:
        """Plan one flight. A goal that is out of reach is no error: see `Plan.is_reached`.

        Args:
            problem: What to plan.
            time_limit: Return the best plan so far within this time, verification included (s).
            work: Or after this many steps of integration, which gives the same plan every time.

        Raises:
            ValueError: The problem makes no sense for this vehicle.
        """
        return Plan(self._core.plan(checked(problem), time_limit, whole("work", work, 0)), self._vehicle)

    def plan_all(
        self,
        problems: Iterable[Problem] | Table | FilePath,
        *,
        tolerance: float | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Plans:
        """Plan many flights on all cores. Every problem is checked before any is planned.

        Args:
            problems: Problems, or a table as a DataFrame, a dictionary of columns or a CSV file. A table
                has `x`, `z`, `u`, `w`, `pitch`, `pitch_rate`, `goal_x` and `goal_z`, and any other column
                that `orni plan --problems` takes. One number stands for a whole column, and NaN for a gap.
            tolerance: For the rows of a table that have none (m).
            time_limit: For each problem (s).
            threads: The most to work on. The plans do not depend on it.
            progress: Whether to show a bar, or a function to call with the count done and the total.
        """
        source: Any = problems
        if isinstance(problems, Table):
            source = cells(problems)
        elif not isinstance(problems, str | os.PathLike):
            if tolerance is not None:
                raise ValueError("tolerance is for a table; a Problem has its goal's")
            source = [problem._core for problem in each("problems", problems, Problem)]
        with listening(progress, "planning", "plan") as listener:
            plans = self._core.plan_all(source, tolerance, time_limit, whole("threads", threads), listener)
        return Plans(plans, self._vehicle)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._arguments), ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {brief(self._vehicle)}>"


class HybridPlanner(Planner):
    """The default planner, for a vehicle of either model: a network proposes, and the physics corrects and verifies.

    Args:
        vehicle: What to plan for.
        proposer: A network from `train_proposer` or `load_model`. `True` uses the built-in one, if the
            vehicle is the default or is near the bird. Without one, the planner searches.
        bands: The bands of height in its widest search.
        window: The most maneuvers that it optimises at once.
        max_maneuvers: The most maneuvers in a plan.
    """

    def __init__(
        self,
        vehicle: AnyVehicle,
        *,
        proposer: Proposer | bool = True,
        bands: int | None = None,
        window: int | None = None,
        max_maneuvers: int | None = None,
    ) -> None:
        sizes = {"bands": bands, "window": window, "max_maneuvers": max_maneuvers}
        expect("proposer", proposer, Proposer, bool)
        network = proposer._core if isinstance(proposer, Proposer) else None
        counts = [whole(name, size) for name, size in sizes.items()]
        planner = core.Planner.hybrid(compiled(vehicle), proposer is True, network, counts)
        super().__init__(planner, vehicle, vehicle=vehicle, proposer=proposer, **sizes)

    @property
    def has_proposer(self) -> bool:
        """Whether a network proposes its first guesses."""
        return self._core.has_proposer


class OspaPlanner(Planner):
    """The published tree search, for the published model. Its flights end about a metre from the goal.

    Args:
        vehicle: What to plan for.
        refine: Whether to refine each plan onto the goal.
        bands: K_w, the bands of height. More are slower and nearer.
        time_step: The duration of each maneuver (s). By default it follows the distance.
        corridor: K_d, how far the search may stray from a half cosine to the goal (m).
    """

    def __init__(
        self,
        vehicle: Vehicle,
        *,
        refine: bool = False,
        bands: int | None = None,
        time_step: float | None = None,
        corridor: float | None = None,
    ) -> None:
        planner = core.Planner.ospa(compiled(vehicle), refine, whole("bands", bands), time_step, corridor)
        search = {"bands": bands, "time_step": time_step, "corridor": corridor}
        super().__init__(planner, vehicle, vehicle=vehicle, refine=refine, **search)


class ActionPlanner(Planner):
    """The thesis's action network, which picks each maneuver. Its flights end about two metres from the goal.

    Args:
        vehicle: What to plan for. A network that learned from another steers badly.
        model: An `action` model, in place of the built-in one.
        refine: Whether to refine each plan onto the goal.
    """

    def __init__(self, vehicle: Vehicle, model: LearnedModel | None = None, *, refine: bool = False) -> None:
        network = LearnedModel.built_in("action") if model is None else expect("model", model, LearnedModel)
        planner = core.Planner.action(compiled(vehicle), network._core, refine)
        super().__init__(planner, vehicle, vehicle=vehicle, model=model, refine=refine)
