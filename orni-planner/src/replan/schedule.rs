//! Which maneuver is under way, and when the next may begin.

use alloc::vec::Vec;

use orni_dynamics::Maneuver;

/// Clocks that differ by less than this are taken to agree (s).
const INSTANT: f64 = 1e-6;
/// One flap may follow another this late, as a share of a stroke. Any later would jerk the wing.
const LATE_STROKE: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(super) struct Held {
    pub maneuver: Maneuver,
    pub since: f64,
    pub until: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Schedule {
    min_duration: f64,
    pub held: Option<Held>,
    /// The place in the plan of the maneuver to follow it.
    next: usize,
}

impl Held {
    /// The first time from `time` on at which the wing has made a whole number of strokes.
    fn stroke_end(&self, time: f64) -> f64 {
        let frequency = self.maneuver.frequency;
        if !self.maneuver.is_flapping() {
            return time;
        }
        self.since + libm::ceil((time - self.since - INSTANT) * frequency) / frequency
    }
}

impl Schedule {
    pub(super) fn new(min_duration: f64) -> Self {
        Self { min_duration, held: None, next: 0 }
    }

    /// When a new plan could take over from the held maneuver, and what is left of `plan` by then.
    pub(super) fn handover(&self, time: f64, plan: &[Maneuver], rest: &mut Vec<Maneuver>) -> f64 {
        rest.clear();
        rest.extend_from_slice(&plan[self.next.min(plan.len())..]);
        let Some(held) = self.held else { return time };
        let soonest = held.stroke_end(time.max(held.since + self.min_duration));
        // A maneuver that is only waiting for the plan to begin is no part of it.
        let left = if self.next == 0 { 0.0 } else { held.until - soonest };
        match rest.first_mut() {
            _ if left <= INSTANT => return held.until.min(soonest).max(time),
            Some(next) if left < self.min_duration => {
                if next.is_flapping() != held.maneuver.is_flapping() {
                    return held.until;
                }
                next.duration += left;
                next.tail += (held.maneuver.tail - next.tail) * left / next.duration;
            }
            _ => rest.insert(0, held.maneuver.lasting(left)),
        }
        soonest
    }

    /// Halves the longest glide of a `plan` that is down to a few long ones, to keep ways to correct it.
    pub(super) fn subdivide(&self, plan: &mut Vec<Maneuver>) {
        let glides = plan.iter().enumerate().filter(|(_, maneuver)| !maneuver.is_flapping());
        let longest = glides.max_by(|a, b| a.1.duration.total_cmp(&b.1.duration));
        if let Some((index, &glide)) = longest
            && plan.len() < 8
            && glide.duration > 10.0 * self.min_duration
        {
            plan[index].duration *= 0.5;
            plan.insert(index, plan[index]);
        }
    }

    /// Starts a new plan at `time`, which [`handover`](Self::handover) gave.
    pub(super) fn restart(&mut self, time: f64) {
        self.next = 0;
        self.held.iter_mut().for_each(|held| held.until = time);
    }

    /// Whether no maneuver of `plan` is still to come.
    pub(super) fn is_on_last(&self, plan: &[Maneuver]) -> bool {
        self.next >= plan.len()
    }

    /// Whether the held maneuver is past the end of `plan`.
    pub(super) fn is_past(&self, plan: &[Maneuver]) -> bool {
        self.next > plan.len()
    }

    /// Moves on to the next maneuver of `plan` if that is due, or to `otherwise` after its last.
    pub(super) fn advance(&mut self, time: f64, plan: &[Maneuver], otherwise: Maneuver) -> Held {
        let maneuver = plan.get(self.next).copied().unwrap_or(otherwise);
        let mut since = time;
        if let Some(held) = &mut self.held {
            if maneuver.is_flapping() && held.maneuver.is_flapping() {
                let overdue = time - LATE_STROKE / held.maneuver.frequency;
                held.until = held.stroke_end(held.until.max(overdue));
            }
            if !(time + INSTANT >= held.until) {
                return *held;
            }
            // An unchanged glide goes on, and so stays free to change at any time.
            if !maneuver.is_flapping() && maneuver.lasting(0.0) == held.maneuver.lasting(0.0) {
                since = held.since;
            }
        }
        self.next = (self.next + 1).min(plan.len() + 1);
        let until = (time + maneuver.duration).max(since + self.min_duration);
        *self.held.insert(Held { maneuver, since, until })
    }
}
