//! A plan as flown on lanes: its constraints, and their gradients by the chain rule.

use alloc::vec::Vec;

use orni_dynamics::Maneuver;
use orni_dynamics::lanes::Motion;

use super::shooting::{Context, PATH_BOUNDS, Stage};
use crate::budget::Meter;

/// The first constraints are x and z, which are equalities, then arrival speed and least and greatest
/// pitch. Each maneuver's path bounds follow.
pub(super) const ARRIVAL_BOUNDS: usize = 5;
pub(super) const EQUALITIES: usize = 2;

#[derive(Clone)]
pub(super) struct Course {
    stages: Vec<Stage>,
    /// Each arrival constraint's value, and its slope against the final motion.
    arrival: [(f64, [f64; 6]); ARRIVAL_BOUNDS],
}

impl Course {
    pub(super) fn with_capacity(maneuvers: usize) -> Self {
        Self { stages: Vec::with_capacity(maneuvers), arrival: Default::default() }
    }

    /// Flies `maneuvers` from the start. `None` if the flight diverges or the budget runs out.
    pub(super) fn fly(
        &mut self,
        context: &Context<'_>,
        maneuvers: &[Maneuver],
        meter: &mut Meter<'_>,
    ) -> Option<()> {
        self.fly_from(context, 0, maneuvers, meter)
    }

    /// As [`fly`](Self::fly), keeping the stages before `first`, which must be these maneuvers'.
    pub(super) fn fly_from(
        &mut self,
        context: &Context<'_>,
        first: usize,
        maneuvers: &[Maneuver],
        meter: &mut Meter<'_>,
    ) -> Option<()> {
        for (index, &maneuver) in maneuvers.iter().enumerate().skip(first) {
            self.replace(context, index, maneuver, meter)?;
        }
        self.arrive(context);
        Some(())
    }

    /// Makes `maneuver` the last stage, at `index`, and returns where it ends.
    pub(super) fn replace(
        &mut self,
        context: &Context<'_>,
        index: usize,
        maneuver: Maneuver,
        meter: &mut Meter<'_>,
    ) -> Option<Motion<f64>> {
        self.stages.truncate(index);
        self.stages.push(context.shoot(self.end(context), maneuver, meter)?);
        Some(self.end(context))
    }

    /// Where the lanes' flight ends.
    pub(super) fn end(&self, context: &Context<'_>) -> Motion<f64> {
        self.stages.last().map_or(context.task.start, Stage::end)
    }

    fn arrive(&mut self, context: &Context<'_>) {
        const PER_RADIAN: f64 = 5.0;
        let (task, goal) = (&context.task, context.task.goal);
        let end = self.end(context).zip(context.bias, |value, bias| value + bias);
        self.arrival = [(f64::NEG_INFINITY, [0.0; 6]); ARRIVAL_BOUNDS];
        self.arrival[0] = (end.x - goal.x, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        self.arrival[1] = (end.z - goal.z, [0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
        if let Some(most) = goal.max_speed {
            let (speed, (sin, cos)) =
                (task.ground_speed(&end).max(1e-6), libm::sincos(end.path_angle));
            let [forward, up] = task.wind;
            let per_airspeed = (end.speed + forward * cos + up * sin) / speed;
            let per_angle = end.speed * (up * cos - forward * sin) / speed;
            let aim = most - (0.03 * context.caution).min(0.5 * most);
            self.arrival[2] = (speed - aim, [0.0, 0.0, per_airspeed, per_angle, 0.0, 0.0]);
        }
        if let Some([low, high]) = goal.pitch {
            let margin = (0.008 * context.caution).min(0.5 * (high - low));
            let bound = |weight: f64, aim: f64| {
                (weight * (end.pitch() - aim), [0.0, 0.0, 0.0, weight, weight, 0.0])
            };
            self.arrival[3] = bound(-PER_RADIAN, low + margin);
            self.arrival[4] = bound(PER_RADIAN, high - margin);
        }
    }

    /// The value of each constraint.
    pub(super) fn values(&self) -> impl Iterator<Item = f64> + Clone {
        let path =
            self.stages.iter().flat_map(|stage| stage.bounds.iter().map(|bound| bound.value));
        self.arrival.iter().map(|bound| bound.0).chain(path)
    }

    /// The length of the vector of all violations, in metres or their equivalent.
    pub(super) fn violation(&self) -> f64 {
        let excess =
            |(id, value): (usize, f64)| if id < EQUALITIES { value } else { value.max(0.0) };
        orni_math::Real::sqrt(self.values().enumerate().map(excess).map(|e| e * e).sum::<f64>())
    }

    /// Differentiates the sum of the constraints, each times its `weight`, backwards from the end.
    /// `visit` gets each maneuver's place and the slope against its tail, duration and frequency.
    pub(super) fn differentiate(
        &self,
        weight: impl Fn(usize) -> f64,
        mut visit: impl FnMut(usize, [f64; 3]),
    ) {
        let mut after = [0.0; 6];
        for (id, (_, slope)) in self.arrival.iter().enumerate() {
            super::quadratic::add_scaled(&mut after, weight(id), slope);
        }
        for (index, stage) in self.stages.iter().enumerate().rev() {
            let mut slope = [0.0; 9];
            let mut add = |weight: f64, term: &[f32; 9]| {
                if weight != 0.0 {
                    slope
                        .iter_mut()
                        .zip(term)
                        .for_each(|(sum, &term)| *sum += weight * f64::from(term));
                }
            };
            stage
                .end
                .to_array()
                .iter()
                .zip(after)
                .for_each(|(field, weight)| add(weight, &field.slope));
            for (id, bound) in (ARRIVAL_BOUNDS + PATH_BOUNDS * index..).zip(&stage.bounds) {
                add(weight(id), &bound.slope);
            }
            let [motion @ .., tail, duration, frequency] = slope;
            after = motion;
            visit(index, [tail, duration, frequency]);
        }
    }
}
