//! Which nodes a search prefers.

use super::Node;
use crate::scales::Scales;
use crate::task::Task;

#[derive(Clone, Copy)]
pub(crate) enum Guide<'a> {
    /// OSPA's rule: the cheapest node within tolerance wins, or else the nearest.
    Cheapest,
    /// For a plan that will be refined: a node's cost includes an estimate of what is still to pay,
    /// and a miss costs `miss_price` (J/m).
    Foresighted { scales: &'a Scales, miss_price: f64 },
}

impl Guide<'_> {
    /// [`Cheapest`](Self::Cheapest) scores a node outside tolerance at least this much per metre.
    const OUTSIDE: f32 = 1e20;

    /// Within a band, the child of least rank goes on.
    pub(super) fn rank(&self, task: &Task<'_>, node: &Node) -> f32 {
        let (ahead, above) =
            (task.goal.x - f64::from(node.motion.x), task.goal.z - f64::from(node.motion.z));
        match self {
            // Among equally cheap nodes, the one furthest ahead.
            Self::Cheapest => node.cost * (1.0 + 1e-3 * (ahead / task.goal.x) as f32),
            Self::Foresighted { scales, miss_price } => {
                let spare =
                    scales.spare_height(node.motion.speed.into(), [ahead, above], task.wind);
                let gliding = scales.idle_power * scales.flight_time(ahead, spare, task.wind);
                node.cost + (gliding + miss_price * (-spare).max(0.0)) as f32
            }
        }
    }

    /// The branch of least score is the result. It is never less than the node's cost.
    pub(super) fn score(&self, task: &Task<'_>, node: &Node) -> f32 {
        let (goal, motion) = (task.goal, node.motion.map(f64::from));
        let (ahead, above) = (goal.x - motion.x, goal.z - motion.z);
        let miss = orni_math::Real::sqrt(ahead * ahead + above * above);
        // A metre weighs the same as 1 m/s or 0.2 rad.
        let too_fast = goal.max_speed.map_or(0.0, |most| task.ground_speed(&motion) - most);
        let mispitched =
            goal.pitch.map_or(0.0, |[low, high]| (low - motion.pitch()).max(motion.pitch() - high));
        let arrival = too_fast.max(0.0) + 5.0 * mispitched.max(0.0);
        match self {
            Self::Cheapest => {
                // The verifying flight differs a little from the lanes'.
                let spare = (0.01 + 2e-4 * goal.x).min(0.4 * goal.tolerance);
                let within = miss + spare <= goal.tolerance && arrival == 0.0;
                if within { node.cost } else { Self::OUTSIDE * (1.0 + miss + arrival) as f32 }
            }
            Self::Foresighted { miss_price, .. } => {
                node.cost + (miss_price * (miss + arrival)) as f32
            }
        }
    }
}
