//! The right-hand side.

use core::f64::consts::{PI, TAU};

use orni_math::{Constant, Real, apart, sin_cos};

use super::unsteady::{MAX_REDUCED_FREQUENCY, MIN_REDUCED_FREQUENCY, Unsteady};
use super::{Controls, Motion, Surface, Vehicle};
use crate::airframe::{LinearSurface, stiffness};
use crate::{MAX_AIRSPEED, MIN_AIRSPEED};

/// A vehicle's equations of motion, with their constants folded.
#[derive(Clone, Debug)]
pub(super) struct Equations {
    wing: Aerofoil,
    tail: Aerofoil,
    /// Deceleration per squared airspeed (1/m).
    body_drag: Constant,
    pub(super) gravity: Constant,
    downwash: Constant,
    /// The inverse of the width over which pitch damping ends at a stall (1/rad).
    stall_sharpness: Constant,
    /// 2πb: frequency times this, over airspeed, is the reduced frequency (m).
    pub(super) stroke_length: Constant,
    /// Heave amplitude in half chords.
    heave: Constant,
    added_mass: Constant,
    suction: Constant,
    unsteady: Unsteady,
    min_flapping_speed: Constant,
    /// The fastest pitching mode's rate per airspeed (1/m).
    pub(super) stiffness: Constant,
    /// The wing's peak added-mass acceleration per squared frequency (m).
    pub(super) stroke_acceleration: Constant,
}

#[derive(Clone, Debug)]
struct Aerofoil {
    lift_slope: Constant,
    stall_angle: Constant,
    /// Lift lost per pitch rate over airspeed (m).
    damping: Constant,
    induced_drag: Constant,
    parasite_drag: Constant,
    /// ρS/2m (1/m).
    acceleration: Constant,
    /// ρS/2I times each arm (1/m²).
    forward_leverage: Constant,
    upward_leverage: Constant,
}

/// Lift and drag coefficients.
#[derive(Clone, Copy)]
struct Load<R> {
    lift: R,
    drag: R,
}

impl Aerofoil {
    fn new(vehicle: &Vehicle, surface: &Surface, lift_slope: f64) -> Self {
        let force = 0.5 * vehicle.air_density * surface.area;
        Self {
            lift_slope: Constant::from(lift_slope),
            stall_angle: Constant::from(surface.stall_angle),
            damping: Constant::from(lift_slope * surface.forward_arm),
            induced_drag: Constant::from(1.0 / (PI * surface.aspect_ratio())),
            parasite_drag: Constant::from(surface.drag),
            acceleration: Constant::from(force / vehicle.mass),
            forward_leverage: Constant::from(force * surface.forward_arm / vehicle.pitch_inertia),
            upward_leverage: Constant::from(force * surface.upward_arm / vehicle.pitch_inertia),
        }
    }

    /// The load on a surface that is not flapping. `curvature` is pitch rate over airspeed.
    #[inline(always)]
    fn steady<R: Real>(&self, attack: R, curvature: R, sharpness: Constant) -> Load<R> {
        let stall = self.stall_angle.like(attack);
        let lift = attack.min(stall) * self.lift_slope.like(attack);
        let ramp = (attack - stall).mul_add(sharpness.like(attack), attack.constant(-0.5));
        let minus_attached = ramp.max(attack.constant(-1.0)).min(attack.constant(0.0));
        Load {
            lift: minus_attached.mul_add(curvature * self.damping.like(attack), lift),
            drag: self.drag(lift),
        }
    }

    #[inline(always)]
    fn drag<R: Real>(&self, lift: R) -> R {
        (lift * lift).mul_add(self.induced_drag.like(lift), self.parasite_drag.like(lift))
    }

    /// Pitch acceleration per squared airspeed, as the factors of cos α and sin α.
    #[inline(always)]
    fn moment<R: Real>(&self, Load { lift, drag }: Load<R>) -> (R, R) {
        let (forward, up) = (self.forward_leverage.like(lift), self.upward_leverage.like(lift));
        (lift.mul_add(forward, drag * up), lift.mul_add(-up, drag * forward))
    }
}

impl Equations {
    pub(super) fn new(vehicle: &Vehicle) -> Self {
        let aspect = vehicle.wing.aspect_ratio();
        let (wing_slope, tail_slope) =
            (TAU * aspect / (aspect + 2.0), PI / 2.0 * vehicle.tail.aspect_ratio());
        let half_chord = vehicle.wing.area / (2.0 * vehicle.wing.span);
        let added_mass = PI * aspect / (aspect + 1.0);
        let (wing, tail) = (
            Aerofoil::new(vehicle, &vehicle.wing, wing_slope),
            Aerofoil::new(vehicle, &vehicle.tail, tail_slope),
        );
        let acceleration = wing.acceleration.double;
        let stroke_acceleration =
            acceleration * added_mass * TAU * TAU * half_chord * vehicle.heave_amplitude;
        let linear = |surface: &Surface, slope: f64| LinearSurface {
            lift: 0.5 * vehicle.air_density * surface.area * slope,
            forward_arm: surface.forward_arm,
        };
        let (mass, inertia) = (vehicle.mass, vehicle.pitch_inertia);
        let stiffness = stiffness(
            mass,
            inertia,
            linear(&vehicle.wing, wing_slope),
            linear(&vehicle.tail, tail_slope),
        );
        Self {
            wing,
            tail,
            body_drag: Constant::from(vehicle.body_drag * acceleration),
            gravity: Constant::from(vehicle.gravity),
            downwash: Constant::from(vehicle.downwash),
            stall_sharpness: Constant { single: 1f32.to_degrees(), double: 1e200 },
            stroke_length: Constant::from(TAU * half_chord),
            heave: Constant::from(vehicle.heave_amplitude / half_chord),
            added_mass: Constant::from(added_mass),
            suction: Constant::from(4.0 * aspect / (aspect + 2.0)),
            unsteady: Unsteady::fit(),
            min_flapping_speed: Constant::from(vehicle.limits.min_flapping_speed),
            stiffness: Constant::from(stiffness),
            stroke_acceleration: Constant::from(stroke_acceleration),
        }
    }

    /// The same, with the mass and the parasite drag multiplied by these factors.
    pub(super) fn with_errors(&self, mass: f64, drag: f64) -> Self {
        let times = |constant: Constant, factor: f64| Constant::from(constant.double * factor);
        let aerofoil = |surface: &Aerofoil| Aerofoil {
            parasite_drag: times(surface.parasite_drag, drag),
            acceleration: times(surface.acceleration, 1.0 / mass),
            ..*surface
        };
        Self {
            wing: aerofoil(&self.wing),
            tail: aerofoil(&self.tail),
            body_drag: times(self.body_drag, drag / mass),
            ..self.clone()
        }
    }

    /// The rate of change of `motion` in still air. `stroke` is the sine and cosine of the wing's
    /// phase, or `None` in a glide.
    #[inline(always)]
    pub(super) fn rates<R: Real>(
        &self,
        motion: Motion<R>,
        controls: &Controls<R>,
        stroke: Option<(R, R)>,
    ) -> Motion<R> {
        let Motion { speed, attack, pitch_rate, .. } = motion;
        let slowness = speed.constant(1.0) / speed;
        let curvature = pitch_rate * slowness;
        let wing = match stroke {
            None => self.wing.steady(attack, curvature, self.stall_sharpness),
            Some(stroke) => {
                let stroke_speed = controls.frequency * self.stroke_length.like(speed);
                self.flapping(
                    attack,
                    stroke_speed * slowness,
                    apart(
                        #[inline(always)]
                        || self.unsteady.at(stroke_speed, speed),
                    ),
                    stroke,
                )
            }
        };
        let tail_attack = self.tail_attack(attack, controls.tail, stroke.is_some());
        let tail = self.tail.steady(tail_attack, curvature, self.stall_sharpness);

        let (wing_scale, tail_scale) =
            (self.wing.acceleration.like(speed), self.tail.acceleration.like(speed));
        let lift = wing.lift.mul_add(wing_scale, tail.lift * tail_scale);
        let drag = wing.drag.mul_add(wing_scale, self.body_drag.like(speed));
        let drag = tail.drag.mul_add(tail_scale, drag);
        let (wing_moment, tail_moment) = (self.wing.moment(wing), self.tail.moment(tail));
        let (sin_attack, cos_attack) = sin_cos(attack);
        let moment = (wing_moment.0 + tail_moment.0)
            .mul_add(cos_attack, (wing_moment.1 + tail_moment.1) * sin_attack);

        let (sin_path, cos_path) = sin_cos(motion.path_angle);
        let (gravity, square) = (-self.gravity.like(speed), speed * speed);
        let turn = lift.mul_add(speed, gravity * slowness * cos_path);
        Motion {
            x: speed * cos_path,
            z: speed * sin_path,
            speed: drag.mul_add(-square, gravity * sin_path),
            path_angle: turn,
            attack: pitch_rate - turn,
            pitch_rate: moment * square,
        }
    }

    /// The flapping wing's load at the reduced frequency `k`, given the unsteady functions there.
    #[inline(always)]
    fn flapping<R: Real>(
        &self,
        attack: R,
        k: R,
        [f, g, f1, g1]: [R; 4],
        (sin, cos): (R, R),
    ) -> Load<R> {
        let kh = k * self.heave.like(k);
        let circulation = g.mul_add(cos, f * sin).mul_add(kh, attack);
        let inertia = k * kh * (cos * self.added_mass.like(k));
        let lift = circulation.mul_add(self.wing.lift_slope.like(k), inertia);
        let suction = f1.mul_add(cos, g1 * -sin) * (kh * kh * (sin * self.suction.like(k)));
        Load { lift, drag: self.wing.drag(lift) + attack.mul_add(lift, -suction) }
    }

    #[inline(always)]
    fn tail_attack<R: Real>(&self, attack: R, tail: R, flapping: bool) -> R {
        if flapping {
            return attack + tail;
        }
        let unstalled = attack.min(self.wing.stall_angle.like(attack));
        unstalled.mul_add(-self.downwash.like(attack), attack + tail)
    }

    /// How far the wing and the tail are past their stall angles (rad). A flapping wing has none.
    #[inline(always)]
    pub(super) fn past_stall(&self, attack: f64, tail: f64, flapping: bool) -> [f64; 2] {
        [
            if flapping { -1.0 } else { attack - self.wing.stall_angle.double },
            self.tail_attack(attack, tail, flapping) - self.tail.stall_angle.double,
        ]
    }

    /// The flapping wing's drag coefficient with the body's, as a function of the angle of attack
    /// and the sine and cosine of the phase, at the reduced frequency `k`.
    pub(super) fn flapping_drag(&self, k: f64) -> impl Fn(f64, (f64, f64)) -> f64 {
        let (unsteady, body) =
            (self.unsteady.at(k, 1.0), self.body_drag.double / self.wing.acceleration.double);
        move |attack, stroke| self.flapping(attack, k, unsteady, stroke).drag + body
    }

    /// The least and greatest airspeed (m/s) at which a flight at `frequency` (Hz) is valid.
    #[inline(always)]
    pub(super) fn speed_range<R: Real>(&self, frequency: R) -> (R, R) {
        let stroke_speed = frequency * self.stroke_length.like(frequency);
        let slowest = stroke_speed * frequency.constant(1.0 / MAX_REDUCED_FREQUENCY);
        let fastest = stroke_speed * frequency.constant(1.0 / MIN_REDUCED_FREQUENCY);
        let (floor, ceiling) = (frequency.constant(MIN_AIRSPEED), frequency.constant(MAX_AIRSPEED));
        let flapping = frequency.constant(0.0).below(frequency);
        (
            R::select(flapping, slowest.max(self.min_flapping_speed.like(frequency)), floor),
            R::select(flapping, fastest.min(ceiling), ceiling),
        )
    }
}
