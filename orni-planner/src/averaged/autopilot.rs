//! Maneuvers that roughly fly a route, by pure pursuit on steady trims.

use alloc::vec::Vec;

use orni_dynamics::averaged::Motion;
use orni_dynamics::{AveragedManeuver, AveragedModel, ModelExt};
use orni_math::{Vector, distance, sin_cos, wrap_angle};
use orni_trajectory::constraints::passage;
use orni_trajectory::{Meter, Shooting, Waypoint};
use orni_world::Point;

use super::route::Corner;
use super::trims::{Task, Trims};

/// It steers for the point of the route this many natural times ahead, plus one maneuver's way.
const LOOK_AHEAD: f64 = 0.8;
/// It corrects height over this many times that distance, which is too slowly to excite the phugoid.
const HEIGHT_LOOK_AHEAD: f64 = 1.5;
/// A flare lasts this many natural times, with the tail this share of the way to its stop.
const FLARE: (f64, f64) = (0.7, 0.4);

/// How a sketch spends its energy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Profile {
    /// It holds the route's own slope.
    Steady,
    /// It glides for this share of the time first, and climbs back after.
    GlideFirst(f64),
    /// It climbs first, and glides for this share of the time at the end.
    GlideLast(f64),
}

pub(super) struct Autopilot<'a> {
    pub trims: &'a Trims,
    pub profile: Profile,
    /// Whether to end nose up and slow.
    pub flare: bool,
}

impl Autopilot<'_> {
    /// About how long the route takes from `from` on (s).
    pub(super) fn time_along(&self, task: &Task<'_>, mut from: Point, corners: &[Corner]) -> f64 {
        let part = |corner: &Corner| {
            let (way, along) =
                (distance(from, corner.point).max(1e-9), corner.point.plus(-1.0, from));
            let speed = self
                .trims
                .on_slope(
                    along[2] / libm::sqrt(along[0] * along[0] + along[1] * along[1]).max(1e-9),
                )
                .speed;
            let wind = task.wind.at(from[2]);
            from = corner.point;
            way / (speed + (wind[0] * along[0] + wind[1] * along[1]) / way).max(0.25 * speed)
        };
        corners.iter().map(part).sum()
    }

    /// Writes maneuvers of about `duration` (s) each that fly `corners`, and in `passes` the one that
    /// ends at each waypoint. It stops early if the flight diverges.
    pub(super) fn fly(
        &self,
        shooting: &Shooting<'_, AveragedModel>,
        corners: &[Corner],
        duration: f64,
        meter: &mut Meter<'_>,
        maneuvers: &mut Vec<AveragedManeuver>,
        passes: &mut Vec<usize>,
    ) {
        let (task, mut motion, mut first) = (&shooting.task, shooting.task.start, 0);
        maneuvers.clear();
        passes.clear();
        for leg in 0..=task.waypoints.len() {
            let last =
                corners.partition_point(|corner| corner.passed <= leg).min(corners.len() - 1);
            let mut time = self.time_along(task, corners[first].point, &corners[first + 1..=last]);
            let count = (libm::round(time / duration) as usize).max(1);
            let mut next = (first + 1).min(last);
            for left in (1..=count).rev() {
                let here = [motion.x, motion.y, motion.z];
                let foot = loop {
                    let chord = [corners[next.max(1) - 1].point, corners[next].point];
                    let share = passage(&Waypoint::new(here, 0.0), chord, 0.0, 0.0).1;
                    if share < 1.0 || next == last {
                        break chord[0].plus(share, chord[1].plus(-1.0, chord[0]));
                    }
                    next += 1;
                };
                // Only the last few maneuvers of a leg need the time afresh, which keeps this linear.
                if left <= 16 {
                    time = self.time_along(task, foot, &corners[next..=last]);
                }
                let each = (time / left as f64).clamp(0.5 * duration, 2.0 * duration);
                let at_goal = leg == task.waypoints.len();
                let mut maneuver = self.steer(
                    task,
                    &motion,
                    foot,
                    &corners[next..],
                    each,
                    at_goal.then_some((time, 1.0 - left as f64 / count as f64)),
                );
                maneuver = task.model.clamp_maneuver(maneuver, false);
                if maneuvers.len() == maneuvers.capacity() {
                    return;
                }
                maneuvers.push(maneuver);
                let Some(end) = shooting.fly(motion, maneuver, meter) else { return };
                (motion, time) = (end, time - maneuver.duration);
            }
            passes.extend((leg < task.waypoints.len()).then(|| maneuvers.len() - 1));
            first = last;
        }
    }

    /// The next maneuver, from the route's nearest point `foot` and the corners `ahead` of it. On the
    /// last leg, `ending` is the time left (s) and the share that has been flown.
    fn steer(
        &self,
        task: &Task<'_>,
        motion: &Motion<f64>,
        foot: Point,
        ahead: &[Corner],
        duration: f64,
        ending: Option<(f64, f64)>,
    ) -> AveragedManeuver {
        let (trims, limits) = (self.trims, task.model.vehicle().limits);
        let (ground, wind) =
            (task.model.ground_velocity(motion, task.wind), task.wind.at(motion.z));
        let (speed, reach) = (
            libm::hypot(ground[0], ground[1]).max(0.3 * trims.cruise.speed),
            LOOK_AHEAD * trims.time + duration,
        );
        let [x, y, _] = along(foot, ahead, reach * speed);
        let (dx, dy) = (x - motion.x, y - motion.y);
        let bearing =
            wrap_angle(libm::atan2(dy, dx) - libm::atan2(ground[1], ground[0])).clamp(-1.5, 1.5);
        let turning =
            2.0 * speed * speed * sin_cos(bearing).0 / libm::hypot(dx, dy).max(0.5 * reach * speed);
        let roll = if task.planar {
            0.0
        } else {
            -libm::atan(turning / trims.gravity).clamp(-limits.max_roll, limits.max_roll)
        };

        let far = HEIGHT_LOOK_AHEAD * reach * speed;
        let steady = trims.on_slope((along(foot, ahead, far)[2] - foot[2]) / far);
        let surplus = 0.5 * (trims.speed_height(motion.speed) - trims.speed_height(steady.speed));
        let climb_rate = (along(foot, ahead, far)[2] - motion.z - surplus) * speed / far - wind[2];
        let load = 1.0 / sin_cos(roll).1;
        let slope = climb_rate / steady.speed + 0.5 * trims.sink * (load * load - 1.0);
        let slope = match (self.profile, ending) {
            (Profile::GlideFirst(share), Some((_, flown))) if flown < share => {
                slope.min(-trims.sink)
            }
            (Profile::GlideLast(share), Some((_, flown))) if flown + share >= 1.0 => {
                slope.min(-trims.sink)
            }
            (Profile::GlideLast(share), Some(_)) => {
                (steady.slope + share * trims.sink) / (1.0 - share)
            }
            _ => slope,
        };
        let trim = trims.on_slope(slope - if slope == -trims.sink { 1e-9 } else { 0.0 });
        let flaring = self.flare && ending.is_some_and(|(time, _)| time < FLARE.0 * trims.time);
        // A turn needs more lift, and so more of the tail's travel from a dive.
        let tail = trim.tail + (load - 1.0) * (trim.tail - trims.on_slope(f64::NEG_INFINITY).tail);
        let tail = if flaring { tail + FLARE.1 * (limits.min_tail - tail) } else { tail };
        AveragedManeuver { tail, frequency: trim.frequency, roll, duration }
    }
}

/// The point `way` metres along the route from `from`, which goes straight on past its end.
fn along(mut from: Point, ahead: &[Corner], mut way: f64) -> Point {
    for (index, corner) in ahead.iter().enumerate() {
        let length = distance(from, corner.point);
        if length > 1e-6 && (way <= length || index + 1 == ahead.len()) {
            return from.plus(way / length, corner.point.plus(-1.0, from));
        }
        (from, way) = (corner.point, way - length);
    }
    from
}
