//! The right-hand side, in airspeed and angle of attack so that it needs no arctangent.

use core::f64::consts::PI;

use orni_math::{Real, Scalar, decay, sin_cos, vector, wrap_angle};

use super::{AveragedVehicle, Commands, Motion, Surface};
use crate::Conditions;

vector! {
    /// A vehicle's parameters, folded into the coefficients that its equations use.
    ///
    /// They are a [`Vector`](orni_math::Vector), so each lane can hold another vehicle. The methods
    /// then fly them all at once through [`runge_kutta`](crate::runge_kutta), with 3 lags.
    #[allow(missing_docs, reason = "`new` shows what each is")]
    pub struct Equations {
        wing_incidence, wing_forward_arm, wing_upward_arm, wing_per_stall, wing_slope, wing_induced, wing_drag, wing_force,
        tail_incidence, tail_forward_arm, tail_upward_arm, tail_per_stall, tail_slope, tail_induced, tail_drag, tail_force,
        body_drag, downwash, gravity, mass_per_inertia, thrust, per_advance, wash, moment,
        per_tail_lag, tail_rate, tail_band, per_motor_lag, motor_lag, per_roll_lag, idle_power, flapping_power,
    }
}

/// One surface's coefficients.
#[derive(Clone, Copy)]
struct Aerofoil<R> {
    per_stall: R,
    slope: R,
    induced: R,
    drag: R,
}

/// Lift and drag, as coefficients or per unit mass.
#[derive(Clone, Copy)]
struct Load<R> {
    lift: R,
    drag: R,
}

impl<R: Real> Aerofoil<R> {
    /// The coefficients at `angle`, and that angle times the share of the flow that is attached.
    #[inline(always)]
    fn load(self, angle: R) -> (Load<R>, R) {
        let (one, ratio) = (angle.constant(1.0), angle * self.per_stall);
        let fourth = (ratio * ratio) * (ratio * ratio);
        let attached = one / fourth.mul_add(fourth, one);
        let (sin, cos) = sin_cos(angle);
        let plate = Load { lift: (sin + sin) * cos, drag: (sin + sin) * sin };
        let load = Load {
            lift: attached.mul_add(angle.mul_add(self.slope, -plate.lift), plate.lift),
            drag: attached.mul_add(
                (angle * angle).mul_add(self.induced, -plate.drag),
                plate.drag + self.drag,
            ),
        };
        (load, attached * angle)
    }
}

impl Equations<f64> {
    /// The coefficients of `vehicle`, which is not checked.
    pub fn new(vehicle: &AveragedVehicle) -> Self {
        let AveragedVehicle { mass, wing, tail, flapping, actuators, .. } = *vehicle;
        let force = |surface: Surface| 0.5 * vehicle.air_density * surface.area / mass;
        let induced = |s: Surface| s.lift_slope * s.lift_slope * s.area / (PI * s.span * s.span);
        Self {
            wing_incidence: wing.incidence,
            wing_forward_arm: wing.forward_arm,
            wing_upward_arm: wing.upward_arm,
            wing_per_stall: 1.0 / wing.stall_angle,
            wing_slope: wing.lift_slope,
            wing_induced: induced(wing),
            wing_drag: wing.drag,
            wing_force: force(wing),
            tail_incidence: tail.incidence,
            tail_forward_arm: tail.forward_arm,
            tail_upward_arm: tail.upward_arm,
            tail_per_stall: 1.0 / tail.stall_angle,
            tail_slope: tail.lift_slope,
            tail_induced: induced(tail),
            tail_drag: tail.drag,
            tail_force: force(tail),
            body_drag: vehicle.body_drag * force(wing),
            downwash: vehicle.downwash,
            gravity: vehicle.gravity,
            mass_per_inertia: mass / vehicle.pitch_inertia,
            thrust: flapping.thrust / mass,
            per_advance: 1.0 / flapping.advance,
            wash: flapping.wash,
            moment: flapping.moment / mass,
            per_tail_lag: 1.0 / actuators.tail_lag,
            tail_rate: actuators.tail_rate,
            // The servo moves at its top speed while it is further than this from its command.
            tail_band: actuators.tail_rate * actuators.tail_lag,
            per_motor_lag: 1.0 / actuators.motor_lag,
            motor_lag: actuators.motor_lag,
            per_roll_lag: 1.0 / actuators.roll_lag,
            idle_power: vehicle.power.idle,
            flapping_power: vehicle.power.flapping,
        }
    }
}

impl<R: Real> Equations<R> {
    /// The wing's and the tail's forces per unit mass (m/s²). `slowness` is 1 over the airspeed.
    #[inline(always)]
    fn loads(&self, motion: &Motion<R>, slowness: R) -> [Load<R>; 2] {
        let (curvature, square) = (-motion.pitch_rate * slowness, motion.speed * motion.speed);
        let wing = Aerofoil {
            per_stall: self.wing_per_stall,
            slope: self.wing_slope,
            induced: self.wing_induced,
            drag: self.wing_drag,
        };
        let tail = Aerofoil {
            per_stall: self.tail_per_stall,
            slope: self.tail_slope,
            induced: self.tail_induced,
            drag: self.tail_drag,
        };
        let (wing, attached) = wing
            .load(curvature.mul_add(self.wing_forward_arm, motion.attack + self.wing_incidence));
        let tail_angle = curvature
            .mul_add(self.tail_forward_arm, motion.attack + self.tail_incidence + motion.tail);
        let (tail, _) = tail.load(attached.mul_add(-self.downwash, tail_angle));
        let wash = self.wash * motion.frequency;
        let (on_wing, on_tail) =
            (wash.mul_add(wash, square) * self.wing_force, square * self.tail_force);
        [
            Load { lift: wing.lift * on_wing, drag: wing.drag * on_wing },
            Load { lift: tail.lift * on_tail, drag: tail.drag * on_tail },
        ]
    }

    /// The aerodynamic force along the body's up axis, in weights.
    #[inline(always)]
    pub fn load_factor(&self, motion: &Motion<R>) -> R {
        let (speed, (sin, cos)) = (motion.speed, sin_cos(motion.attack));
        let [wing, tail] = self.loads(motion, speed.constant(1.0) / speed);
        let drag = (speed * speed).mul_add(self.body_drag, wing.drag + tail.drag);
        (wing.lift + tail.lift).mul_add(cos, drag * sin) / self.gravity
    }

    /// The rates of `motion`, with the velocity through the air. `ripple` is any extra lift on the
    /// wing per unit mass (m/s²), as from the swing of a real stroke.
    #[inline(always)]
    pub fn rates(
        &self,
        motion: &Motion<R>,
        commands: &Commands<R>,
        conditions: &Conditions<R>,
        ripple: Option<R>,
    ) -> Motion<R> {
        let Motion { speed, pitch_rate: q, frequency, .. } = *motion;
        let (one, zero) = (speed.constant(1.0), speed.constant(0.0));
        let slowness = one / speed;
        let [mut wing, tail] = self.loads(motion, slowness);
        if let Some(ripple) = ripple {
            wing.lift = wing.lift + ripple;
        }
        let ((sin_attack, cos_attack), (sin_pitch, cos_pitch)) =
            (sin_cos(motion.attack), sin_cos(motion.pitch));
        let (sin_roll, cos_roll) = sin_cos(motion.roll);
        // An `f64` is wrapped by `sin_cos` itself.
        let (sin_heading, cos_heading) =
            sin_cos(if R::Scalar::DOUBLE { motion.heading } else { wrap_angle(motion.heading) });

        let (u, w) = (speed * cos_attack, speed * sin_attack);
        let (sideways, sinking) = (w * sin_roll, w * cos_roll);
        let (forward, up) =
            (u.mul_add(cos_pitch, sinking * sin_pitch), u.mul_add(sin_pitch, -sinking * cos_pitch));

        // Gravity less the wind's rate of change: along the heading, to its right, and down.
        let (mut ahead, mut right, mut down) = (zero, zero, self.gravity);
        if let Some([x, y, z]) = conditions.shear {
            let climb = up + conditions.wind[2];
            ahead = -climb * x.mul_add(cos_heading, y * sin_heading);
            right = climb * y.mul_add(cos_heading, -x * sin_heading);
            down = climb.mul_add(z, down);
        }
        let below = down.mul_add(cos_pitch, ahead * sin_pitch);
        let gravity_x = down.mul_add(-sin_pitch, ahead * cos_pitch);
        let gravity_y = below.mul_add(sin_roll, right * cos_roll);
        let gravity_z = below.mul_add(cos_roll, -right * sin_roll);

        let thrust = self.thrust * frequency * speed.mul_add(-self.per_advance, frequency);
        let along = thrust + gravity_x;
        let drag = (speed * speed).mul_add(self.body_drag, wing.drag + tail.drag);
        let turn =
            gravity_z.mul_add(cos_attack, along.mul_add(-sin_attack, -wing.lift)) - tail.lift;

        // Each surface's moment is its lift and drag times their arms about the centre of mass.
        let arms = [
            (wing, self.wing_forward_arm, self.wing_upward_arm),
            (tail, self.tail_forward_arm, self.tail_upward_arm),
        ];
        let mut moment = self.moment * frequency * frequency;
        for (load, forward, up) in arms {
            moment = load.drag.mul_add(up.mul_add(cos_attack, forward * sin_attack), moment);
            moment = load.lift.mul_add(forward.mul_add(cos_attack, -up * sin_attack), moment);
        }

        // The yaw rate that keeps sideslip at zero.
        let roll_rate = (commands.roll - motion.roll) * self.per_roll_lag;
        let yaw =
            (w.mul_add(roll_rate, gravity_y) * cos_pitch - sideways * q * sin_pitch) / forward;
        let tail_speed = (commands.tail - motion.tail) * self.per_tail_lag;
        Motion {
            x: forward.mul_add(cos_heading, -sideways * sin_heading),
            y: forward.mul_add(sin_heading, sideways * cos_heading),
            z: up,
            speed: along.mul_add(cos_attack, gravity_z * sin_attack) - drag,
            attack: turn.mul_add(slowness, q),
            pitch: q.mul_add(cos_roll, -yaw * sin_roll),
            pitch_rate: moment * self.mass_per_inertia,
            heading: -q.mul_add(sin_roll, yaw * cos_roll) / cos_pitch,
            tail: tail_speed.max(-self.tail_rate).min(self.tail_rate),
            frequency: (commands.frequency - frequency) * self.per_motor_lag,
            roll: roll_rate,
        }
    }

    /// The motion with the tail, the frequency and the roll exactly as they are `elapsed` s later.
    #[inline(always)]
    pub fn lagged(&self, motion: &Motion<R>, commands: &Commands<R>, elapsed: R) -> Motion<R> {
        // The servo moves at its top speed for as much of the way as lies beyond its band.
        let (behind, reach) = (motion.tail - commands.tail, elapsed * self.tail_rate);
        let beyond = behind - behind.max(-self.tail_band).min(self.tail_band);
        let slewed = beyond.max(-reach).min(reach);
        let settling = decay((reach - slewed.abs()) / self.tail_band);
        Motion {
            tail: (behind - slewed).mul_add(settling, commands.tail),
            frequency: (motion.frequency - commands.frequency)
                .mul_add(decay(elapsed * self.per_motor_lag), commands.frequency),
            roll: (motion.roll - commands.roll)
                .mul_add(decay(elapsed * self.per_roll_lag), commands.roll),
            ..*motion
        }
    }

    /// The power drawn at the motor's `frequency` (W).
    #[inline(always)]
    pub fn power(&self, frequency: R) -> R {
        (frequency * frequency * frequency).mul_add(self.flapping_power, self.idle_power)
    }

    /// The energy (J) used while the motor goes `from` one frequency `to` another in `duration` (s),
    /// on its way to `command`.
    #[inline(always)]
    pub fn energy(&self, from: R, to: R, command: R, duration: R) -> R {
        let surplus =
            self.lag_integral(from - command, command) - self.lag_integral(to - command, command);
        self.power(command).mul_add(duration, surplus * self.flapping_power * self.motor_lag)
    }

    /// The integral of f³ − command³, in motor lags, until a motor that is `ahead` has settled.
    #[inline(always)]
    fn lag_integral(&self, ahead: R, command: R) -> R {
        let inner = ahead.mul_add(ahead.constant(1.0 / 3.0), command * ahead.constant(1.5));
        ahead * inner.mul_add(ahead, command * command * ahead.constant(3.0))
    }
}
