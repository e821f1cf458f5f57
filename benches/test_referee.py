"""The referee must catch each kind of false claim and false assurance."""

import math
import unittest
from collections.abc import Callable
from pathlib import Path

from referee import averaged, loop, plans, problems, published
from referee.problems import Record

BIRD = problems.load(Path(__file__).parent.parent / "vehicles/bird.toml")
START = {"x": 0, "z": 10, "u": 6, "w": 0.5, "pitch": 0, "pitch_rate": 0}
GLIDE = {"tail": -0.03, "frequency": 0, "duration": 1.0}
WALL = {"obstacles": [[[3, 0], [3.0001, 0], [3.0001, 20], [3, 20]]]}


def true_claim(vehicle: Record | None) -> tuple[Record, Record]:
    scenario: Record = {"start": START, "reference": None}
    flight = averaged.fly(vehicle, scenario, [GLIDE]) if vehicle else published.fly(scenario, [GLIDE], 2000)
    scenario["goal"] = dict(zip("xyz", flight.path[-3:], strict=True)) | {"tolerance": 0.05}
    return scenario, {"status": "reached", "maneuvers": [GLIDE], "energy": 5.0}


def glider(guidance: str) -> Callable[[Record], Record]:
    return lambda _: GLIDE | {"guidance": guidance}


class Referee(unittest.TestCase):
    def test_false_claims(self) -> None:
        for vehicle in (None, BIRD):
            scenario, plan = true_claim(vehicle)
            self.assertTrue(plans.judge(vehicle, scenario, plan).is_reached)
            goal = scenario["goal"]
            cases: list[tuple[Record, Record, str]] = [
                ({"goal": goal | {"z": goal["z"] + 0.051}}, {}, "missed by"),
                ({"goal": goal | {"max_speed": 3}}, {}, "m/s"),
                ({"goal": goal | {"pitch": [0.9, 1]}}, {}, "pitch"),
                ({"goal": goal | {"max_energy": 4}}, {}, "used"),
                ({"waypoints": [{"x": 3, "z": 0, "tolerance": 1}]}, {}, "waypoint"),
                ({"site": WALL}, {}, "hit"),
                ({"site": {"ceiling": 11, "clearance": 1.1}}, {}, "clearance"),
                ({}, {"energy": 4.9}, "reported"),
                ({}, {"maneuvers": [GLIDE | {"tail": 0.21}]}, "tail"),
                ({}, {"maneuvers": [GLIDE | {"duration": 0.05}, GLIDE | {"duration": 0.95}]}, "duration"),
                ({}, {"maneuvers": [GLIDE | {"tail": math.nan}]}, "not a number"),
            ]
            for asked, claimed, cause in cases:
                verdict = plans.judge(vehicle, scenario | asked, plan | claimed)
                self.assertTrue(verdict.is_false_claim, cause)
                self.assertIn(cause, str(verdict.fault))

    def test_false_assurances(self) -> None:
        calm = {name: 0 for name in loop.DISTURBANCES if name != "gust_time"}
        for vehicle in (None, BIRD):
            scenario = true_claim(vehicle)[0] | {"disturbances": calm}
            for site, guidance, expected in [
                ({}, "on_target", (True, False, False)),
                ({}, "finished", (True, False, True)),
                (WALL, "on_target", (False, True, True)),
                (WALL, "emergency", (False, True, False)),
            ]:
                flown = loop.fly(vehicle, scenario | {"site": site}, (0, 0), glider(guidance))
                self.assertEqual((flown.success, flown.crash, flown.false_assurance), expected)
