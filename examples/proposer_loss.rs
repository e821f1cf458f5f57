//! Cross-entropy against squared error on the proposer's tail angle: which plans better?
//!
//! Trains three small proposers with each loss, and plans the same unseen glides with all of them.

use std::ops::ControlFlow::Continue;

use orni_dynamics::{State, Vehicle};
use orni_metrics::Summary;
use orni_planner::{
    Budget, Goal, HybridPlanner, Plan, Planner, Problem, ProposerTraining, TailLoss,
};
use rand::{RngExt, SeedableRng};

/// Enough for a proposal and about two corrections.
const TIGHT_BUDGET: u64 = 700;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (vehicle, mut random) = (Vehicle::default(), rand_chacha::ChaCha8Rng::seed_from_u64(99));
    let mut searcher = HybridPlanner::new(vehicle)?.without_proposer();
    let mut cases = Vec::new();
    while cases.len() < 2000 {
        let start = State {
            pitch: random.random_range(-0.4..0.4),
            ..State::level(random.random_range(2.0..10.0))
        };
        let ahead = random.random_range(15.0..100.0);
        let problem = Problem::new(start, Goal::at(ahead, ahead * random.random_range(-0.6..-0.1)));
        let searched = searcher.plan(&problem)?;
        if searched.is_reached() && !searched.flaps() {
            cases.push((problem, searched.energy));
        }
    }

    println!(
        "loss          seed  reached on a tight budget  median energy  p95 energy (against search)"
    );
    for loss in [TailLoss::CrossEntropy, TailLoss::SquaredError] {
        for seed in 1..=3 {
            let training =
                ProposerTraining::new(vehicle).problems(15_000).tail_loss(loss).seed(seed);
            let mut planner =
                HybridPlanner::new(vehicle)?.with_proposer(training.fit(|_| Continue(()))?);
            let (mut plan, mut quick, mut ratios) = (Plan::default(), 0, Vec::new());
            for (problem, searched) in &cases {
                planner.plan_into(problem, Budget::work(TIGHT_BUDGET), &mut plan)?;
                quick += u32::from(plan.is_reached());
                ratios.push(planner.plan(problem)?.energy / searched);
            }
            let Summary { median, p95, .. } = Summary::of(ratios).ok_or("there are no problems")?;
            let (name, share) =
                (format!("{loss:?}"), 100.0 * f64::from(quick) / cases.len() as f64);
            println!("{name:<13} {seed:>4}  {share:>24.1}%  {median:>13.5}  {p95:>10.5}");
        }
    }
    Ok(())
}
