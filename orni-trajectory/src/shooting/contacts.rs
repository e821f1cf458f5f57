//! A maneuver's closest passes by the site, as constraints with gradients.
//!
//! Steps are gathered into runs. One query along a run's chord rules out most of them, and a run that
//! could hold a closer pass is halved, down to single steps.

use orni_dynamics::{Model, ModelExt};
use orni_math::{Real, Vector, distance, each};
use orni_world::{Contact, Point};

use super::differences::{Column, Differences};
use super::stage::SIDES;
use super::{Linear, Shooting};
use crate::Meter;

/// The most steps in a run. Each takes 192 bytes of stack, which a microcontroller is short of.
pub(super) const RUN: usize = if cfg!(target_os = "none") { 4 } else { 16 };
/// A pass further off than this, beyond the clearance, is no constraint (m).
const NEAR: f64 = 0.5;
/// A pass with more room than this binds no plan, so a whole run's chord will do for it (m).
const ROUGH: f64 = 0.3;
/// The spare height fades towards the goal at this slope.
const DESCENT: f64 = 0.2;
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
    /// Every lane's position at the start of the run, and after each of its steps.
    path: [[Column; 3]; RUN + 1],
    steps: usize,
}

impl Contacts {
    /// For a path that starts at `position`.
    #[inline(always)]
    pub(super) fn new(position: [Column; 3]) -> Self {
        Self { passes: [None; SIDES], path: [position; RUN + 1], steps: 0 }
    }

    /// Adds a step that ends at `position`. The run must not be full.
    #[inline(always)]
    pub(super) fn push(&mut self, position: [Column; 3]) {
        self.steps += 1;
        self.path[self.steps] = position;
    }

    /// Looks at the run, whose positions are measured from `origin`. The next one starts at its end,
    /// measured from an origin that is `shift` further on.
    #[inline(never)]
    pub(super) fn end_run<M: Model>(
        &mut self,
        shooting: &Shooting<'_, M>,
        (origin, shift): (Point, [f32; 3]),
        meter: &mut Meter<'_>,
    ) {
        let last = core::mem::take(&mut self.steps);
        if last > 0 {
            self.look(shooting, origin, [0, last], meter);
        }
        self.path[0] = each!(|axis| self.path[last][axis].map(|value| value - shift[axis]));
    }

    fn look<M: Model>(
        &mut self,
        shooting: &Shooting<'_, M>,
        origin: Point,
        [first, last]: [usize; 2],
        meter: &mut Meter<'_>,
    ) {
        let (task, Self { passes, path, .. }) = (&shooting.task, &mut *self);
        let point = |step: usize| each!(|axis| origin[axis] + f64::from(path[step][axis][0]));
        let (chord, is_step): ([Point; 2], _) = ([point(first), point(last)], last == first + 1);
        let goal = task.goal.position();
        let mut margin = match is_step {
            true => shooting.margins.clearance_along(chord, goal),
            false => shooting.margins.distance + bulge(chord, (first + 1..last).map(point)),
        };
        if shooting.spare_height > 0.0 {
            // A run's margin must be no less than that of any of its steps.
            let to_go = distance(chord[usize::from(is_step)], goal);
            margin += shooting.spare_height.min(DESCENT * to_go);
        }
        let (along, mut closest) = (chord[1].plus(-1.0, chord[0]), (NEAR, None));
        task.site.contacts(task.origin, chord, NEAR + margin, meter, &mut |contact| {
            let (room, side) = (contact.room() - margin, side(&contact, along, task.planar));
            if passes[side].as_ref().map_or(NEAR, |pass| pass.room) <= room {
                return;
            }
            if is_step || room > ROUGH {
                passes[side] =
                    Some(Pass::new(room, contact, task.planar, [&path[first], &path[last]]));
            } else if room < closest.0 {
                closest = (room, Some(contact.fraction));
            }
        });
        if let (_, Some(fraction)) = closest {
            let middle = first.midpoint(last);
            let [early, late] = [[first, middle], [middle, last]];
            for half in if fraction < 0.5 { [early, late] } else { [late, early] } {
                self.look(shooting, origin, half, meter);
            }
        }
    }

    /// The residual on each side. With no `contacts` there is nothing near.
    #[inline(always)]
    pub(super) fn constraints<M: Model>(
        contacts: Option<&Self>,
        differences: &Differences<M>,
    ) -> [Linear<M>; SIDES] {
        each!(|side| match contacts.and_then(|contacts| contacts.passes[side].as_ref()) {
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

impl Pass {
    /// For a `contact` with the step between two `ends`.
    fn new(room: f64, contact: Contact, planar: bool, ends: [&[Column; 3]; 2]) -> Self {
        let Contact { normal, fraction, distance, .. } = contact;
        // A planar flight cannot go round, so the way out is over the top.
        let blocked = planar && distance < 0.0 && normal[1].abs() > 0.7;
        let normal = if blocked { [0.0, 0.0, 1.0] } else { normal };
        let mut residuals = Column::default();
        for (end, share) in ends.iter().zip([1.0 - fraction, fraction]) {
            for (column, part) in end.iter().zip(normal) {
                let change = each!(|lane| column[lane] - column[0]);
                residuals = residuals.plus(-WEIGHT * (share * part) as f32, change);
            }
        }
        Self { room, normal, residuals }
    }
}

/// Which of the [`SIDES`] of a path that goes `along` a solid is on.
fn side(&Contact { normal, .. }: &Contact, along: Point, planar: bool) -> usize {
    let leftward = normal[1] * along[0] - normal[0] * along[1];
    let level = along[0] * along[0] + along[1] * along[1];
    if !planar && leftward * leftward > normal[2] * normal[2] * level {
        2 + usize::from(leftward < 0.0)
    } else {
        usize::from(normal[2] < 0.0)
    }
}

/// The furthest that any of the `points` is from a chord (m).
fn bulge([from, to]: [Point; 2], points: impl Iterator<Item = Point>) -> f64 {
    let dot = |a: Point, b: Point| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let along = to.plus(-1.0, from);
    let per_square = 1.0 / dot(along, along).max(1e-12);
    let squares = points.map(|point| {
        let relative = point.plus(-1.0, from);
        let away = relative.plus(-(dot(relative, along) * per_square).clamp(0.0, 1.0), along);
        dot(away, away)
    });
    Real::sqrt(squares.fold(0.0, Real::max))
}
