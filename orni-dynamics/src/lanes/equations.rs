//! The right-hand side.

use core::f64::consts::{PI, TAU};

use orni_math::{Real, Scalar, sin_cos};

use super::unsteady::{MAX_REDUCED_FREQUENCY, MIN_REDUCED_FREQUENCY, Unsteady};
use super::{Controls, Motion};
use crate::{MAX_AIRSPEED, MIN_AIRSPEED, Surface, Vehicle};

/// A vehicle's equations of motion, with their constants folded into the precision `S`.
#[derive(Clone, Debug)]
pub struct Equations<S> {
    wing: Aerofoil<S>,
    tail: Aerofoil<S>,
    /// Deceleration per squared airspeed (1/m).
    body_drag: S,
    gravity: S,
    downwash: S,
    /// The inverse of the width over which pitch damping ends at a stall (1/rad).
    stall_sharpness: S,
    /// 2πb: frequency times this, over airspeed, is the reduced frequency (m).
    stroke_length: S,
    /// Heave amplitude in half chords.
    heave: S,
    added_mass: S,
    suction: S,
    unsteady: Unsteady<S>,
    min_flapping_speed: S,
    /// The fastest pitching mode's rate per airspeed (1/m).
    pub(crate) stiffness: S,
    /// The wing's peak added-mass acceleration per squared frequency (m).
    pub(super) stroke_acceleration: S,
}

#[derive(Clone, Debug)]
struct Aerofoil<S> {
    lift_slope: S,
    stall_angle: S,
    /// Lift lost per pitch rate over airspeed (m).
    damping: S,
    induced_drag: S,
    parasite_drag: S,
    /// ρS/2m (1/m).
    acceleration: S,
    /// ρS/2I times each arm (1/m²).
    forward_leverage: S,
    upward_leverage: S,
}

/// Lift and drag coefficients.
#[derive(Clone, Copy)]
struct Load<R> {
    lift: R,
    drag: R,
}

impl<S: Scalar> Aerofoil<S> {
    fn new(vehicle: &Vehicle, surface: &Surface, lift_slope: f64) -> Self {
        let force = 0.5 * vehicle.air_density * surface.area;
        Self {
            lift_slope: S::from_f64(lift_slope),
            stall_angle: S::from_f64(surface.stall_angle),
            damping: S::from_f64(lift_slope * surface.forward_arm),
            induced_drag: S::from_f64(1.0 / (PI * surface.aspect_ratio())),
            parasite_drag: S::from_f64(surface.drag),
            acceleration: S::from_f64(force / vehicle.mass),
            forward_leverage: S::from_f64(force * surface.forward_arm / vehicle.pitch_inertia),
            upward_leverage: S::from_f64(force * surface.upward_arm / vehicle.pitch_inertia),
        }
    }

    /// The load on a surface that is not flapping. `curvature` is pitch rate over airspeed.
    #[inline(always)]
    fn steady<R: Real<Scalar = S>>(&self, attack: R, curvature: R, sharpness: S) -> Load<R> {
        let stall = attack.splat(self.stall_angle);
        let lift = attack.min(stall) * attack.splat(self.lift_slope);
        let ramp = (attack - stall).mul_add(attack.splat(sharpness), attack.constant(-0.5));
        let minus_attached = ramp.max(attack.constant(-1.0)).min(attack.constant(0.0));
        Load {
            lift: minus_attached.mul_add(curvature * attack.splat(self.damping), lift),
            drag: self.drag(lift),
        }
    }

    #[inline(always)]
    fn drag<R: Real<Scalar = S>>(&self, lift: R) -> R {
        (lift * lift).mul_add(lift.splat(self.induced_drag), lift.splat(self.parasite_drag))
    }

    /// Pitch acceleration per squared airspeed, as the factors of cos α and sin α.
    #[inline(always)]
    fn moment<R: Real<Scalar = S>>(&self, Load { lift, drag }: Load<R>) -> (R, R) {
        let (forward, up) = (lift.splat(self.forward_leverage), lift.splat(self.upward_leverage));
        (lift.mul_add(forward, drag * up), lift.mul_add(-up, drag * forward))
    }
}

impl<S: Scalar> Equations<S> {
    pub(crate) fn new(vehicle: &Vehicle) -> Self {
        let aspect = vehicle.wing.aspect_ratio();
        let (wing_slope, tail_slope) =
            (TAU * aspect / (aspect + 2.0), PI / 2.0 * vehicle.tail.aspect_ratio());
        let half_chord = vehicle.wing.area / (2.0 * vehicle.wing.span);
        let added_mass = PI * aspect / (aspect + 1.0);
        let wing = Aerofoil::<f64>::new(vehicle, &vehicle.wing, wing_slope);
        let tail = Aerofoil::<f64>::new(vehicle, &vehicle.tail, tail_slope);
        let stroke_acceleration =
            wing.acceleration * added_mass * TAU * TAU * half_chord * vehicle.heave_amplitude;
        Self {
            wing: Aerofoil::new(vehicle, &vehicle.wing, wing_slope),
            tail: Aerofoil::new(vehicle, &vehicle.tail, tail_slope),
            body_drag: S::from_f64(vehicle.body_drag * wing.acceleration),
            gravity: S::from_f64(vehicle.gravity),
            downwash: S::from_f64(vehicle.downwash),
            stall_sharpness: S::from_f64(if S::DOUBLE { 1e200 } else { 180.0 / PI }),
            stroke_length: S::from_f64(TAU * half_chord),
            heave: S::from_f64(vehicle.heave_amplitude / half_chord),
            added_mass: S::from_f64(added_mass),
            suction: S::from_f64(4.0 * aspect / (aspect + 2.0)),
            unsteady: Unsteady::fit(),
            min_flapping_speed: S::from_f64(vehicle.limits.min_flapping_speed),
            stiffness: S::from_f64(stiffness(&wing, &tail)),
            stroke_acceleration: S::from_f64(stroke_acceleration),
        }
    }

    /// The rate of change of `motion` in still air. `stroke` is the sine and cosine of the wing's
    /// phase, or `None` in a glide.
    #[inline(always)]
    pub(crate) fn rates<R: Real<Scalar = S>>(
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
            Some(stroke) => self.flapping(motion, slowness, controls.frequency, stroke),
        };
        let tail_attack = self.tail_attack(attack, controls.tail, stroke.is_some());
        let tail = self.tail.steady(tail_attack, curvature, self.stall_sharpness);

        let (wing_scale, tail_scale) =
            (speed.splat(self.wing.acceleration), speed.splat(self.tail.acceleration));
        let lift = wing.lift.mul_add(wing_scale, tail.lift * tail_scale);
        let drag = wing.drag.mul_add(wing_scale, speed.splat(self.body_drag));
        let drag = tail.drag.mul_add(tail_scale, drag);
        let (wing_moment, tail_moment) = (self.wing.moment(wing), self.tail.moment(tail));
        let (sin_attack, cos_attack) = sin_cos(attack);
        let moment = (wing_moment.0 + tail_moment.0)
            .mul_add(cos_attack, (wing_moment.1 + tail_moment.1) * sin_attack);

        let (sin_path, cos_path) = sin_cos(motion.path_angle);
        let (gravity, square) = (speed.splat(-self.gravity), speed * speed);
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

    #[inline(always)]
    fn flapping<R: Real<Scalar = S>>(
        &self,
        Motion { speed, attack, .. }: Motion<R>,
        slowness: R,
        frequency: R,
        (sin, cos): (R, R),
    ) -> Load<R> {
        let stroke_speed = frequency * speed.splat(self.stroke_length);
        let [f, g, f1, g1] = self.unsteady.at(stroke_speed, speed);
        let k = stroke_speed * slowness;
        let kh = k * speed.splat(self.heave);
        let circulation = g.mul_add(cos, f * sin).mul_add(kh, attack);
        let inertia = k * kh * (cos * speed.splat(self.added_mass));
        let lift = circulation.mul_add(speed.splat(self.wing.lift_slope), inertia);
        let suction = f1.mul_add(cos, g1 * -sin) * (kh * kh * (sin * speed.splat(self.suction)));
        Load { lift, drag: self.wing.drag(lift) + attack.mul_add(lift, -suction) }
    }

    #[inline(always)]
    fn tail_attack<R: Real<Scalar = S>>(&self, attack: R, tail: R, flapping: bool) -> R {
        if flapping {
            return attack + tail;
        }
        let unstalled = attack.min(attack.splat(self.wing.stall_angle));
        unstalled.mul_add(attack.splat(-self.downwash), attack + tail)
    }

    /// Whether the wing and the tail are stalled.
    pub(crate) fn stalls(&self, attack: S, tail: S, flapping: bool) -> [bool; 2] {
        [
            !flapping && attack >= self.wing.stall_angle,
            self.tail_attack(attack, tail, flapping) >= self.tail.stall_angle,
        ]
    }

    /// The least and greatest airspeed (m/s) at which a flight at `frequency` (Hz) is valid.
    #[inline(always)]
    pub fn speed_range<R: Real<Scalar = S>>(&self, frequency: R) -> (R, R) {
        let constant = S::from_f64;
        let stroke_speed = frequency * frequency.splat(self.stroke_length);
        let slowest = stroke_speed * frequency.splat(constant(1.0 / MAX_REDUCED_FREQUENCY));
        let fastest = stroke_speed * frequency.splat(constant(1.0 / MIN_REDUCED_FREQUENCY));
        let (floor, ceiling) = (frequency.constant(MIN_AIRSPEED), frequency.constant(MAX_AIRSPEED));
        let flapping = frequency.constant(0.0).below(frequency);
        (
            R::select(flapping, slowest.max(frequency.splat(self.min_flapping_speed)), floor),
            R::select(flapping, fastest.min(ceiling), ceiling),
        )
    }

    #[inline(always)]
    pub(super) fn gravity(&self) -> S {
        self.gravity
    }
}

/// The largest eigenvalue of the linear (α, q) motion per unit airspeed, with or without the
/// wing's share, which a stall removes.
fn stiffness(wing: &Aerofoil<f64>, tail: &Aerofoil<f64>) -> f64 {
    let radius = |surfaces: &[&Aerofoil<f64>]| {
        let sum = |term: fn(&Aerofoil<f64>) -> f64| surfaces.iter().map(|s| term(s)).sum::<f64>();
        let heave = sum(|s| s.acceleration * s.lift_slope);
        let coupling = 1.0 + sum(|s| s.acceleration * s.damping);
        let weathercock = sum(|s| s.forward_leverage * s.lift_slope);
        let damping = sum(|s| s.forward_leverage * s.damping);
        let (mean, product) = ((heave + damping) / 2.0, heave * damping - coupling * weathercock);
        let spread = mean * mean - product;
        if spread > 0.0 { mean + libm::sqrt(spread) } else { libm::sqrt(product) }
    };
    radius(&[wing, tail]).max(radius(&[tail]))
}
