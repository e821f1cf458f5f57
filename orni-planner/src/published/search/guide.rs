//! Which nodes a search prefers.

use orni_math::{Vector, each};
use orni_trajectory::constraints::{Margins, arrival};

use super::node::Node;
use crate::published::scales::{Scales, Task, wind};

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
                    scales.spare_height(node.motion.speed.into(), [ahead, above], wind(task));
                let gliding = scales.idle_power * scales.flight_time(ahead, spare, wind(task));
                node.cost + (gliding + miss_price * (-spare).max(0.0)) as f32
            }
        }
    }

    /// The branch of least score is the result. It is never less than the node's cost.
    pub(super) fn score(&self, task: &Task<'_>, node: &Node) -> f32 {
        let (goal, motion): (_, orni_dynamics::published::Motion<f64>) =
            (&task.goal, each!(|i| node.motion.at(i).into()));
        let (ahead, above) = (goal.x - motion.x, goal.z - motion.z);
        let miss = orni_math::Real::sqrt(ahead * ahead + above * above);
        let arrival: f64 = match goal.limits_arrival() {
            true => arrival(task.model, goal, &motion, task.wind, &Margins::NONE)
                .iter()
                .map(|past| past.max(0.0))
                .sum(),
            false => 0.0,
        };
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
