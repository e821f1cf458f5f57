//! One maneuver and all its sensitivities, from one flight on sixteen lanes.
//!
//! Lane 0 flies the maneuver. Lanes 1 to 7 and 8 to 14 fly it with one input raised or lowered, which
//! gives central differences. Chaining these per-maneuver slopes gives any gradient, so a pass over a
//! plan costs one flight however many variables it has.

use core::f64::consts::FRAC_PI_2;

use orni_dynamics::lanes::{Controls, Motion, Stepper};
use orni_dynamics::{FlightModel, Maneuver};
use orni_math::{Isa, Kernel, LANES, Mask, Real, dispatch};

use super::contacts::Contacts;
use crate::budget::Meter;
use crate::scales::Scales;
use crate::task::{STRIDE, Task};

/// Positions are moved back to the origin this often, before `f32` loses millimetres.
const RECENTRE_EVERY: usize = 32;
/// Airspeed, path angle, attack, pitch rate, tail, duration and frequency.
const VARIED: usize = 7;

/// Pitch, attack, airspeed, and the nearest terrain below and above.
pub(super) const PATH_BOUNDS: usize = 5;

pub(super) type Column = [f32; LANES];

/// What a plan is flown under.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub model: &'a FlightModel,
    pub scales: &'a Scales,
    pub task: Task<'a>,
    /// Interpolates a flap between whole strokes. Its end otherwise swings with the wing, which
    /// puts a local minimum at every stroke.
    pub averaged: bool,
    /// Lets one flap follow another only after a whole number of strokes.
    pub whole_strokes: bool,
    /// Multiplies the margins that are kept from the limits and the clearance.
    pub caution: f64,
    /// How far the verifying flight ends from the lanes'.
    pub bias: Motion<f64>,
}

/// A quantity and its slope against a maneuver's starting motion, tail, duration and frequency.
#[derive(Clone, Copy, Default)]
pub(super) struct Linear {
    pub value: f64,
    pub slope: [f32; 9],
}

/// One flown maneuver.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stage {
    pub(super) end: Motion<Linear>,
    /// Each must be at most 0, and is weighted to compare with metres of miss.
    pub(super) bounds: [Linear; PATH_BOUNDS],
}

/// The nudge of each varied input.
#[derive(Clone, Copy)]
pub(super) struct Nudges([f32; VARIED]);

impl<'a> Context<'a> {
    pub(crate) fn new(model: &'a FlightModel, scales: &'a Scales, task: Task<'a>) -> Self {
        Self {
            model,
            scales,
            task,
            averaged: false,
            whole_strokes: false,
            caution: 1.0,
            bias: Motion::default(),
        }
    }

    /// Flies `maneuver` from `start`. `None` if the flight diverges or the budget runs out.
    pub(crate) fn shoot(
        &self,
        start: Motion<f64>,
        maneuver: Maneuver,
        meter: &mut Meter<'_>,
    ) -> Option<Stage> {
        dispatch(Shot { context: self, start, maneuver, meter })
    }
}

impl Nudges {
    fn new(context: &Context<'_>, start: &Motion<f64>, maneuver: Maneuver) -> Self {
        let scales = context.scales;
        let tail = 0.005 * (scales.tails[1] - scales.tails[0]).max(0.01);
        let stroke = if maneuver.is_flapping() { 1.0 / maneuver.frequency } else { scales.time };
        let duration = (0.01 * stroke).min(0.5 * maneuver.duration);
        // Unless strokes are averaged, the phase at the end must not move far.
        let frequency = if context.averaged { 0.02 } else { 0.01 / maneuver.duration.max(0.5) };
        Self([0.004 * start.speed, 0.004, 0.002, 0.01, tail, duration, frequency].map(|n| n as f32))
    }

    /// `value` in every lane, but nudged in the two lanes of `input`.
    fn spread(&self, input: usize, value: f64) -> Column {
        let mut column = [value as f32; LANES];
        column[1 + input] += self.0[input];
        column[1 + VARIED + input] -= self.0[input];
        column
    }

    /// `offset + scale · column`, with its slope against each varied input.
    pub(super) fn linear(&self, column: &Column, scale: f32, offset: f64) -> Linear {
        let mut slope = [0.0; 9];
        for (input, slope) in slope[2..].iter_mut().enumerate() {
            *slope = (column[1 + input] - column[1 + VARIED + input]) * 0.5 * scale / self.0[input];
        }
        Linear { value: offset + f64::from(scale * column[0]), slope }
    }
}

struct Shot<'a, 'b> {
    context: &'a Context<'a>,
    start: Motion<f64>,
    maneuver: Maneuver,
    meter: &'a mut Meter<'b>,
}

#[inline(always)]
fn column<R: Real<Scalar = f32>>(lanes: R) -> Column {
    let mut column = [0.0; LANES];
    lanes.store(&mut column);
    column
}

impl Kernel for Shot<'_, '_> {
    type Output = Option<Stage>;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Option<Stage> {
        let (Self { context, start, maneuver, meter }, zero) = (self, isa.f32x16());
        let (task, flapping) = (&context.task, maneuver.is_flapping());
        let nudges = Nudges::new(context, &start, maneuver);
        let mut motion = Motion {
            x: zero,
            z: zero,
            speed: zero.load(&nudges.spread(0, start.speed)),
            path_angle: zero.load(&nudges.spread(1, start.path_angle)),
            attack: zero.load(&nudges.spread(2, start.attack)),
            pitch_rate: zero.load(&nudges.spread(3, start.pitch_rate)),
        };
        let tail = zero.load(&nudges.spread(4, maneuver.tail));
        let duration = zero.load(&nudges.spread(5, maneuver.duration));
        let frequency =
            if flapping { zero.load(&nudges.spread(6, maneuver.frequency)) } else { zero };
        let controls = Controls { tail, frequency, flapping };

        let strokes = libm::floor(maneuver.frequency * maneuver.duration);
        let averaged = context.averaged && flapping;
        let legs = [zero.constant(strokes) / frequency, zero.constant(1.0) / frequency];
        let legs = if averaged { &legs[..] } else { core::slice::from_ref(&duration) };

        let (equations, wind) =
            (context.model.lane_equations(), task.wind.map(|speed| speed as f32));
        let mut origin = [start.x, start.z];
        let mut contacts = Contacts::new(context);
        let (mut pitch, mut attack) = (zero, zero);
        let mut speed = if flapping { motion.speed } else { zero.constant(1e3) };
        let mut leg_start = motion;
        for &leg in legs {
            leg_start = motion;
            let mut stepper = Stepper::new(equations, motion, controls, leg, wind);
            let mut steps = 0;
            while stepper.running().any() {
                let before = stepper.motion;
                stepper.advance(stepper.next_step(STRIDE));
                let now = &mut stepper.motion;
                pitch = pitch.max(now.pitch().abs());
                attack = attack.max(now.attack.abs());
                speed = speed.min(now.speed);
                if task.terrain.is_some() {
                    let chord = [column(before.x), column(before.z), column(now.x), column(now.z)];
                    meter.spend(contacts.watch(origin, &chord));
                }
                steps += 1;
                if steps % RECENTRE_EVERY == 0 {
                    let (x, z) = (now.x.lane(0), now.z.lane(0));
                    origin = [origin[0] + f64::from(x), origin[1] + f64::from(z)];
                    (now.x, now.z) = (now.x - zero.splat(x), now.z - zero.splat(z));
                    (leg_start.x, leg_start.z) =
                        (leg_start.x - zero.splat(x), leg_start.z - zero.splat(z));
                    if !meter.spend(RECENTRE_EVERY << usize::from(flapping)) {
                        return None;
                    }
                }
            }
            motion = stepper.motion;
            // Past a half turn the sines are wrong. NaN fails this too.
            let upright =
                (pitch + attack + motion.pitch().abs() * zero).at_most(zero.constant(3.1));
            let whole = stepper.remaining.at_most(zero) & upright;
            if (!whole).any() || !meter.spend((steps % RECENTRE_EVERY + 2) << usize::from(flapping))
            {
                return None;
            }
        }
        if averaged {
            let share = duration.mul_add(frequency, zero.constant(-strokes));
            motion = leg_start.zip(
                motion,
                #[inline(always)]
                |from, to| (to - from).mul_add(share, from),
            );
        }
        let end = motion.map(column);
        let extremes = [column(pitch), column(attack), column(speed)];
        Some(stage(context, maneuver, &nudges, origin, &end, &extremes, &contacts))
    }
}

fn stage(
    context: &Context<'_>,
    maneuver: Maneuver,
    nudges: &Nudges,
    origin: [f64; 2],
    end: &Motion<Column>,
    [pitch, attack, speed]: &[Column; 3],
    contacts: &Contacts<'_>,
) -> Stage {
    const PER_RADIAN: f32 = 10.0;
    let mut end = end.map(|column| nudges.linear(&column, 1.0, 0.0));
    (end.x.value, end.x.slope[0]) = (end.x.value + origin[0], 1.0);
    (end.z.value, end.z.slope[1]) = (end.z.value + origin[1], 1.0);
    let angle_below = |column, limit: f64| {
        nudges.linear(column, PER_RADIAN, f64::from(PER_RADIAN) * (0.01 * context.caution - limit))
    };
    // Well above the model's floor, where a flight is too sensitive to correct.
    let floor = context.model.lane_equations().speed_range(maneuver.frequency as f32).0;
    let slowest = (f64::from(floor) + 0.05 * context.caution).max(0.08 * context.scales.speed);
    let [below, above] = contacts.bounds(nudges);
    let bounds = [
        angle_below(pitch, context.task.limits.max_pitch),
        angle_below(attack, FRAC_PI_2 - 0.02),
        nudges.linear(speed, -2.0, 2.0 * slowest.min(context.task.start.speed)),
        below,
        above,
    ];
    Stage { end, bounds }
}

impl Stage {
    pub(crate) fn end(&self) -> Motion<f64> {
        self.end.map(|field| field.value)
    }
}
