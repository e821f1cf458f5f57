//! The latency of each planner: the mean for one problem, over seeded glides of 30 to 100 m.

use std::hint::black_box;
use std::time::Instant;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use orni::planner::{ActionPlanner, Architecture, LearnedModel, Predictor};
use orni::{Budget, Goal, HybridPlanner, OspaPlanner, Plan, Planner, Problem, State, Vehicle};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const PROBLEMS: u32 = 64;

/// The same starts and goals for every planner, each of which has a tolerance that it can meet.
fn problems(tolerance: f64) -> Vec<Problem> {
    let mut random = ChaCha8Rng::seed_from_u64(2020);
    let draw = |_| {
        let (x, slope) = (random.random_range(30.0..100.0), random.random_range(0.2..0.7));
        let goal = Goal::at(x, -slope * x).with_tolerance(tolerance);
        Problem::new(State::level(random.random_range(4.0..6.0)), goal)
    };
    (0..PROBLEMS).map(draw).collect()
}

fn planners(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("planners");
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    let mut measure = |name: &str, tolerance, solve: &mut dyn FnMut(&Problem)| {
        let problems = problems(tolerance);
        // Every iteration takes in all the problems, so that every sample has the same mix.
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|rounds| {
                let began = Instant::now();
                (0..rounds).for_each(|_| black_box(&problems).iter().for_each(&mut *solve));
                began.elapsed() / PROBLEMS
            });
        });
    };

    let (vehicle, mut plan) = (Vehicle::default(), Plan::default());
    let hybrid = HybridPlanner::new(vehicle).unwrap();
    let planners: [(_, _, &mut dyn Planner); 4] = [
        ("hybrid", 0.05, &mut hybrid.clone()),
        ("search_and_refinement", 0.05, &mut hybrid.without_proposer()),
        ("ospa", 1.0, &mut OspaPlanner::new(vehicle).unwrap()),
        ("action", 2.0, &mut ActionPlanner::new(vehicle).unwrap()),
    ];
    for (name, tolerance, planner) in planners {
        measure(name, tolerance, &mut |problem| {
            planner.plan_into(problem, Budget::default(), black_box(&mut plan)).unwrap();
        });
    }
    for architecture in [Architecture::Decoder, Architecture::Integrator] {
        let mut predictor = Predictor::new(LearnedModel::embedded(architecture)).unwrap();
        measure(architecture.name(), 1.0, &mut |problem| {
            black_box(predictor.predict(problem).unwrap());
        });
    }
    group.finish();
}

criterion_group!(benches, planners);
criterion_main!(benches);
