//! A way out: the best of a family of simple laws, each flown through the model against the site.

use core::f64::consts::TAU;

use orni_math::{Vector, distance, each, wrap_angle};
use orni_trajectory::Meter;

use crate::flyer::Flyer;
use crate::predictor::{
    Controls, FREQUENCY, INSTANT, Point, Predictor, ROLL, TAIL, TUMBLE, TUMBLE_SPEED, from_model,
    range,
};
use crate::reference::stage_time;
use crate::spread::{SAFE_LEEWAY, leeway, roughness};

/// How far ahead an escape is checked (s). A shorter look lets a glide get too slow to climb from.
const HORIZON: f64 = 5.0;
/// The pitches that may be held, from a dive to a flare (rad).
const PITCHES: [f64; 8] = [-0.1, 0.05, -0.3, 0.2, 0.35, 0.5, 0.65, 0.8];
/// The frequencies that may be held, as shares of their range, and whether in bursts. The cheapest are
/// first.
const FLAPPING: [(f64, bool); 5] =
    [(0.0, false), (0.6, false), (1.0, true), (0.8, false), (1.0, false)];
/// The rolls that may be held, likewise.
const ROLLS: [f64; 3] = [0.5, 0.0, 1.0];
/// A pitch (rad) and a share of the frequency that cannot be held for long. A zoom clears what is just
/// ahead, and a dive gains the speed to climb or flare with.
const ZOOM: [f64; 2] = [0.9, 1.0];
const DIVE: [f64; 2] = [-0.6, 0.0];
/// While no way is clear, each is tried again after these openings, held for so long (s).
const OPENINGS: [([f64; 2], f64); 6] =
    [(DIVE, 0.0), (ZOOM, 0.6), (ZOOM, 1.1), (DIVE, 0.5), (DIVE, 0.9), (DIVE, 1.3)];
/// A circle holds one of these rolls, as shares of the range, and one of these pitches (rad).
const CIRCLE_ROLLS: [f64; 2] = [0.125, 0.875];
const CIRCLE_PITCHES: [f64; 3] = [0.2, 0.05, 0.35];
/// Its frequency is this share of the highest, and this much more for each metre that it is low.
const CIRCLE_FREQUENCY: (f64, f64) = (0.7, 0.2);
/// It is checked for a whole turn, which must take no longer than this (s).
const LONGEST_TURN: f64 = 20.0;
/// The error in pitch that takes the tail from the middle to an end (rad), and its lead (s).
const PITCH_BAND: f64 = 0.25;
const PITCH_LEAD: f64 = 0.2;
/// Any touch is worse than any flight that has none.
const TOUCH_COST: f64 = 100.0;
/// The cost of each deviation of the spread that is lacking from a safe leeway.
const CLOSE_COST: f64 = 2.0;
/// An impact counts for this much less for each second that it is away, as a better way may yet open
/// (m/s²).
const POSTPONEMENT: f64 = 0.5;
/// The room to keep beyond the clearance in the usual disturbances (m).
const ROOM: f64 = 0.45;
/// About what flying one escape costs, in the steps of a budget.
const WORK: usize = 400;
/// An escape that costs less than this is not worth improving.
const GOOD_ENOUGH: f64 = 0.05;

/// Holds a pitch with the tail, at a fixed roll, and a fixed frequency or height.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Escape {
    pitch: f64,
    /// One of the [`OPENINGS`], and when it ends (s).
    opening: ([f64; 2], f64),
    /// The height that a circle holds with its frequency (m).
    height: Option<f64>,
    /// Whether it flaps and glides by turns, each as briefly as the wing may. Every burst starts a
    /// fresh stroke, so at a low speed this lifts more than steady flapping does.
    in_bursts: bool,
    controls: Controls,
    cost: f64,
    /// The speed of the touch or tumble that it ends in, if any (m/s).
    pub impact: Option<f64>,
    /// Its least [`leeway`], of the places where it has less room than it would keep.
    pub leeway: f64,
}

impl Escape {
    /// A shallow glide, which has not been checked.
    pub fn glide<M: Flyer>(model: &M) -> Self {
        Self::new(model, PITCHES[0], 0.0, ROLLS[0])
    }

    fn new<M: Flyer>(model: &M, pitch: f64, frequency: f64, roll: f64) -> Self {
        let mode = if frequency > 0.0 { M::MODES - 1 } else { 0 };
        let [low, high] = model.control_range(mode).map(from_model::<M>);
        let mut controls: Controls = each!(|i| 0.5 * (low[i] + high[i]));
        controls[FREQUENCY] = (frequency * high[FREQUENCY]).max(low[FREQUENCY]);
        controls[ROLL] = low[ROLL] + roll * (high[ROLL] - low[ROLL]);
        Self {
            pitch,
            opening: (DIVE, f64::NEG_INFINITY),
            height: None,
            in_bursts: false,
            controls,
            cost: f64::INFINITY,
            impact: None,
            leeway: 0.0,
        }
    }

    /// The controls at `time` (s) and `point`. Without one, the tail is in the middle of its range.
    pub fn controls<M: Flyer>(&self, model: &M, time: f64, point: Option<&Point<M>>) -> Controls {
        let Some(point) = point else { return self.controls };
        let ([pitch, frequency], until) = self.opening;
        if time < until {
            return Self::new(model, pitch, frequency, ROLLS[0]).controls(model, time, Some(point));
        }
        let [.., pitch, pitch_rate, _, _] = M::sensed_in(&point.motion);
        let [low, high] = range(model, self.controls).map(|end| end[TAIL]);
        let error = (pitch - self.pitch + PITCH_LEAD * pitch_rate) / PITCH_BAND;
        let tail = self.controls[TAIL] + 0.5 * (high - low) * error;
        let frequency = self.height.map_or(self.controls[FREQUENCY], |height| {
            let share = CIRCLE_FREQUENCY.0 + CIRCLE_FREQUENCY.1 * (height - point.position()[2]);
            share.clamp(0.0, 1.0) * self.controls[FREQUENCY]
        });
        let is_resting = self.in_bursts && point.servos[FREQUENCY] > 0.0;
        let frequency = if is_resting { 0.0 } else { frequency };
        self.controls.with(TAIL, tail.max(low).min(high)).with(FREQUENCY, frequency)
    }

    /// A level circle from `start` that keeps the clearance and the limits for a whole turn: this one
    /// if it still does. `times` are as for [`best`](Self::best).
    pub fn circle<M: Flyer>(
        self,
        predictor: &Predictor<M>,
        start: &Point<M>,
        times: [f64; 2],
        meter: &mut Meter<'_>,
    ) -> Option<Self> {
        let height = Some(start.position()[2]);
        let new = |pitch, roll| Self { height, ..Self::new(&predictor.model, pitch, 1.0, roll) };
        let others =
            CIRCLE_PITCHES.into_iter().flat_map(|pitch| CIRCLE_ROLLS.map(|roll| new(pitch, roll)));
        (self.height.map(|_| self).into_iter())
            .chain(others.take_while(|_| meter.spend(2 * WORK)))
            .map(|circle| circle.flown(predictor, start, times))
            .find(|circle| circle.cost < GOOD_ENOUGH)
    }

    /// This escape if it is still good from `start`, or else the best that `meter` allows.
    /// `times` are that of the start, and the one until which the wing must go on as it is (s).
    pub fn best<M: Flyer>(
        self,
        predictor: &Predictor<M>,
        start: &Point<M>,
        times: [f64; 2],
        meter: &mut Meter<'_>,
    ) -> Self {
        let mut best = self.flown(predictor, start, times);
        let rolls = if M::TURNING_CONTROL.is_some() { &ROLLS[..] } else { &ROLLS[..1] };
        let flapping = || FLAPPING.into_iter().filter(|&(_, in_bursts)| M::MODES > 1 || !in_bursts);
        for (opening, duration) in OPENINGS {
            for (&roll, (frequency, in_bursts)) in
                rolls.iter().flat_map(|roll| flapping().map(move |f| (roll, f)))
            {
                for pitch in PITCHES {
                    if best.cost < GOOD_ENOUGH || !meter.spend(WORK) {
                        return best;
                    }
                    let other = Self::new(&predictor.model, pitch, frequency, roll);
                    let other =
                        Self { opening: (opening, times[0] + duration), in_bursts, ..other }
                            .flown(predictor, start, times);
                    if other.cost < best.cost - GOOD_ENOUGH {
                        best = other;
                    }
                }
            }
            if best.leeway > SAFE_LEEWAY {
                break;
            }
        }
        best
    }

    /// With its cost: that of its impact, or else how far it strays past the clearance and the limits.
    fn flown<M: Flyer>(
        self,
        predictor: &Predictor<M>,
        start: &Point<M>,
        [now, mut free]: [f64; 2],
    ) -> Self {
        let (step, bare) =
            (0.5 * stage_time(&predictor.model), predictor.site.clone().with_clearance_scale(0.0));
        let (mut point, mut cost, mut time) = (*start, 0.0, 0.0);
        let heading = |point: &Point<M>| M::sensed_in(&point.motion)[8];
        let (mut turned, mut least) = (0.0f64, f64::INFINITY);
        let spare = ROOM * roughness(&predictor.expected);
        while time < HORIZON || (self.height.is_some() && turned.abs() < TAU) {
            if time > LONGEST_TURN {
                return Self { cost: TOUCH_COST, impact: None, ..self };
            }
            let mut controls = self.controls(&predictor.model, now + time, Some(&point));
            if now + time + INSTANT < free {
                controls[FREQUENCY] = point.servos[FREQUENCY];
            } else if M::MODES > 1 && (controls[FREQUENCY] > 0.0) != (point.servos[FREQUENCY] > 0.0)
            {
                free = now + time + predictor.model.min_duration();
            }
            // A spell's length matters to a part of a stroke.
            let wait = free - now - time;
            let step = if wait > INSTANT { step.min(wait) } else { step };
            let next = predictor.fly(&point, controls, step);
            let (chord, excess) = ([point.position(), next.position()], predictor.excess(&next));
            let room = predictor.site.room([0.0; 3], chord, spare + 1.0, &mut ());
            if room <= spare {
                let gap = bare.room([0.0; 3], chord, 2.0, &mut ());
                least = least.min(leeway(&predictor.expected, gap, time + step));
            }
            if least <= 0.0 || excess > TUMBLE {
                let speed = distance(chord[0], chord[1]) / step;
                let speed = if excess > TUMBLE { TUMBLE_SPEED } else { speed };
                let cost = TOUCH_COST + speed - POSTPONEMENT * time;
                return Self { cost, impact: Some(speed), leeway: 0.0, ..self };
            }
            cost += step * ((spare - room).max(0.0) + excess.max(0.0));
            turned += wrap_angle(heading(&next) - heading(&point));
            (point, time) = (next, time + step);
        }
        let cost = cost + CLOSE_COST * (SAFE_LEEWAY - least).max(0.0);
        Self { cost, impact: None, leeway: least, ..self }
    }
}
