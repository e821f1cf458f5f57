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

#[derive(Clone)]
pub(crate) struct Reference<M: Flyer> {
    pub plan: Plan<M>,
    /// What it was made for.
    model: M,
    /// The maneuver that is being read, and how much of it has been (s).
    index: usize,
    elapsed: f64,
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
        Self { motion: M::State::default().into(), plan, model, index: 0, elapsed: 0.0 }
    }

    /// A plan's heading is wrapped, but that of the `present` motion counts whole turns.
    pub fn restart(&mut self, plan: &Plan<M>, model: &M, present: Option<M::Motion<f64>>) {
        self.model.clone_from(model);
        self.plan.copy_from(plan);
        (self.index, self.elapsed, self.motion) = (0, 0.0, plan.start.into());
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

    /// The next stage's start, controls and duration (s).
    pub fn next(&mut self) -> Option<(Point<M>, Controls, f64)> {
        let model = &self.model;
        let maneuver = *self.plan.maneuvers.get(self.index)?;
        let (controls, left) =
            (from_model::<M>(maneuver.control()), maneuver.duration() - self.elapsed);
        let duration = left / libm::ceil(left / stage_time(model) - INSTANT).max(1.0);
        let phase = model.stroke_frequency(&maneuver.control()).unwrap_or(0.0) * self.elapsed % 1.0;
        let start = Point { phase, ..Point::calm(self.motion, controls) };
        let mut flight = Flight::from_motion(model, self.motion).with_wind(self.plan.air());
        let stage = maneuver.with_duration(duration);
        flight.resume(stage, self.elapsed, |_| Ok::<_, Violation>(())).ok()?;
        (self.motion, self.elapsed) = (flight.motion(), self.elapsed + duration);
        if left - duration < INSTANT {
            (self.index, self.elapsed) = (self.index + 1, 0.0);
        }
        Some((start, controls, duration))
    }
}
