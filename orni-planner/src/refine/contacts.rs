//! A maneuver's closest passes over and under the terrain, as bounds with slopes.

use super::shooting::{Column, Context, Linear, Nudges};
use crate::site::{Contact, Point};

/// Kept beyond the clearance, for the lanes' error and the arc between samples (m).
const MARGIN: f64 = 0.03;
/// A pass further off than this, beyond the clearance, is no bound (m).
const NEAR: f64 = 1.0;
/// How far a terrain query looks beyond the clearance (m).
const HORIZON: f64 = 4.0;
/// A metre of clearance weighs this many metres of miss.
const WEIGHT: f32 = 3.0;

#[derive(Clone, Copy)]
struct Pass {
    /// Distance beyond the clearance and the margin (m).
    room: f64,
    normal: Point,
    /// How much further along the normal each lane is than lane 0 (m).
    offsets: Column,
}

pub(super) struct Contacts<'a> {
    context: &'a Context<'a>,
    /// The closest pass with the solid below, and with it above.
    passes: [Option<Pass>; 2],
    /// How far the path can go before anything is near (m).
    free: f64,
}

impl<'a> Contacts<'a> {
    pub(super) fn new(context: &'a Context<'a>) -> Self {
        Self { context, passes: [None; 2], free: 0.0 }
    }

    /// Looks at one step of every lane, given from `origin` as x and z before and after. Returns
    /// the work done.
    #[inline(never)]
    pub(super) fn watch(&mut self, origin: Point, chord: &[Column; 4]) -> usize {
        let task = &self.context.task;
        let point = |end: usize| [0, 1].map(|axis| origin[axis] + f64::from(chord[end + axis][0]));
        let (a, b) = (point(0), point(2));
        self.free -= (b[0] - a[0]).abs() + (b[1] - a[1]).abs();
        let Some(terrain) = task.terrain.filter(|_| self.free < 0.0) else { return 0 };
        if !(a[0] + a[1] + b[0] + b[1]).is_finite() {
            return 0;
        }
        // The start and the goal may be at the clearance itself, so the margin fades near them.
        let from_ends = a[0].min(task.goal.x - b[0] + 0.3).clamp(0.0, 1.0);
        let wanted = task.clearance + MARGIN * self.context.caution * from_ends;
        let (mut work, passes, free) = (1, &mut self.passes, &mut self.free);
        *free = HORIZON - NEAR;
        let mut visit = |Contact { distance, normal, fraction }| {
            let (room, side) = (distance - wanted, usize::from(normal[1] < 0.0));
            (work, *free) = (work + 1, free.min(room - NEAR));
            if room < passes[side].map_or(NEAR, |pass| pass.room) {
                let along = |end: usize, lane: usize| {
                    let shift = |axis: usize| chord[end + axis][lane] - chord[end + axis][0];
                    normal[0] as f32 * shift(0) + normal[1] as f32 * shift(1)
                };
                let share = fraction as f32;
                let offsets = core::array::from_fn(|lane| {
                    (1.0 - share) * along(0, lane) + share * along(2, lane)
                });
                passes[side] = Some(Pass { room, normal, offsets });
            }
        };
        terrain.contacts([task.on_site(a), task.on_site(b)], wanted + HORIZON, &mut visit);
        work
    }

    /// The bounds from below and from above.
    pub(super) fn bounds(&self, nudges: &Nudges) -> [Linear; 2] {
        self.passes.map(|pass| {
            let Some(Pass { room, normal, offsets }) = pass else {
                return Linear { value: -f64::from(WEIGHT) * NEAR, ..Linear::default() };
            };
            let mut bound = nudges.linear(&offsets, -WEIGHT, -f64::from(WEIGHT) * room);
            bound.slope[..2].copy_from_slice(&normal.map(|part| -WEIGHT * part as f32));
            bound
        })
    }
}
