"""Follows one closed-loop flight, and decides how it ends. benches/README.md defines the figures."""

import math
from dataclasses import dataclass

from .geometry import Solids, passed, to_segment
from .problems import Record, arrival_fault, point

ASSURING = ("on_target", "nearest", "recovering", "finished")
WARNING = ("last_good_plan", "safe_glide", "aborting", "missed", "emergency")
# The time flown after a failed pass (s), and the speed of a harmless touch in it (m/s).
AFTERMATH, SOFT_TOUCH = 2.0, 3.0
# A crash is announced by a warning at most this long before it (s).
NOTICE = 0.1
TUMBLING_PITCH = 1.4


@dataclass
class Outcome:
    success: bool = False
    crash: bool = False
    crash_after_miss: bool = False
    kept_clearance: bool = True
    false_assurance: bool = False
    false_alarm: bool = False
    # At the last closest approach.
    miss: float = math.inf
    energy: float | None = None
    impact: float = 0.0
    tail_travel: float = 0.0
    frequency_travel: float = 0.0


class Judge:
    def __init__(self, scenario: Record) -> None:
        self.goal, self.waypoints = scenario["goal"], scenario.get("waypoints", [])
        self.solids, self.outcome = Solids(scenario.get("site", {})), Outcome()
        self.target, self.here = point(self.goal), point(scenario["start"])
        # A pass within this distance is an attempt at the goal (m).
        self.near = 1 + 3 * self.goal["tolerance"]
        # This attempt's least miss, and when the flight is to end.
        self.nearest, self.ends = math.inf, math.inf
        self.has_passed, self.guidance, self.warned = False, "", -math.inf

    def hear(self, now: float, guidance: str) -> None:
        if guidance not in ASSURING + WARNING:
            raise ValueError(f"unknown guidance: {guidance}")
        self.guidance = guidance
        if guidance in WARNING:
            self.warned = now
        if guidance == "finished" and min(math.dist(self.here, self.target), self.outcome.miss) > self.near:
            self.outcome.false_assurance = True

    def watch(self, now: float, state: Record, speed: float, energy: float) -> bool:
        """Takes in the state after a tick. Returns whether the flight goes on."""
        last, self.here, outcome = self.here, point(state), self.outcome
        chord = [a + (b - a) * i / 8 for i in range(9) for a, b in zip(last, self.here, strict=True)]
        self.waypoints = self.waypoints[passed(self.waypoints, chord) :]
        miss = to_segment(self.target, last, self.here)
        # A planar flight cannot come back.
        beyond = -math.inf if "y" in self.goal else self.here[0] - self.target[0]
        if self.waypoints or self.guidance == "aborting":
            self.nearest, self.ends, outcome.success = math.inf, math.inf, False
            self.has_passed |= not self.waypoints and (miss < self.near or beyond > 0)
        elif self.ends == math.inf and miss < self.nearest:
            fault = arrival_fault(self.goal, speed, state["pitch"], state["heading"], energy)
            self.nearest = outcome.miss = miss
            outcome.success, outcome.energy = not fault and miss <= self.goal["tolerance"], energy
        elif self.ends == math.inf and (self.nearest < self.near or beyond > self.nearest):
            self.ends, self.has_passed = now + (0 if outcome.success else AFTERMATH), True
        if now >= self.ends:
            return False

        gap, spare = self.solids.room(chord)
        outcome.kept_clearance &= self.has_passed or spare >= 0
        if gap > 0 and state["u"] > 0 and abs(state["pitch"]) < TUMBLING_PITCH:
            return True
        if not outcome.success:
            outcome.crash, outcome.impact = not self.has_passed, 0.0 if self.has_passed else speed
            outcome.crash_after_miss = self.has_passed and (gap > 0 or speed > SOFT_TOUCH)
            outcome.false_assurance |= (outcome.crash or outcome.crash_after_miss) and now - self.warned > NOTICE
        return False
