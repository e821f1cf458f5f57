//! The flight ahead with its feedback law, improved by iterative LQR.

use alloc::vec::Vec;

use orni_math::{Vector, distance, each, length};
use orni_optim::{LqrColumn, LqrLaw, Riccati};
use orni_trajectory::Meter;

use crate::flyer::Flyer;
use crate::objective::{Aim, Objective, RESIDUALS, Residuals};
use crate::predictor::{Controls, FREQUENCY, INSTANT, NUDGE, Point, Predictor, VALUES, range};
use crate::reference::{Reference, stage_time};

/// Room for stages that are added when the flight runs late.
const SPARE_STAGES: usize = 16;
/// The shares of a step that are tried in turn.
const STEP_SHARES: [f64; 4] = [1.0, 0.5, 0.2, 0.05];
/// An iteration that gains less than this share of the cost is the last.
const SETTLED: f64 = 0.003;
/// The range of Levenberg's damping.
const DAMPING: [f64; 2] = [1e-3, 10.0];

type Column = LqrColumn<VALUES, RESIDUALS>;
const NO_EFFECT: Column = LqrColumn { next: [0.0; VALUES], residuals: [0.0; RESIDUALS] };
const NO_LAW: LqrLaw<VALUES, 3> = LqrLaw { step: [0.0; 3], gain: [[0.0; VALUES]; 3] };

/// The start of a stage.
#[derive(Clone)]
struct Knot<M: Flyer> {
    point: Point<M>,
    controls: Controls,
    planned: Controls,
    duration: f64,
    /// The index of the waypoint ahead.
    waypoint: usize,
    law: LqrLaw<VALUES, 3>,
}

/// What the model foresees along a track.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Forecast {
    pub cost: f64,
    /// From the aim (m).
    pub miss: f64,
    /// Whether it passes a limit.
    pub is_strained: bool,
    /// How far it comes inside the clearance (m).
    pub intrusion: f64,
    /// The time until the first touch (s), and its speed (m/s).
    pub impact: Option<[f64; 2]>,
}

#[derive(Clone)]
pub(crate) struct Track<M: Flyer> {
    knots: Vec<Knot<M>>,
    /// The last flight that was tried.
    trial: Vec<(Point<M>, Controls, usize)>,
    /// When the first stage begins (s).
    start: f64,
    pub end: Point<M>,
    pub aim: Aim<M>,
    window: usize,
    damping: f64,
}

impl<M: Flyer> Knot<M> {
    fn new((point, controls, duration): (Point<M>, Controls, f64)) -> Self {
        Self { point, controls, planned: controls, duration, waypoint: 0, law: NO_LAW }
    }

    /// A frequency whose stroke the model follows stays as planned, so that strokes stay whole.
    fn range(&self, model: &M) -> [Controls; 2] {
        let fixed = self.controls[FREQUENCY];
        range(model, self.controls)
            .map(|end| if M::MODES > 1 { end.with(FREQUENCY, fixed) } else { end })
    }

    /// The controls for a flight at `point` that should be at `nominal`, with a `share` of the step.
    fn feedback(&self, model: &M, point: &Point<M>, nominal: &Point<M>, share: f64) -> Controls {
        let (offset, [low, high]) = (point.values().plus(-1.0, nominal.values()), self.range(model));
        each!(|i| {
            let change: f64 = self.law.gain[i].iter().zip(offset).map(|(k, x)| k * x).sum();
            (self.controls[i] + share * self.law.step[i] + change).max(low[i]).min(high[i])
        })
    }
}

impl<M: Flyer> Track<M> {
    /// One that looks `window` stages ahead.
    pub fn new(window: usize) -> Self {
        Self {
            knots: Vec::with_capacity(window + SPARE_STAGES),
            trial: Vec::with_capacity(window + SPARE_STAGES),
            start: 0.0,
            end: Point::calm(Vector::filled(0.0), [0.0; 3]),
            aim: Aim::Goal,
            window,
            damping: DAMPING[0],
        }
    }

    /// Starts again at `time` (s), with a `first` stage before those of the plan.
    pub fn restart(&mut self, time: f64, first: Option<(Point<M>, Controls, f64)>) {
        self.knots.clear();
        self.knots.extend(first.map(Knot::new));
        (self.start, self.damping) = (time, DAMPING[0]);
    }

    /// Reads stages from `reference` until the window is full.
    pub fn extend(&mut self, model: &M, reference: &mut Reference<M>, tolerance: f64) {
        let (had, room) = (self.knots.len(), self.window.saturating_sub(self.knots.len()));
        self.knots.extend(core::iter::from_fn(|| reference.next(model)).take(room).map(Knot::new));
        if self.knots.len() > had {
            self.aim = reference.aim(tolerance);
        }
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

    fn nominal(&self, predictor: &Predictor<M>, index: usize, elapsed: f64) -> Point<M> {
        let Knot { point, controls, .. } = &self.knots[index];
        if elapsed > INSTANT { predictor.fly(point, *controls, elapsed) } else { *point }
    }

    /// The controls at `time` for a flight at `point`, or the nominal ones without it, and when their
    /// stage ends (s). `None` past the track's end.
    pub fn controls(
        &self,
        predictor: &Predictor<M>,
        time: f64,
        point: Option<&Point<M>>,
    ) -> Option<(Controls, f64)> {
        let (index, elapsed) = self.locate(time)?;
        let knot = &self.knots[index];
        let controls = point.map_or(knot.controls, |point| {
            knot.feedback(&predictor.model, point, &self.nominal(predictor, index, elapsed), 0.0)
        });
        Some((controls, time + knot.duration - elapsed))
    }

    /// Drops what has been flown by `time` (s), and returns whether anything is left.
    pub fn advance(&mut self, predictor: &Predictor<M>, time: f64) -> bool {
        let Some((index, elapsed)) = self.locate(time) else { return false };
        self.knots[index].point = self.nominal(predictor, index, elapsed);
        self.knots[index].duration -= elapsed;
        self.knots.drain(..index);
        self.start = time;
        true
    }

    /// Flies the law from `start` with the `waypoint` at that index ahead, and improves it for up to
    /// `iterations`. Each call goes on from the last.
    pub fn improve(
        &mut self,
        objective: &Objective<'_, M>,
        start: (Point<M>, usize),
        iterations: usize,
        meter: &mut Meter<'_>,
    ) -> Forecast {
        let mut forecast = self.fly_as_it_is(objective, start);
        for _ in 0..iterations {
            if !forecast.cost.is_finite() || !meter.spend(0) {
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
            let Some((tried, end, _)) = better else { continue };
            self.accept(end);
            forecast = tried;
            if self.retime(objective) {
                forecast = self.fly_as_it_is(objective, start);
            }
            if tried.cost > (1.0 - SETTLED) * before {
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
            let next = predictor.fly(&point, controls, knot.duration);
            let chord = [point.position(), next.position()];
            let stage = objective.stage(chord, knot.duration, knot.planned, waypoint);
            forecast.cost += squares(objective.residuals(&stage, &point, controls, &next));
            let contacts = stage.contacts.iter().flatten();
            forecast.is_strained |= predictor.excess(&next) > 0.0;
            forecast.intrusion = contacts.clone().fold(forecast.intrusion, |d, c| d.max(-c.room()));
            if contacts.into_iter().any(|contact| contact.distance <= 0.0) {
                forecast.impact.get_or_insert([time, distance(chord[0], chord[1]) / knot.duration]);
            }
            self.trial.push((point, controls, waypoint));
            waypoint += usize::from(stage.waypoint.is_some());
            (point, time) = (next, time + knot.duration);
        }
        forecast.cost += squares(objective.final_residuals(&self.aim, &point));
        forecast.miss = length(objective.approach(&self.aim, &point).2);
        (forecast, point)
    }

    fn accept(&mut self, end: Point<M>) {
        for (knot, &flown) in self.knots.iter_mut().zip(&self.trial) {
            (knot.point, knot.controls, knot.waypoint) = flown;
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
        }
        last.duration = last.duration.max(INSTANT).min(1.5 * longest);
        self.end = predictor.fly(&last.point, last.controls, last.duration);
        self.knots.push(last);
        shift.abs() > 0.01 * longest
    }

    /// Gives a fresh plan a law to be flown by, about the plan's own path.
    pub fn linearise(&mut self, objective: &Objective<'_, M>, meter: &mut Meter<'_>) {
        if let Some(last) = self.knots.last() {
            self.end = objective.predictor.fly(&last.point, last.controls, last.duration);
            self.find_law(objective, meter);
        }
    }

    /// The backward pass, on finite differences.
    fn find_law(&mut self, objective: &Objective<'_, M>, meter: &mut Meter<'_>) {
        let (predictor, n, mut riccati) = (objective.predictor, Point::<M>::LEN, Riccati::default());
        let (mut states, last) = ([NO_EFFECT; VALUES], objective.final_residuals(&self.aim, &self.end));
        for (j, column) in states[..n].iter_mut().enumerate() {
            let nudge = predictor.nudge(&self.end, j);
            let nudged = objective.final_residuals(&self.aim, &self.end.nudged(j, nudge));
            column.residuals = slope(nudged, last, nudge);
        }
        riccati.stage(&states[..n], &[], &last, [], 0.0);
        for knot in self.knots.iter_mut().rev() {
            let Knot { point, controls, duration, .. } = *knot;
            let steps = predictor.steps(&point, controls, duration);
            let fly = |from: &Point<M>, held| predictor.fly_in(from, held, duration, steps);
            let next = fly(&point, controls);
            let chord = [point.position(), next.position()];
            let stage = objective.stage(chord, duration, knot.planned, knot.waypoint);
            let residuals = objective.residuals(&stage, &point, controls, &next);
            let column = |from: &Point<M>, held, to: Point<M>, nudge| LqrColumn {
                next: slope(to.values(), next.values(), nudge),
                residuals: slope(objective.residuals(&stage, from, held, &to), residuals, nudge),
            };
            for (j, state) in states[..n].iter_mut().enumerate() {
                let nudge = predictor.nudge(&point, j);
                let from = point.nudged(j, nudge);
                let to = if j < M::AXES { next.nudged(j, nudge) } else { fly(&from, controls) };
                *state = column(&from, controls, to, nudge);
            }
            let [low, high] = knot.range(&predictor.model);
            let by_control = core::array::from_fn(|i| {
                let nudge = NUDGE * (high[i] - low[i]);
                let held = controls.with(i, controls[i] + nudge);
                if nudge > 0.0 { column(&point, held, fly(&point, held), nudge) } else { NO_EFFECT }
            });
            let bounds = each!(|i| [low[i] - controls[i], high[i] - controls[i]]);
            let law = riccati.stage(&states[..n], &by_control, &residuals, bounds, self.damping);
            knot.law = if law.step.iter().all(|step| step.is_finite()) { law } else { NO_LAW };
            meter.spend(n * (steps + 1));
        }
    }
}

fn slope<const N: usize>(nudged: [f64; N], base: [f64; N], nudge: f64) -> [f64; N] {
    let per_nudge = 1.0 / nudge;
    each!(|i| (nudged[i] - base[i]) * per_nudge)
}
