"""The thesis's networks that predict states."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from _orni import core

from ._network import Architecture, LearnedModel
from ._planner import Planner
from ._problem import Problem, checked
from ._state import PLANAR_FIELDS, State
from ._values import Columns, Drawable, Floats, expect, finite
from ._vehicle import AnyVehicle, compiled

NAMES = list(State.__dataclass_fields__)[:PLANAR_FIELDS]


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Drawable):
    """States that a network expects a flight to pass through. Nothing says that a vehicle can fly them.

    Attributes:
        states: Rows of `(x, z, u, w, pitch, pitch_rate)`, from the start. The last is cut at the goal's x.
        time_step: From one state to the next (s).
        duration: The time of the last state (s).
        miss: The distance from the last state to the goal (m).
    """

    states: Floats
    time_step: float
    duration: float
    miss: float
    problem: Problem
    vehicle: AnyVehicle

    def columns(self) -> Columns:
        """Return the `time` of each state, and its fields."""
        time = np.minimum(np.arange(len(self.states)) * self.time_step, self.duration)
        return {"time": time} | dict(zip(NAMES, self.states.T.copy(), strict=True))

    def svg(self) -> str:
        """Draw it against the flight that OSPA plans."""
        states = [dict(zip(NAMES, row, strict=True)) for row in self.states.tolist()]
        fields = {"states": states, "time_step": self.time_step, "duration": self.duration, "miss": self.miss}
        return core.Predictor.svg(compiled(self.vehicle), checked(self.problem), fields)

    def __repr__(self) -> str:
        return f"<Prediction of {len(self.states)} states over {self.duration:.2f} s, {self.miss:.3f} m from the goal>"


class Predictor(Planner):
    """Runs a `seq2seq`, `decoder` or `integrator` model, for the vehicle that it learned from.

    `predict` gives the network's own states. `plan` and `plan_all` refine those into flyable plans.

    Args:
        model: A model, or the name of a built-in one.
    """

    def __init__(self, model: LearnedModel | Architecture) -> None:
        network = LearnedModel.built_in(model) if isinstance(model, str) else expect("model", model, LearnedModel)
        vehicle, self._predictor = network.vehicle, core.Predictor(network._core)
        super().__init__(core.Planner.predictor(compiled(vehicle), network._core), vehicle, model=model)

    def predict(self, problem: Problem, measured: ArrayLike | None = None) -> Prediction:
        """Predict the path to the goal.

        Args:
            problem: The start, the goal and the wind. The network does not see the rest of the site.
            measured: Rows of the states after the start, one each time step. Each state is then predicted
                from those before it, as `seq2seq` is meant to be run.
        """
        known = [] if measured is None else finite("measured", measured, None, PLANAR_FIELDS).tolist()
        return Prediction(*self._predictor.predict(checked(problem), known), problem, self._vehicle)
