//! A cold plan against the loop's fast and slow steps, in empty space and over ground in wind.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use orni::dynamics::Flight;
use orni::{
    Budget, Goal, HybridPlanner, Maneuver, Plan, Planner, Problem, Replanner, Site, State, Vehicle,
};
use rand::{Rng, SeedableRng};

fn replanning(criterion: &mut Criterion) {
    let ground = Site::new(vec![[0.0, -13.0]], vec![], 0.2).unwrap().with_wind([-1.0, 0.1]);
    for (name, site) in [("empty_space", Site::default()), ("wind_and_ground", ground)] {
        let mut group = criterion.benchmark_group(name);
        let problem = Problem::new(State::level(6.0), Goal::at(60.0, -12.0)).with_site(site);
        let (mut planner, mut plan) =
            (HybridPlanner::new(Vehicle::default()).unwrap(), Plan::default());
        group.bench_function("cold_plan", |bencher| {
            bencher.iter(|| planner.plan_into(black_box(&problem), Budget::default(), &mut plan));
        });

        for (index, name) in ["estimate", "replan", "feedback"].into_iter().enumerate() {
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|updates| time_updates(&planner, &problem, updates)[index]);
            });
        }
        group.finish();
    }
}

/// Flies the loop at 50 Hz with 3 cm of noise, again and again, and times the three parts of every
/// update but the first.
fn time_updates(planner: &HybridPlanner, problem: &Problem, mut updates: u64) -> [Duration; 3] {
    let (mut random, mut totals) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), [Duration::ZERO; 3]);
    while updates > 0 {
        let mut pilot =
            Replanner::new(planner.clone(), problem.goal, problem.site.clone()).unwrap();
        let mut flight = Flight::new(planner.model(), problem.start).with_wind(problem.site.wind());
        let mut command = pilot.update(0.0, problem.start);
        while updates > 0 && flight.state().x < problem.goal.x - 3.0 {
            let controls = Maneuver::flap(command.tail, command.frequency, 0.02);
            flight
                .resume(controls, flight.time() - command.since, |step| step.check_limits())
                .unwrap();
            let [x, z] = flight.position().map(|value| value + random.random_range(-0.03..0.03));
            let (time, measured, began) = (flight.time(), flight.state().at(x, z), Instant::now());
            pilot.observe(time, time, measured);
            let observed = Instant::now();
            pilot.replan();
            let replanned = Instant::now();
            command = pilot.command(time);
            totals[2] += replanned.elapsed();
            totals[1] += replanned - observed;
            totals[0] += observed - began;
            updates -= 1;
        }
    }
    totals
}

criterion_group!(benches, replanning);
criterion_main!(benches);
