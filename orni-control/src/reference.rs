//! A plan, read out in short stages.

use alloc::vec::Vec;

use orni_dynamics::{Flight, ModelExt, Segment, Violation};
use orni_math::Vector;
use orni_trajectory::Plan;

use crate::flyer::Flyer;
use crate::objective::Aim;
use crate::predictor::{Controls, INSTANT, Point, from_model};

/// A plan that ends within this of the goal's tolerance is steered on to the goal itself (m).
const NEAR_GOAL: f64 = 1.0;
/// A run of strokes at one frequency is long enough to let that rise by this factor.
const HEADROOM: f64 = 1.2;

/// One stage of a plan.
pub(crate) struct Leg<M: Flyer> {
    pub point: Point<M>,
    pub controls: Controls,
    pub duration: f64,
    pub stroke: Stroke,
}

/// How feedback may set a stage's frequency. Where the model follows the stroke, it changes only
/// between runs of whole strokes, each of which lasts the vehicle's shortest maneuver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stroke {
    /// Freely, since the model averages the stroke away.
    Hidden,
    /// For a new run, up to the `fastest` at which that is long enough (Hz).
    First { fastest: f64 },
    /// As in the stage before.
    Later,
    /// Not at all: it glides, or its run has begun.
    Fixed,
}

impl Stroke {
    /// That of a stage that is under way.
    pub fn begun<M: Flyer>() -> Self {
        if M::MODES > 1 { Self::Fixed } else { Self::Hidden }
    }
}

#[derive(Clone)]
pub(crate) struct Reference<M: Flyer> {
    pub plan: Plan<M>,
    /// What it was made for.
    model: M,
    /// The maneuver that is being read, and how much of it has been (s).
    index: usize,
    elapsed: f64,
    /// What is left of the present run of strokes, or of the maneuver (s).
    run: f64,
    /// The plan's motion there.
    motion: M::Motion<f64>,
}

/// The longest stage (s).
pub(crate) fn stage_time<M: Flyer>(model: &M) -> f64 {
    (0.5 * model.min_duration()).clamp(0.02, 0.1)
}

impl<M: Flyer> Reference<M> {
    pub fn with_capacity(model: M, maneuvers: usize) -> Self {
        let plan = Plan::from(Vec::with_capacity(maneuvers));
        Self { motion: M::State::default().into(), plan, model, index: 0, elapsed: 0.0, run: 0.0 }
    }

    /// A plan's heading is wrapped, but that of the `present` motion counts whole turns.
    pub fn restart(&mut self, plan: &Plan<M>, model: &M, present: Option<M::Motion<f64>>) {
        self.model.clone_from(model);
        self.plan.copy_from(plan);
        (self.index, self.elapsed, self.run, self.motion) = (0, 0.0, 0.0, plan.start.into());
        if let Some(present) = present {
            let turns = present.plus(-1.0, M::motion_of(M::state_of(present)));
            self.motion = self.motion.plus(1.0, turns);
        }
    }

    /// Where the stages so far should end.
    pub fn aim(&self, tolerance: f64) -> Aim<M> {
        let is_read = self.index == self.plan.maneuvers.len();
        if is_read && self.plan.miss < tolerance + NEAR_GOAL {
            Aim::Goal
        } else {
            Aim::Plan(self.motion)
        }
    }

    /// The next stage.
    pub fn next(&mut self) -> Option<Leg<M>> {
        let model = &self.model;
        let maneuver = *self.plan.maneuvers.get(self.index)?;
        let (controls, left) =
            (from_model::<M>(maneuver.control()), maneuver.duration() - self.elapsed);
        let stroke = match model.stroke_frequency(&maneuver.control()) {
            Some(_) if self.run > INSTANT => Stroke::Later,
            Some(frequency) => {
                let whole = libm::ceil(HEADROOM * model.min_duration() * frequency) / frequency;
                self.run = if left < 2.0 * whole - INSTANT { left } else { whole };
                Stroke::First { fastest: frequency * (self.run / model.min_duration()).max(1.0) }
            }
            None => {
                self.run = left;
                Stroke::begun::<M>()
            }
        };
        let duration = self.run / libm::ceil(self.run / stage_time(model) - INSTANT).max(1.0);
        self.run -= duration;
        let phase = model.stroke_frequency(&maneuver.control()).unwrap_or(0.0) * self.elapsed % 1.0;
        let point = Point { phase, ..Point::calm(self.motion, controls) };
        let mut flight = Flight::from_motion(model, self.motion).with_wind(self.plan.air());
        let stage = maneuver.with_duration(duration);
        flight.resume(stage, self.elapsed, |_| Ok::<_, Violation>(())).ok()?;
        (self.motion, self.elapsed) = (flight.motion(), self.elapsed + duration);
        if left - duration < INSTANT {
            (self.index, self.elapsed) = (self.index + 1, 0.0);
        }
        Some(Leg { point, controls, duration, stroke })
    }
}
