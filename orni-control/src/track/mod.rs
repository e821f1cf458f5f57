//! The flight ahead with its feedback law, improved by iterative LQR.

mod backward;
mod knot;

use alloc::vec::Vec;

use orni_math::{Vector, distance, length};
use orni_trajectory::Meter;
use orni_trajectory::constraints::passage;

use knot::Knot;

use crate::flyer::Flyer;
use crate::objective::{Aim, Objective, Residuals};
use crate::predictor::{Controls, FREQUENCY, INSTANT, Point, Predictor, TUMBLE, TUMBLE_SPEED};
use crate::reference::{Leg, Reference, Stroke, stage_time};
use crate::spread::leeway;

/// Room for stages that are added when the flight runs late.
const SPARE_STAGES: usize = 8;
/// The shares of a step that are tried in turn.
const STEP_SHARES: [f64; 4] = [1.0, 0.5, 0.2, 0.05];
/// An iteration that gains less than this share of the cost is the last.
const SETTLED: f64 = 0.003;
/// A flight that ends in an impact gets up to this many more iterations. A law that has yet to settle
/// often grazes a solid far ahead, and would raise a false alarm.
const RESCUE_ITERATIONS: usize = 12;
/// The range of Levenberg's damping.
const DAMPING: [f64; 2] = [1e-3, 10.0];

/// What the model foresees along a track.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Forecast {
    pub cost: f64,
    /// From the aim (m).
    pub miss: f64,
    /// Whether it passes a limit or comes inside the clearance.
    pub is_strained: bool,
    /// If it gives up too much of the room that it steers for: how soon it does so with the least
    /// [`leeway`] (s), and that leeway.
    pub squeeze: Option<[f64; 2]>,
    /// Whether it passes outside a waypoint.
    pub skips: bool,
    /// The time until the first touch or tumble (s), and its speed (m/s).
    pub impact: Option<[f64; 2]>,
}

#[derive(Clone)]
pub(crate) struct Track<M: Flyer> {
    knots: Vec<Knot<M>>,
    /// The last flight that was tried.
    trial: Vec<(Point<M>, Controls, f64, usize)>,
    /// When the first stage begins (s).
    start: f64,
    /// The last [`nominal`](Self::nominal) point, from which the next is a short flight.
    cursor: Option<(usize, f64, Point<M>)>,
    pub end: Point<M>,
    pub aim: Aim<M>,
    window: usize,
    damping: f64,
}

impl<M: Flyer> Track<M> {
    /// One that looks `window` stages ahead.
    pub fn new(window: usize) -> Self {
        Self {
            knots: Vec::with_capacity(window + SPARE_STAGES),
            trial: Vec::with_capacity(window + SPARE_STAGES),
            start: 0.0,
            cursor: None,
            end: Point::calm(Vector::filled(0.0), [0.0; 3]),
            aim: Aim::Goal,
            window,
            damping: DAMPING[0],
        }
    }

    /// Starts again at `time` (s), with a `first` stage before those of the plan.
    pub fn restart(&mut self, time: f64, first: Option<Leg<M>>) {
        self.knots.clear();
        self.knots.extend(first.map(Knot::new));
        (self.start, self.cursor, self.damping) = (time, None, DAMPING[0]);
    }

    /// Reads stages from `reference` until the window is full.
    pub fn extend(&mut self, reference: &mut Reference<M>, tolerance: f64) {
        let (had, room) = (self.knots.len(), self.window.saturating_sub(self.knots.len()));
        self.knots.extend(core::iter::from_fn(|| reference.next()).take(room).map(Knot::new));
        if self.knots.len() > had {
            self.aim = reference.aim(tolerance);
        }
    }

    /// Whether it only glides from here on, and feedback cannot change that.
    pub fn lacks_thrust(&self) -> bool {
        M::MODES > 1 && self.knots.iter().all(|knot| knot.controls[FREQUENCY] == 0.0)
    }

    pub fn end_time(&self) -> f64 {
        self.knots.iter().fold(self.start, |time, knot| time + knot.duration)
    }

    /// The index of the stage under way at `time`, and how long it has been (s).
    fn locate(&self, time: f64) -> Option<(usize, f64)> {
        let mut elapsed = time - self.start;
        let index = self.knots.iter().position(|knot| {
            let is_inside = elapsed < knot.duration - INSTANT;
            elapsed -= if is_inside { 0.0 } else { knot.duration };
            is_inside
        })?;
        Some((index, elapsed.max(0.0)))
    }

    /// Where the track is `elapsed` (s) into the stage at `index`.
    fn nominal(&mut self, predictor: &Predictor<M>, index: usize, elapsed: f64) -> Point<M> {
        let knot = &self.knots[index];
        let earlier = self.cursor.as_ref().filter(|at| at.0 == index && at.1 <= elapsed);
        let (left, from) = earlier.map_or((elapsed, &knot.point), |at| (elapsed - at.1, &at.2));
        let point = if left > INSTANT { predictor.fly(from, knot.controls, left) } else { *from };
        self.cursor = Some((index, elapsed, point));
        point
    }

    /// The controls at `time` for a flight at `point`, or the nominal ones without it, and when their
    /// stage ends (s). `None` past the track's end.
    pub fn controls(
        &mut self,
        predictor: &Predictor<M>,
        time: f64,
        point: Option<&Point<M>>,
    ) -> Option<(Controls, f64)> {
        let (index, elapsed) = self.locate(time)?;
        let (nominal, knot) = (self.nominal(predictor, index, elapsed), &self.knots[index]);
        let controls =
            point.map_or(knot.controls, |at| knot.feedback(&predictor.model, at, &nominal, 0.0));
        // Only the slow loop changes a stroke's frequency, since that moves every stage after it.
        let frequency = if M::MODES > 1 { knot.controls } else { controls }[FREQUENCY];
        Some((controls.with(FREQUENCY, frequency), time + knot.duration - elapsed))
    }

    /// Drops what has been flown by `time` (s), and returns whether anything is left.
    pub fn advance(&mut self, predictor: &Predictor<M>, time: f64) -> bool {
        let Some((index, elapsed)) = self.locate(time) else { return false };
        self.knots[index].point = self.nominal(predictor, index, elapsed);
        self.knots[index].duration -= elapsed;
        if elapsed > INSTANT || self.knots[index].stroke == Stroke::Later {
            self.knots[index].stroke = Stroke::begun::<M>();
        }
        self.knots.drain(..index);
        (self.start, self.cursor) = (time, None);
        true
    }

    /// Flies the law from `start` with the `waypoint` at that index ahead, and improves it for up to
    /// `iterations`, or longer while it leads to an impact. Each call goes on from the last.
    pub fn improve(
        &mut self,
        objective: &Objective<'_, M>,
        start: (Point<M>, usize),
        iterations: usize,
        meter: &mut Meter<'_>,
    ) -> Forecast {
        let mut forecast = self.fly_as_it_is(objective, start);
        for done in 0..iterations + RESCUE_ITERATIONS {
            let is_enough = done >= iterations && forecast.impact.is_none();
            if is_enough || !forecast.cost.is_finite() || !meter.spend(0) {
                break;
            }
            let before = forecast.cost;
            self.find_law(objective, meter);
            let better = STEP_SHARES.into_iter().find_map(|share| {
                let (tried, end) = self.try_step(objective, start, share);
                (tried.cost < before).then_some((tried, end, share))
            });
            let factor = better.as_ref().map_or(10.0, |b| if b.2 < 0.5 { 2.0 } else { 0.3 });
            self.damping = (self.damping * factor).clamp(DAMPING[0], DAMPING[1]);
            let Some((tried, end, share)) = better else { continue };
            self.accept(end);
            forecast = tried;
            if self.retime(objective) {
                forecast = self.fly_as_it_is(objective, start);
            }
            if forecast.impact.is_none() && tried.cost > (1.0 - SETTLED * share) * before {
                break;
            }
        }
        self.retime(objective);
        forecast
    }

    fn fly_as_it_is(&mut self, objective: &Objective<'_, M>, start: (Point<M>, usize)) -> Forecast {
        let (forecast, end) = self.try_step(objective, start, 0.0);
        if forecast.cost.is_finite() {
            self.accept(end);
        }
        forecast
    }

    fn try_step(
        &mut self,
        objective: &Objective<'_, M>,
        (mut point, mut waypoint): (Point<M>, usize),
        share: f64,
    ) -> (Forecast, Point<M>) {
        let (predictor, mut forecast, mut time) = (objective.predictor, Forecast::default(), 0.0);
        let squares = |residuals: Residuals| residuals.iter().map(|r| r * r).sum::<f64>();
        self.trial.clear();
        for knot in &self.knots {
            let controls = knot.feedback(&predictor.model, &point, &knot.point, share);
            let (controls, duration) = knot.hold(&point, controls);
            let next = objective.fly(
                &point,
                controls,
                duration,
                predictor.steps(&point, controls, duration),
            );
            let chord = [point.position(), next.position()];
            let stage = objective.stage(chord, duration, knot.planned, waypoint);
            forecast.cost += squares(objective.residuals(&stage, &point, controls, &next));
            let excess = predictor.excess(&next);
            forecast.is_strained |= excess > 0.0;
            if excess > TUMBLE {
                forecast.impact.get_or_insert([time, TUMBLE_SPEED]);
            }
            for contact in stage.contacts.iter().flatten() {
                forecast.is_strained |= contact.room() < 0.0;
                if objective.is_crowded(&stage, contact) {
                    let leeway = leeway(&predictor.expected, contact.distance, time + duration);
                    let tighter = forecast.squeeze.filter(|&[_, least]| least < leeway);
                    forecast.squeeze = tighter.or(Some([time, leeway]));
                }
                if contact.distance <= 0.0 {
                    forecast.impact.get_or_insert([time, distance(chord[0], chord[1]) / duration]);
                }
            }
            self.trial.push((point, controls, duration, waypoint));
            forecast.skips |=
                stage.waypoint.is_some_and(|at| passage(&at, chord, 0.0, 0.0).0 > 0.0);
            waypoint += usize::from(stage.waypoint.is_some());
            (point, time) = (next, time + duration);
        }
        forecast.cost += squares(objective.final_residuals(&self.aim, &point));
        forecast.miss = length(objective.approach(&self.aim, &point).2);
        (forecast, point)
    }

    fn accept(&mut self, end: Point<M>) {
        for (knot, &flown) in self.knots.iter_mut().zip(&self.trial) {
            (knot.point, knot.controls, knot.duration, knot.waypoint) = flown;
        }
        self.end = end;
    }

    /// Moves the end to the closest approach, and returns whether that was by much.
    fn retime(&mut self, objective: &Objective<'_, M>) -> bool {
        let (predictor, shift) = (objective.predictor, objective.approach(&self.aim, &self.end).1);
        let longest = stage_time(&predictor.model);
        let Some(mut last) = self.knots.pop() else { return false };
        last.duration += shift;
        while last.duration < 0.2 * longest
            && let Some(before) = self.knots.pop()
        {
            last = Knot { duration: before.duration + last.duration, ..before };
        }
        while last.duration > 1.5 * longest && self.knots.len() + 1 < self.window + SPARE_STAGES {
            self.knots.push(Knot { duration: longest, ..last.clone() });
            last.point = predictor.fly(&last.point, last.controls, longest);
            last.duration -= longest;
            if let Stroke::First { .. } = last.stroke {
                (last.stroke, last.law.step[FREQUENCY]) = (Stroke::Later, 0.0);
            }
        }
        last.duration = last.duration.max(INSTANT).min(1.5 * longest);
        self.end = predictor.fly(&last.point, last.controls, last.duration);
        self.knots.push(last);
        shift.abs() > 0.01 * longest
    }
}
