//! A maneuver's closest passes by the site, as constraints with gradients.

use orni_dynamics::{Model, ModelExt};
use orni_math::{Vector, each};
use orni_world::{Contact, Point};

use super::differences::{Column, Differences};
use super::stage::SIDES;
use super::{Linear, Shooting};
use crate::Meter;

/// A pass further off than this, beyond the clearance, is no constraint (m).
const NEAR: f64 = 1.0;
/// How far a query looks beyond the clearance (m).
const HORIZON: f64 = 4.0;
/// A metre of clearance matters as much as this many metres of miss.
const WEIGHT: f32 = 3.0;

#[derive(Clone, Copy)]
struct Pass {
    /// Distance beyond the clearance and the margin (m).
    room: f64,
    normal: Point,
    /// How much each lane's residual exceeds lane 0's.
    residuals: Column,
}

pub(super) struct Contacts {
    passes: [Option<Pass>; SIDES],
    /// How far the path can go before anything is near (m). The caller counts it down.
    pub free: f64,
}

impl Contacts {
    pub(super) fn new(site_is_empty: bool) -> Self {
        Self { passes: [None; SIDES], free: if site_is_empty { f64::INFINITY } else { 0.0 } }
    }

    /// Looks at one step of every lane, given from `origin` as positions before and after.
    #[inline(never)]
    pub(super) fn watch<M: Model>(
        &mut self,
        shooting: &Shooting<'_, M>,
        origin: Point,
        lanes: &[[Column; 3]; 2],
        meter: &mut Meter<'_>,
    ) {
        let task = &shooting.task;
        let chord: [Point; 2] =
            each!(|end| each!(|axis| origin[axis] + f64::from(lanes[end][axis][0])));
        let margin = shooting.margins.clearance_along(chord, task.goal.position());
        let (passes, free, along) =
            (&mut self.passes, &mut self.free, chord[1].plus(-1.0, chord[0]));
        *free = HORIZON - NEAR;
        task.site.contacts(task.origin, chord, HORIZON + margin, meter, &mut |contact| {
            let Contact { mut normal, fraction, .. } = contact;
            let room = contact.room() - margin;
            *free = free.min(room - NEAR);
            let leftward = normal[1] * along[0] - normal[0] * along[1];
            let sideways = !task.planar
                && leftward * leftward
                    > normal[2] * normal[2] * (along[0] * along[0] + along[1] * along[1]);
            let side = if sideways {
                2 + usize::from(leftward < 0.0)
            } else {
                usize::from(normal[2] < 0.0)
            };
            if room < passes[side].map_or(NEAR, |pass| pass.room) {
                // A planar flight cannot go round, so the way out is over the top.
                if task.planar && contact.distance < 0.0 && normal[1].abs() > 0.7 {
                    normal = [0.0, 0.0, 1.0];
                }
                let mut residuals = Column::default();
                for (end, share) in lanes.iter().zip([1.0 - fraction, fraction]) {
                    for (column, part) in end.iter().zip(normal) {
                        residuals = residuals.plus(
                            -WEIGHT * (share * part) as f32,
                            each!(|lane| column[lane] - column[0]),
                        );
                    }
                }
                passes[side] = Some(Pass { room, normal, residuals });
            }
        });
    }

    /// The residual on each side.
    #[inline(always)]
    pub(super) fn constraints<M: Model>(&self, differences: &Differences<M>) -> [Linear<M>; SIDES] {
        each!(|side| match &self.passes[side] {
            None => Linear::constant(-f64::from(WEIGHT) * NEAR),
            Some(Pass { room, normal, residuals }) => {
                let mut residual = differences.linear(residuals, -f64::from(WEIGHT) * room);
                let varied = residual.gradient.motion;
                residual.gradient.motion = each!(|i| match Differences::<M>::motion_input(i) {
                    Some(_) => varied.at(i),
                    None => -WEIGHT * normal[M::axis(i)] as f32,
                });
                residual
            }
        })
    }
}
