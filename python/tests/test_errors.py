"""Bad input gives an exception that says what is wrong."""

from math import inf, nan

import numpy as np
import pytest

import orni
from orni import Goal, Maneuver, Problem, Site, State

VEHICLE, BIRD = orni.Vehicle(), orni.AveragedVehicle.bird()
PLANNER = orni.HybridPlanner(VEHICLE)
GLIDE = Problem(State.level(4.3), Goal(60, -20))
ROW = {"x": 0, "z": 0, "u": 4.3, "w": 0, "pitch": 0, "pitch_rate": 0, "goal_x": 60, "goal_z": -20}
POSES = {"time": [0, 1, 2], "x": [0, 5, 10], "y": 0, "z": 0, "roll": 0, "pitch": 0, "heading": 0}

BAD_VALUES = [
    (lambda: orni.Vehicle(mass=nan), "mass"),
    (lambda: BIRD.replace(wing={"area": -1}), "area"),
    (lambda: Goal(nan, 0), "goal"),
    (lambda: Goal(1, 0, pitch=(0, 1, 2)), "shape"),
    (lambda: orni.Disturbances(gust=inf), "gust"),
    (lambda: State.from_array(np.zeros(7)), "6 or 11"),
    (lambda: Site(ground=np.zeros((4, 3))), "shape"),
    (lambda: Site(ground=[(0, 0), (1,)]), "shape"),
    (lambda: Site(ground=[(0, 0), (1, nan)]), "NaN"),
    (lambda: Site(obstacles=[[(0, 0), (1, 1)]]), "obstacle"),
    (lambda: Site(rods=[orni.Rod(np.eye(2, 3), nan)]), "rod"),
    (lambda: Site().room([[0, 0, nan]]), "finite"),
    (lambda: PLANNER.plan(GLIDE.replace(start={"u": nan})), "start"),
    (lambda: PLANNER.plan(GLIDE.replace(start={"roll": 0.1})), "averaged"),
    (lambda: PLANNER.plan(GLIDE.replace(site=Site(wind=(nan, 0)))), "wind"),
    (lambda: PLANNER.plan(GLIDE, time_limit=nan), "time_limit"),
    (lambda: PLANNER.plan(GLIDE, work=-1), "work"),
    (lambda: PLANNER.plan(GLIDE).setpoints(0), "period"),
    (lambda: PLANNER.plan_all(ROW | {"u": [4, nan]}), "row 1"),
    (lambda: PLANNER.plan_all(ROW | {"u": [4, inf]}), "row 1"),
    (lambda: PLANNER.plan_all(ROW | {"u": ["4", "fast"]}), "row 1"),
    (lambda: PLANNER.plan_all(ROW | {"u": np.ma.array([4, 5], mask=[0, 1])}), "row 1"),
    (lambda: PLANNER.plan_all(ROW | {"u": [4, 5], "w": [0, 0, 0]}), "length"),
    (lambda: PLANNER.plan_all(ROW | {"u": np.ones((2, 2))}), "shape"),
    (lambda: PLANNER.plan_all({"x": [0]}), "goal_x"),
    (lambda: PLANNER.plan_all([GLIDE, GLIDE.replace(start={"w": inf})]), "problem 1"),
    (lambda: PLANNER.plan_all(ROW, threads=0), "threads"),
    (lambda: orni.HybridPlanner(VEHICLE, bands=2**60), "bands"),
    (lambda: orni.OspaPlanner(BIRD), "published"),
    (lambda: orni.verify(VEHICLE, GLIDE, [Maneuver(tail=nan, duration=1)]), "finite"),
    (lambda: VEHICLE.fly(GLIDE.start, Maneuver(tail=0, duration=1e300)), "an hour"),
    (lambda: orni.Plant(VEHICLE, GLIDE).fly(Maneuver(tail=0, duration=inf)), "duration"),
    (lambda: orni.Pilot(PLANNER, GLIDE, margin=nan), "margin"),
    (lambda: orni.Pilot(PLANNER, GLIDE).update(0, GLIDE.start, [1, 2, 3, 4]), "ground_velocity"),
    (lambda: orni.Pilot(orni.HybridPlanner(BIRD), GLIDE).follow(PLANNER.plan(GLIDE)), "another"),
    (lambda: orni.simulate(PLANNER, GLIDE, runs=10**9), "runs"),
    (lambda: orni.plan_loop(PLANNER, GLIDE, replan_rate=nan), "replan_rate"),
    (lambda: orni.Log(POSES | {"time": [0, 2, 1]}), "row 2: time goes back"),
    (lambda: orni.Log({"time": [0]}), "lacks"),
    (lambda: orni.Log(POSES, {"time": [0, 1], "power": [1]}), "time"),
    (lambda: orni.Log(POSES | {"power": 1}, {"time": [0], "power": [1]}), "two tables"),
    (lambda: orni.fit([], BIRD), "no log"),
    (lambda: orni.fit(POSES, BIRD), "flight"),
    (lambda: orni.fit(POSES, BIRD, free="colour"), "colour"),
    (lambda: orni.fit(POSES, VEHICLE), "averaged"),
    (lambda: orni.train("transformer", orni.Dataset.generate(1)), "architecture"),
    (lambda: orni.train("decoder", orni.Dataset.generate(3), learning_rate=nan), "rate"),
    (lambda: orni.train("decoder", orni.Dataset.generate(3), units=10**9), "units"),
    (lambda: orni.Predictor("action"), "action"),
    (lambda: orni.Predictor("decoder").predict(GLIDE, np.zeros((2, 5))), "shape"),
    (lambda: orni.Predictor("decoder").predict(GLIDE, np.full((2, 6), nan)), "finite"),
    (lambda: orni.load_model(__file__), "test_errors.py"),
    (lambda: orni.load_scenario(__file__, BIRD), "test_errors.py"),
]

BAD_TYPES = [
    (lambda: orni.Vehicle(mass="heavy"), "number"),
    (lambda: orni.Vehicle(wing=None), "wing"),
    (lambda: orni.HybridPlanner(None), "vehicle"),
    (lambda: Goal(None, 0), "number"),
    (lambda: Problem(np.zeros(6), GLIDE.goal), "start"),
    (lambda: Problem(State(u="4"), GLIDE.goal), "number"),
    (lambda: GLIDE.replace(waypoints=np.zeros((2, 3))), "waypoints"),
    (lambda: Site(ground=np.zeros((2, 2), complex)), "real"),
    (lambda: Site(wind=["1", "0"]), "real"),
    (lambda: PLANNER.plan(None), "problem"),
    (lambda: PLANNER.plan(GLIDE, work=1.5), "whole"),
    (lambda: PLANNER.plan_all(np.zeros((3, 8))), "problems"),
    (lambda: PLANNER.plan_all(ROW, progress="yes"), "progress"),
    (lambda: orni.simulate(orni.OspaPlanner(VEHICLE), GLIDE), "HybridPlanner"),
    (lambda: orni.Pilot(PLANNER, GLIDE).update(0, None), "state"),
    (lambda: orni.Pilot(PLANNER, GLIDE).update(0, GLIDE.start, "abc"), "ground_velocity"),
    (lambda: orni.Log(np.zeros((5, 7))), "log"),
]


@pytest.mark.parametrize(("call", "words"), BAD_VALUES)
def test_a_bad_value(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(("call", "words"), BAD_TYPES)
def test_a_bad_type(call, words):
    with pytest.raises(TypeError, match=words):
        call()


@pytest.mark.parametrize(
    "use", [orni.load_vehicle, orni.load_model, orni.Log.read, orni.Dataset.load, PLANNER.plan_all, BIRD.save]
)
def test_a_missing_file_or_folder(use, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        use(tmp_path / "absent" / "file")
