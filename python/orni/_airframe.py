"""The parts of a vehicle. Each is a table of a vehicle's file, with the same keys."""

from dataclasses import dataclass

from ._values import Value


@dataclass(frozen=True, kw_only=True)
class Surface(Value):
    """A wing or a tail of the published model.

    Attributes:
        area: (m²).
        span: (m).
        forward_arm: How far its aerodynamic centre is ahead of the centre of mass (m).
        upward_arm: How far that is above the centre of mass (m).
        drag: Parasite drag coefficient.
        stall_angle: The angle of attack past which lift stops growing (rad).
    """

    area: float
    span: float
    forward_arm: float
    upward_arm: float
    drag: float
    stall_angle: float


@dataclass(frozen=True, kw_only=True)
class AveragedSurface(Surface):
    """A wing or a tail of the averaged model. At its `stall_angle`, half of the flow has separated.

    Attributes:
        lift_slope: Lift coefficient per radian, in attached flow.
        incidence: Its angle to the body's forward axis (rad).
    """

    lift_slope: float
    incidence: float


@dataclass(frozen=True, kw_only=True)
class Power(Value):
    """The power drawn at a flapping frequency f, `idle + flapping * f**3` (W)."""

    idle: float
    flapping: float


@dataclass(frozen=True, kw_only=True)
class Flapping(Value):
    """The mean effects of flapping at a frequency f and an airspeed U.

    Attributes:
        thrust: Thrust is `thrust * f * (f - U / advance)` (N/Hz²).
        advance: The distance per stroke at which thrust vanishes (m).
        wash: The wing meets an extra airspeed of `wash * f` (m).
        moment: The nose-up moment is `moment * f**2` (N·m/Hz²).
    """

    thrust: float
    advance: float
    wash: float
    moment: float


@dataclass(frozen=True, kw_only=True)
class Actuators(Value):
    """The time constants of the tail's servo, the motor and the roll loop (s), and the servo's top speed (rad/s)."""

    tail_lag: float
    tail_rate: float
    motor_lag: float
    roll_lag: float


@dataclass(frozen=True, kw_only=True)
class Limits(Value):
    """What a plan may ask of a vehicle of the published model.

    Attributes:
        min_tail: The most nose-up deflection (rad).
        max_tail: The most nose-down deflection (rad).
        min_frequency: The slowest flapping (Hz). A glide is always allowed.
        max_frequency: The fastest flapping (Hz).
        min_duration: The shortest maneuver, other than a plan's last (s).
        max_pitch: Up or down (rad).
        min_flapping_speed: The least airspeed while flapping (m/s).
    """

    min_tail: float
    max_tail: float
    min_frequency: float
    max_frequency: float
    min_duration: float
    max_pitch: float
    min_flapping_speed: float


@dataclass(frozen=True, kw_only=True)
class Envelope(Value):
    """What a plan may ask of an averaged vehicle. Those that `Limits` has too mean the same.

    Attributes:
        max_roll: Of the command, to either side (rad).
        min_airspeed: Horizontal, and along the heading (m/s).
        max_airspeed: (m/s).
        max_attack: The angle of attack, up or down (rad).
        max_load: The aerodynamic force along the body's up axis, in weights.
    """

    min_tail: float
    max_tail: float
    max_frequency: float
    max_roll: float
    min_duration: float
    max_pitch: float
    min_airspeed: float
    max_airspeed: float
    max_attack: float
    max_load: float
