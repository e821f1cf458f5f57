//! A plan as flown on lanes: its constraints, and their gradients by the chain rule.

use alloc::vec::Vec;

use orni_dynamics::{Model, ModelExt, Segment};
use orni_math::{Vector, each};

use crate::Meter;
use crate::constraints::{ARRIVAL_FAULTS, arrival};
use crate::shooting::{Gradient, Shooting, Stage};

/// The first constraints are the miss along x, z and y, which are equalities, and then those of
/// [`arrival`]. Each maneuver's follow.
pub(super) const TERMINAL: usize = 3 + ARRIVAL_FAULTS.len();
/// The arrival's gradients are differences in `f64` over this much of each value.
const NUDGE: f64 = 1e-6;

pub(super) struct Course<M: Model> {
    pub stages: Vec<Stage<M>>,
    /// The value of each constraint.
    pub constraints: Vec<f64>,
    /// The gradient of each terminal constraint with respect to the final motion.
    pub terminal: [M::Motion<f64>; TERMINAL],
    /// Whether the stages are a rollout, with strokes averaged, that no solve has used yet.
    pub is_rollout: bool,
}

impl<M: Model> Course<M> {
    pub(super) fn with_capacity(maneuvers: usize) -> Self {
        Self {
            stages: Vec::with_capacity(maneuvers),
            constraints: Vec::with_capacity(Self::constraint_count(maneuvers)),
            terminal: [Vector::filled(0.0); TERMINAL],
            is_rollout: false,
        }
    }

    pub(super) fn constraint_count(maneuvers: usize) -> usize {
        TERMINAL + Stage::<M>::CONSTRAINTS * maneuvers
    }

    /// How many stages of a fresh rollout are the first of `maneuvers`. It is then no longer fresh.
    pub(super) fn claim(&mut self, shooting: &Shooting<'_, M>, maneuvers: &[M::Maneuver]) -> usize {
        // Its flaps stand only if strokes are still averaged.
        let stands = |maneuver: &M::Maneuver| {
            shooting.averaged || shooting.task.model.stroke_frequency(&maneuver.control()).is_none()
        };
        let pairs = self.stages.iter().zip(maneuvers);
        let same = pairs.take_while(|(stage, next)| stage.maneuver == **next && stands(next));
        if core::mem::take(&mut self.is_rollout) { same.count() } else { 0 }
    }

    /// Takes over the rollout of `other`, if it is fresh.
    pub(super) fn adopt(&mut self, other: &mut Self) {
        self.is_rollout = core::mem::take(&mut other.is_rollout);
        if self.is_rollout {
            self.stages.clone_from(&other.stages);
        }
    }

    /// Flies `maneuvers`, keeping the first `kept` stages. Returns false if the flight diverges or the
    /// budget runs out.
    pub(super) fn fly(
        &mut self,
        shooting: &Shooting<'_, M>,
        kept: usize,
        maneuvers: &[M::Maneuver],
        meter: &mut Meter<'_>,
    ) -> bool {
        self.stages.truncate(kept);
        let whole =
            maneuvers[kept..].iter().all(|&maneuver| self.extend(shooting, maneuver, meter));
        if whole {
            self.evaluate_constraints(shooting);
        }
        whole
    }

    /// Flies one more maneuver, and returns whether that went well.
    pub(super) fn extend(
        &mut self,
        shooting: &Shooting<'_, M>,
        maneuver: M::Maneuver,
        meter: &mut Meter<'_>,
    ) -> bool {
        shooting
            .shoot(self.end(shooting), maneuver, meter)
            .map(|stage| self.stages.push(stage))
            .is_some()
    }

    /// Where the lanes' flight ends.
    pub(super) fn end(&self, shooting: &Shooting<'_, M>) -> M::Motion<f64> {
        self.stages.last().map_or(shooting.task.start, Stage::end)
    }

    /// The energy of the whole flight (J).
    pub(super) fn energy(&self) -> f64 {
        self.stages.iter().map(|stage| stage.energy.value).sum()
    }

    pub(super) fn evaluate_constraints(&mut self, shooting: &Shooting<'_, M>) {
        let (task, end) = (&shooting.task, self.end(shooting).plus(1.0, shooting.bias));
        let miss = M::position(&end).plus(-1.0, task.goal.position());
        self.constraints.clear();
        self.constraints.extend([
            miss[0],
            miss[2],
            if task.planar { f64::NEG_INFINITY } else { miss[1] },
        ]);
        for (gradient, axis) in self.terminal.iter_mut().zip([0, 2, 1]) {
            *gradient = each!(|i| f64::from(u8::from(i < M::AXES && M::axis(i) == axis)));
        }
        let margins = shooting.margins.fitted_to(&task.goal);
        let residuals = |motion| arrival(task.model, &task.goal, &motion, task.wind, &margins);
        let values = residuals(end);
        self.constraints.extend(values);
        if task.goal.limits_arrival() {
            let nudged: M::Motion<_> =
                Vector::from_fn(|i| residuals(end.with(i, end.at(i) + NUDGE)));
            for (index, gradient) in self.terminal[3..].iter_mut().enumerate() {
                *gradient = each!(|i| (nudged.at(i)[index] - values[index]) / NUDGE);
            }
        }
        for stage in &self.stages {
            self.constraints
                .extend((0..Stage::<M>::CONSTRAINTS).map(|index| stage.constraint(index).value));
        }
    }

    /// Differentiates the energy times `energy_weight`, plus each constraint times its `weight`,
    /// backwards from the end of the first `count` stages. `visit` gets each stage's gradient.
    #[inline]
    pub(super) fn differentiate(
        &self,
        count: usize,
        energy_weight: f64,
        weight: impl Fn(usize) -> f64,
        mut visit: impl FnMut(usize, &Gradient<M, f64>),
    ) {
        let weighted = self.terminal.iter().enumerate().filter(|&(index, _)| weight(index) != 0.0);
        let mut adjoint = weighted.fold(M::Motion::filled(0.0), |sum, (index, &gradient)| {
            sum.plus(weight(index), gradient)
        });
        for (index, stage) in self.stages[..count].iter().enumerate().rev() {
            let mut gradient = stage.pull_back(&adjoint);
            gradient.add(energy_weight, &stage.energy.gradient);
            for offset in 0..Stage::<M>::CONSTRAINTS {
                let weight = weight(Self::constraint_count(index) + offset);
                if weight != 0.0 {
                    gradient.add(weight, &stage.constraint(offset).gradient);
                }
            }
            adjoint = gradient.motion;
            visit(index, &gradient);
        }
    }
}
