//! A plan's controls and durations as a vector of similar-sized numbers.

use alloc::vec::Vec;

use orni_dynamics::{MAX_DURATION, Model, Segment};
use orni_math::{Real, Vector, each};

use crate::shooting::Shooting;

/// The shortest last maneuver, which must still have room for a finite difference (s).
pub(super) const SHORTEST: f64 = 0.004;
/// A unit step changes a duration by this share of itself, or of half the model's time if that is more.
const DURATION_STEP: f64 = 0.1;
/// With exact strokes, a unit step moves the phase at a flap's end by at most this many strokes.
const PHASE_STEP: f64 = 0.08;

/// One maneuver's variables: its duration, and then each control that is not fixed.
pub(super) struct Block<M: Model> {
    /// The maneuver where all of them are 0.
    pub base: M::Maneuver,
    /// The index of the first.
    offset: usize,
    /// The size of a unit step in each; 0 for a control that is no variable.
    pub duration_step: f64,
    pub control_step: M::Control<f64>,
}

impl<M: Model> Block<M> {
    pub(super) fn new(shooting: &Shooting<'_, M>, base: M::Maneuver, offset: usize) -> Self {
        let (Shooting { task, scaling, .. }, control) = (shooting, base.control());
        let ([low, high], length) =
            (task.control_range(&control), (base.duration() / scaling.time).max(0.5));
        let stroke = task.model.stroke_frequency(&control).filter(|_| !shooting.averaged);
        // A long maneuver's controls move the end further.
        let shrink = 1.0 / Real::sqrt(length);
        let control_step = each!(|i| match scaling.control_step.at(i) * shrink {
            _ if low.at(i) == high.at(i) => 0.0,
            step if stroke.is_some() && Some(i) == scaling.stroke_control =>
                step.min(PHASE_STEP / base.duration()),
            step => step,
        });
        let duration_step = stroke
            .map_or(DURATION_STEP * scaling.time * length, |frequency| PHASE_STEP / frequency);
        Self { base, offset, duration_step, control_step }
    }

    /// Calls `visit` with the index, the control and the unit step of each control's variable.
    #[inline(always)]
    fn for_each_control(&self, mut visit: impl FnMut(usize, usize, f64)) {
        let mut at = self.offset + 1;
        let _: M::Control<()> = each!(|i| if self.control_step.at(i) != 0.0 {
            visit(at, i, self.control_step.at(i));
            at += 1;
        });
    }
}

pub(super) struct Variables<M: Model> {
    blocks: Vec<Block<M>>,
    pub count: usize,
}

impl<M: Model> Variables<M> {
    pub(super) fn with_capacity(maneuvers: usize) -> Self {
        Self { blocks: Vec::with_capacity(maneuvers), count: 0 }
    }

    /// Makes `maneuvers` the origin, and sizes the variables for them.
    pub(super) fn centre_on(&mut self, shooting: &Shooting<'_, M>, maneuvers: &[M::Maneuver]) {
        self.blocks.clear();
        self.count = 0;
        for &maneuver in maneuvers {
            let block = Block::new(shooting, maneuver, self.count);
            self.count += 1 + block.control_step.values().filter(|&step| step != 0.0).count();
            self.blocks.push(block);
        }
    }

    /// Writes the maneuvers at `point`, brings them within the limits, and moves `point` with them.
    pub(super) fn decode(
        &self,
        shooting: &Shooting<'_, M>,
        point: &mut [f64],
        maneuvers: &mut [M::Maneuver],
    ) {
        for (block, maneuver) in self.blocks.iter().zip(&mut *maneuvers) {
            let mut control = block.base.control();
            block.for_each_control(|at, i, step| {
                control = control.with(i, control.at(i) + point[at] * step)
            });
            *maneuver = Segment::new(
                control,
                block.base.duration() + point[block.offset] * block.duration_step,
            );
        }
        confine(shooting, maneuvers);
        for (block, maneuver) in self.blocks.iter().zip(&*maneuvers) {
            let change = maneuver.control().plus(-1.0, block.base.control());
            block.for_each_control(|at, i, step| point[at] = change.at(i) / step);
            point[block.offset] =
                (maneuver.duration() - block.base.duration()) / block.duration_step;
        }
    }

    /// Adds derivatives with respect to one maneuver's controls and duration to a gradient.
    #[inline(always)]
    pub(super) fn add(
        &self,
        gradient: &mut [f64],
        index: usize,
        control: &M::Control<f64>,
        duration: f64,
    ) {
        let block = &self.blocks[index];
        gradient[block.offset] += duration * block.duration_step;
        block.for_each_control(|at, i, step| gradient[at] += control.at(i) * step);
    }

    /// How far each variable may step down and up from `maneuvers`.
    pub(super) fn bounds(
        &self,
        shooting: &Shooting<'_, M>,
        maneuvers: &[M::Maneuver],
        bounds: &mut [[f64; 2]],
    ) {
        for (index, (block, maneuver)) in self.blocks.iter().zip(maneuvers).enumerate() {
            let (control, fixed) = (
                maneuver.control(),
                fixed_stroke(shooting, maneuver, maneuvers.get(index + 1)).is_some(),
            );
            let shortest = shortest(shooting, index + 1 == maneuvers.len());
            let room =
                |range: [f64; 2], value: f64, step: f64| range.map(|limit| (limit - value) / step);
            bounds[block.offset] = if fixed {
                [0.0; 2]
            } else {
                room([shortest, MAX_DURATION], maneuver.duration(), block.duration_step)
            };
            let range = shooting.task.control_range(&control);
            block.for_each_control(|at, i, step| {
                let held = fixed && Some(i) == shooting.scaling.stroke_control;
                bounds[at] = if held {
                    [0.0; 2]
                } else {
                    room(range.map(|end| end.at(i)), control.at(i), step)
                };
            });
        }
    }
}

/// The least duration of a maneuver (s).
pub(super) fn shortest<M: Model>(shooting: &Shooting<'_, M>, last: bool) -> f64 {
    let may_vanish = last || shooting.relaxed;
    if may_vanish { SHORTEST } else { shooting.task.model.min_duration().max(SHORTEST) }
}

/// Brings every maneuver within the limits.
pub(super) fn confine<M: Model>(shooting: &Shooting<'_, M>, maneuvers: &mut [M::Maneuver]) {
    for index in 0..maneuvers.len() {
        let (control, least) =
            (maneuvers[index].control(), shortest(shooting, index + 1 == maneuvers.len()));
        let [low, high] = shooting.task.control_range(&control);
        let duration = maneuvers[index].duration().max(least).min(MAX_DURATION);
        maneuvers[index] =
            Segment::new(each!(|i| control.at(i).max(low.at(i)).min(high.at(i))), duration);
        if let Some(frequency) = fixed_stroke(shooting, &maneuvers[index], maneuvers.get(index + 1))
        {
            let strokes =
                libm::round(duration * frequency).max(libm::ceil(least * frequency + 1e-9));
            maneuvers[index] = maneuvers[index].with_duration(strokes / frequency);
        }
    }
}

/// The frequency of a maneuver, if it must last a whole number of strokes before the `next` (Hz).
#[inline]
pub(super) fn fixed_stroke<M: Model>(
    shooting: &Shooting<'_, M>,
    maneuver: &M::Maneuver,
    next: Option<&M::Maneuver>,
) -> Option<f64> {
    let stroke = |maneuver: &M::Maneuver| shooting.task.model.stroke_frequency(&maneuver.control());
    (shooting.whole_strokes && !shooting.averaged)
        .then(|| next.and_then(stroke).and(stroke(maneuver)))?
}
