"""Minimum-energy flight planning for ornithopters.

Units are SI and radians; x points forward, y left and z up.

>>> import orni
>>> planner = orni.HybridPlanner(orni.Vehicle())
>>> plan = planner.plan(orni.Problem(orni.State.level(4.3), orni.Goal(60.0, -20.0)))
>>> plan.is_reached and plan.miss < 0.05
True

Bad values raise `ValueError`, bad types `TypeError`, and files that cannot be opened `OSError`. A goal
that is merely out of reach is no error: see `Plan.is_reached`.
"""

from _orni import core as _core

from ._airframe import Actuators, AveragedSurface, Envelope, Flapping, Limits, Power, Surface
from ._dataset import Dataset
from ._fit import Fit, FittedFlight, HeldOut, Scatter, fit
from ._log import Log
from ._network import History, LearnedModel, Proposer, load_model
from ._pilot import Command, Estimate, Measurement, Pilot, Plant
from ._plan import Peaks, Plan, Plans, refine, verify
from ._planner import ActionPlanner, HybridPlanner, OspaPlanner, Planner
from ._predictor import Prediction, Predictor
from ._problem import Disturbances, Goal, Problem, Waypoint, load_scenario
from ._simulate import LoopPlan, Odds, Outcomes, Runs, Simulation, plan_loop, simulate
from ._site import Prism, Rod, Site
from ._state import Maneuver, State
from ._training import Evaluation, TrainingInterrupted, evaluate, train, train_proposer
from ._values import Columns, Summary
from ._vehicle import AveragedVehicle, Performance, Trim, Vehicle, load_vehicle

__version__ = _core.VERSION

__all__ = [
    "ActionPlanner",
    "Actuators",
    "AveragedSurface",
    "AveragedVehicle",
    "Columns",
    "Command",
    "Dataset",
    "Disturbances",
    "Envelope",
    "Estimate",
    "Evaluation",
    "Fit",
    "FittedFlight",
    "Flapping",
    "Goal",
    "HeldOut",
    "History",
    "HybridPlanner",
    "LearnedModel",
    "Limits",
    "Log",
    "LoopPlan",
    "Maneuver",
    "Measurement",
    "Odds",
    "OspaPlanner",
    "Outcomes",
    "Peaks",
    "Performance",
    "Pilot",
    "Plan",
    "Planner",
    "Plans",
    "Plant",
    "Power",
    "Prediction",
    "Predictor",
    "Prism",
    "Problem",
    "Proposer",
    "Rod",
    "Runs",
    "Scatter",
    "Simulation",
    "Site",
    "State",
    "Summary",
    "Surface",
    "TrainingInterrupted",
    "Trim",
    "Vehicle",
    "Waypoint",
    "evaluate",
    "fit",
    "load_model",
    "load_scenario",
    "load_vehicle",
    "plan_loop",
    "refine",
    "simulate",
    "train",
    "train_proposer",
    "verify",
]
