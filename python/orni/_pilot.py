"""The closed loop: a pilot, and a simulated vehicle to try it on."""

from types import NoneType
from typing import NamedTuple

from numpy.typing import ArrayLike

from _orni import core

from ._plan import Plan
from ._planner import HybridPlanner
from ._problem import Goal, Problem, checked
from ._site import Site
from ._state import Maneuver, State
from ._values import expect, fault_name, spatial, whole
from ._vehicle import AnyVehicle, brief, compiled


class Command(NamedTuple):
    """The controls to apply now.

    Attributes:
        tail: Tail deflection (rad).
        frequency: Flapping frequency (Hz); 0 is a glide.
        roll: The setpoint of the roll loop (rad).
        guidance: What the model foresees: `on_target`, `nearest`, `recovering`, `last_good_plan`,
            `safe_glide`, `finished`, `aborting`, `missed` or `emergency`.
        since: When this frequency began, with the wing's phase at zero (s).
        until: When the command is next due to change (s).
        error: What was wrong with the last measurement or its time, if anything.
    """

    tail: float
    frequency: float
    roll: float
    guidance: str
    since: float
    until: float
    error: str | None


class Measurement(NamedTuple):
    """What the sensors say: a state, whose `u` and `w` are through the air, and `(x, y, z)` over the ground (m/s)."""

    state: State
    ground_velocity: tuple[float, float, float]


class Estimate(NamedTuple):
    """What a pilot believes: the state, the wind as `(x, y, z)` (m/s), and the true mass and drag over the model's."""

    state: State
    wind: tuple[float, float, float]
    mass: float
    drag: float


class Pilot:
    """Guides one flight: give it the time and the measured state, and apply the command that it returns.

    A loop must always get a command. So a measurement that holds NaN raises nothing: the command is
    then a safe one, with the cause in `Command.error`. A pilot is for one thread, and cannot be pickled.

    Args:
        planner: Makes a new plan when feedback is not enough.
        problem: The goal, site, waypoints and disturbances.
        margin: Room to correct, at a cost in energy: from 0, on the edge of the limits, to 5; 1 by default.
        work: The steps of integration that one update may spend on a new plan, for each 100 m.
    """

    def __init__(
        self, planner: HybridPlanner, problem: Problem, *, margin: float | None = None, work: int | None = None
    ) -> None:
        self._vehicle = expect("planner", planner, HybridPlanner).vehicle
        self._core = core.Pilot(planner._core, checked(problem), margin, whole("work", work, 0))
        self._start = problem.start

    def prepare(self, start: State | None = None) -> Plan:
        """Plan before the flight, from `start` or the problem's. If reached, it is flown from the next measurement."""
        return Plan(self._core.prepare(self._start if start is None else expect("start", start, State)), self._vehicle)

    def follow(self, plan: Plan) -> None:
        """Fly `plan` from the next measurement. It is replaced only if feedback cannot bring it to the goal."""
        if type(expect("plan", plan, Plan).vehicle) is not type(self._vehicle):
            raise ValueError("the plan is for another flight model than the pilot's")
        self._core.follow(plan._fields)

    def update(
        self, time: float, state: State, ground_velocity: ArrayLike | None = None, *, now: float | None = None
    ) -> Command:
        """Call `observe`, `replan` and `command`: one whole step of the loop."""
        self.observe(time, state, ground_velocity, now=now)
        self._core.replan(None)
        return self.command(time if now is None else now)

    def observe(
        self, time: float, state: State, ground_velocity: ArrayLike | None = None, *, now: float | None = None
    ) -> None:
        """Take in a measurement. With `command` this is the fast loop, whose work is small and bounded.

        Args:
            time: When it was made (s), on any clock that only goes forward.
            state: What was measured.
            ground_velocity: `(x, z)` or `(x, y, z)` (m/s). With it, gusts are felt at once.
            now: The clock now, if the measurement is late (s).
        """
        velocity = None if ground_velocity is None else spatial("ground_velocity", ground_velocity)
        self._core.observe(time, time if now is None else now, expect("state", state, State), velocity)

    def replan(self, *, time_limit: float | None = None) -> None:
        """Improve the feedback, and make a new plan if one is needed, within `time_limit` (s): the slow loop."""
        self._core.replan(time_limit)

    def command(self, time: float) -> Command:
        """Return the command at `time` (s), without replanning."""
        return Command(*self._core.command(time))

    def retarget(self, goal: Goal | None = None, site: Site | None = None) -> None:
        """Change the goal or the site in flight. If the goal is refused, the new site is still taken in."""
        expect("goal", goal, Goal, NoneType)
        expect("site", site, Site, NoneType)
        self._core.retarget(goal._core if goal else None, site._core if site else None)

    @property
    def plan(self) -> Plan | None:
        """The plan being flown."""
        flown = self._core.plan()
        return flown and Plan(flown[0], self._vehicle)

    @property
    def plan_start(self) -> float | None:
        """The time at which that plan starts (s)."""
        flown = self._core.plan()
        return flown and flown[1]

    @property
    def fault(self) -> str | None:
        """Why the last new plan does not reach the goal, if it does not; see `Plan.fault`."""
        return fault_name(self._core.fault())

    @property
    def estimate(self) -> Estimate | None:
        """The state, the wind and the airframe's errors, unless nothing has been measured lately."""
        found = self._core.estimate()
        return found and Estimate(State(**found[0]), *found[1:])

    def __repr__(self) -> str:
        return f"<Pilot for {brief(self._vehicle)}>"


class Plant:
    """One simulated vehicle, with the gusts, noise and errors that `simulate` gives its flights.

    It knows no collisions, and latency is yours to add. It is for one thread, and cannot be pickled.

    Args:
        vehicle: The model, which the true vehicle differs from.
        problem: The start, the wind and the disturbances.
        seed: With `run`, picks the draws.
        run: The number of the flight.
    """

    def __init__(self, vehicle: AnyVehicle, problem: Problem, *, seed: int = 0, run: int = 0) -> None:
        self._core = core.Plant(compiled(vehicle), checked(problem), whole("seed", seed, 0), whole("run", run, 0))

    @property
    def time(self) -> float:
        """The time since the start (s)."""
        return self._core.time

    @property
    def energy(self) -> float:
        """The energy used so far (J)."""
        return self._core.energy

    @property
    def state(self) -> State:
        """The true state."""
        return State(**self._core.state())

    def measure(self) -> Measurement:
        """Return what noisy sensors say now."""
        fields = self._core.measure()
        x, z = fields["ground_velocity"]
        return Measurement(State(**fields["state"]), (x, fields["leftward_velocity"] or 0.0, z))

    def fly(self, command: Command | Maneuver, duration: float | None = None) -> None:
        """Hold a command for `duration` (s), or a maneuver for its own. The controls saturate at their limits."""
        expect("command", command, Command, Maneuver)
        if duration is None:
            if not isinstance(command, Maneuver):
                raise TypeError("a Command needs a duration")
            duration = command.duration
        self._core.hold((command.tail, command.frequency, command.roll), duration)

    def __repr__(self) -> str:
        return f"<Plant at {self.time:.2f} s>"
