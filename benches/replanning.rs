//! A cold plan against the loop's fast and slow steps, in gusts and noise.

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use orni::control::{Flyer, Plant};
use orni::dynamics::ModelExt;
use orni::planner::Disturbances;
use orni::{
    AveragedState, AveragedVehicle, Budget, Goal, HybridPlanner, Plan, Planner, Problem,
    ReplanSettings, Replanner, Site, State, Vehicle,
};

fn replanning(criterion: &mut Criterion) {
    let published = HybridPlanner::new(Vehicle::default()).unwrap();
    let ground = Site::new(vec![[0.0, -13.0]], vec![], 0.2).unwrap().with_wind([-1.0, 0.1]);
    let to = |z| Problem::new(State::level(6.0), Goal::at(60.0, z));
    time_loop(criterion, "glide", &published, &to(-12.0));
    time_loop(criterion, "glide_in_wind_over_ground", &published, &to(-12.0).with_site(ground));
    time_loop(criterion, "flapping", &published, &to(0.0));

    let bird = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    let hall = Site::new(vec![[0.0, -2.0]], vec![], 0.7).unwrap().with_ceiling(6.0).unwrap();
    let perch = Goal::at(14.0, 0.0).with_max_speed(3.0).with_pitch(0.35, 0.7);
    let problem = Problem::new(AveragedState::level(5.0), perch).with_site(hall);
    time_loop(criterion, "bird", &bird, &problem);
    let mut rough = Disturbances::default();
    (rough.latency, rough.ripple) = (0.04, 1.0);
    time_loop(criterion, "bird_with_latency_and_ripple", &bird, &problem.with_disturbances(rough));
}

fn time_loop<M: Flyer>(
    criterion: &mut Criterion,
    name: &str,
    planner: &HybridPlanner<M>,
    problem: &Problem<M::State>,
) {
    let mut group = criterion.benchmark_group(name);
    let (mut cold, mut plan) = (planner.clone(), Plan::default());
    group.bench_function("cold_plan", |bencher| {
        bencher.iter(|| cold.plan_into(black_box(problem), Budget::default(), &mut plan));
    });
    // An iteration is a whole flight, which counts as its mean update.
    group.sample_size(10).measurement_time(Duration::from_secs(2));
    for (index, name) in ["feedback_step", "slow_loop"].into_iter().enumerate() {
        group.bench_function(name, |bencher| {
            bencher
                .iter_custom(|count| (0..count).map(|_| mean_times(planner, problem)[index]).sum());
        });
    }
    group.finish();
}

/// Flies the loop at 50 Hz to the goal. Returns the mean time of `observe` with `command`, and that
/// of `replan`, over every update but the first.
fn mean_times<M: Flyer>(planner: &HybridPlanner<M>, problem: &Problem<M::State>) -> [Duration; 2] {
    let mut plant = Plant::new(planner.model(), problem, 1, 0);
    let mut pilot =
        Replanner::for_problem(planner.clone(), problem, ReplanSettings::default()).unwrap();
    let latency = problem.disturbances.unwrap_or_default().latency;
    let first = (0.0, plant.measure());
    let mut measurements = VecDeque::from(vec![first; (latency / 0.02).round() as usize]);
    let (mut command, mut totals, mut updates) =
        (pilot.update(0.0, first.1), [Duration::ZERO; 2], 0);
    while M::position(&plant.motion())[0] < problem.goal.x {
        for _ in 0..2 {
            plant.advance([command.tail, command.frequency, command.roll], f64::INFINITY);
        }
        measurements.push_back((plant.time(), plant.measure()));
        let ((time, measured), began) = (measurements.pop_front().unwrap(), Instant::now());
        pilot.observe(time, plant.time(), measured);
        let observed = Instant::now();
        pilot.replan();
        let replanned = Instant::now();
        command = pilot.command(plant.time());
        totals[0] += replanned.elapsed() + (observed - began);
        (totals[1], updates) = (totals[1] + (replanned - observed), updates + 1);
    }
    totals.map(|total| total / updates)
}

criterion_group!(benches, replanning);
criterion_main!(benches);
