//! The control loop, setpoints and simulation.

use crate::support::model;
use orni_dynamics::{Flight, Maneuver, State, Vehicle};
use orni_planner::{Budget, Command, Goal, Guidance, HybridPlanner, Problem, Replanner, Site};
use rand::{RngExt, SeedableRng};

fn pilot(x: f64, z: f64) -> Replanner {
    Replanner::new(HybridPlanner::new(Vehicle::default()).unwrap(), Goal::at(x, z), Site::default())
        .unwrap()
}

/// Flies the model itself, with 1 cm of noise on what is measured, updating every `period` and asking
/// again whenever a command is due to change. Returns each command given, and the height at `x`.
fn fly(x: f64, z: f64, period: f64) -> (Vec<Command>, f64) {
    let (mut pilot, mut height) = (pilot(x, z), f64::NAN);
    let (model, mut random) = (model(), rand_chacha::ChaCha8Rng::seed_from_u64(1));
    let mut flight = Flight::new(&model, State::level(6.0));
    let (mut commands, mut next_update) = (Vec::new(), 0.0);
    loop {
        let (time, state) = (flight.time(), flight.state());
        let command = if time + 1e-9 >= next_update {
            next_update += period;
            let [dx, dz] = [(); 2].map(|()| random.random_range(-0.01..0.01));
            pilot.update(time, state.at(state.x + dx, state.z + dz))
        } else {
            pilot.command(time)
        };
        commands.push(command);
        if command.guidance == Guidance::Finished && state.x > x || time > 60.0 {
            return (commands, height);
        }
        let maneuver =
            Maneuver::flap(command.tail, command.frequency, command.until.min(next_update) - time);
        let flown = flight.resume(maneuver, time - command.since, |step| {
            let (from, to) = (step.from, step.to);
            if (from.x..to.x).contains(&x) {
                height = from.z + (to.z - from.z) * (x - from.x) / (to.x - from.x);
            }
            step.check_limits()
        });
        flown.unwrap();
    }
}

#[test]
fn the_loop_arrives_without_a_short_maneuver_or_a_broken_stroke() {
    for (x, z, period) in
        [(60.0, -12.0, 0.2), (60.0, -12.0, 0.03), (70.0, 0.0, 0.13), (50.0, 11.0, 0.1)]
    {
        let (mut commands, height) = fly(x, z, period);
        assert!((height - z).abs() < 0.05, "{height} for {z}");
        assert_eq!(commands.pop().unwrap().guidance, Guidance::Finished);
        assert_eq!(commands.iter().any(|command| command.frequency > 0.0), z >= 0.0);
        for pair in commands.windows(2).filter(|pair| pair[0].since != pair[1].since) {
            let held = pair[1].since - pair[0].since;
            assert!(held >= 0.2 - 1e-6, "{pair:?}");
            let strokes = held * pair[0].frequency;
            assert!(
                pair[1].frequency == 0.0 || (strokes - strokes.round()).abs() < 1e-6,
                "{pair:?}"
            );
        }
    }
}

#[test]
fn fifty_updates_under_noise_keep_the_plan_and_barely_change_the_command() {
    let (mut pilot, mut random) = (pilot(60.0, -12.0), rand_chacha::ChaCha8Rng::seed_from_u64(2));
    pilot.update(0.0, State::level(6.0));
    let (plan, mut tails) = (pilot.plan().unwrap().0.clone(), Vec::new());
    for _ in 0..50 {
        let noisy =
            State::level(6.0).to_array().map(|value| value + random.random_range(-0.01..0.01));
        let command = pilot.update(0.0, State::from_array(noisy));
        assert_eq!(command.guidance, Guidance::OnTarget);
        tails.push(command.tail.to_degrees());
    }
    let (low, high) = tails.iter().fold((f64::MAX, f64::MIN), |(a, b), &t| (a.min(t), b.max(t)));
    assert!(high - low < 0.2 && *pilot.plan().unwrap().0 == plan, "{tails:?}");
}

#[test]
fn it_falls_back_and_says_so() {
    let (mut pilot, broken) = (pilot(60.0, -12.0), State { pitch: f64::NAN, ..State::level(6.0) });
    let glide = pilot.update(0.0, broken);
    assert!(pilot.last_error().unwrap().to_string().starts_with("measured pitch is NaN"));
    assert_eq!((glide.guidance, glide.frequency), (Guidance::SafeGlide, 0.0));
    assert_eq!(
        pilot.update_within(0.1, State::level(6.0), Budget::work(0)).guidance,
        Guidance::SafeGlide
    );
    assert_eq!(pilot.update(0.3, State::level(6.0)).guidance, Guidance::OnTarget);
    let plan = pilot.plan().unwrap().0.clone();
    assert_eq!(pilot.update(0.4, broken).guidance, Guidance::LastGoodPlan);
    assert_eq!(pilot.update(f64::NAN, State::level(6.0)).guidance, Guidance::LastGoodPlan);
    assert_eq!(*pilot.plan().unwrap().0, plan);
    assert_eq!(pilot.update(0.6, State::level(6.0).at(55.0, -40.0)).guidance, Guidance::Nearest);
}

#[test]
fn setpoints_follow_the_plan_to_its_end() {
    let site = Site::default().with_wind([-1.0, 0.1]);
    let problem =
        Problem::new(State::level(6.0).at(5.0, 20.0), Goal::at(55.0, 19.0)).with_site(site);
    let (model, plan) =
        (model(), HybridPlanner::new(Vehicle::default()).unwrap().plan(&problem).unwrap());
    let points: Vec<_> = plan.setpoints(&model, 0.07).collect();
    assert_eq!((points[0].state, points[0].tail), (problem.start, plan.maneuvers[0].tail));
    let last = points[points.len() - 1];
    assert!(
        (last.time - plan.duration()).abs() < 1e-9
            && last.state.distance_to(plan.end.x, plan.end.z) < 2e-3
    );
    assert!(
        points.iter().filter(|point| point.maneuver_time < 0.07).count()
            >= plan.maneuvers.len() - 1
    );
    assert!(points.iter().any(|point| point.frequency > 0.0));
    let sampled = plan.sample(&model, points[60].time);
    assert!(sampled.state.distance_to(points[60].state.x, points[60].state.z) < 2e-3);
    assert_eq!(plan.sample(&model, 1e9).time, plan.sample(&model, f64::INFINITY).time);
}

#[cfg(feature = "train")]
#[test]
fn the_closed_loop_misses_by_a_tenth_of_the_open_loop_whatever_the_threads() {
    let (model, mut settings) = (model(), orni_planner::SimulationSettings::default());
    let (problem, _) = crate::support::Draw::new(&model, 9).windy();
    settings.runs = 24;
    let planner = HybridPlanner::new(Vehicle::default()).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| orni_planner::simulate(&planner, &problem, &settings, || ()).unwrap())
    });
    assert_eq!(one, three);
    let (open, closed) = (one.open_loop.miss.median, one.closed_loop.miss.median);
    assert!(closed < 0.1 && closed < 0.1 * open, "{closed} against {open}");
}

#[test]
fn a_plan_that_ends_unseen_or_a_new_goal_leads_to_a_fresh_plan() {
    let mut pilot = pilot(60.0, -12.0);
    assert_eq!(pilot.update(0.0, State::level(6.0)).guidance, Guidance::OnTarget);
    // The sensors drop out for longer than the plan lasts, and come back well short of the goal.
    let last = (1..200).map(|tick| pilot.command(0.1 * f64::from(tick))).last().unwrap();
    assert_eq!(last.guidance, Guidance::SafeGlide);
    let state = State::level(6.0).at(30.0, -6.0);
    assert_eq!(pilot.update(20.0, state).guidance, Guidance::OnTarget);

    pilot.retarget(Goal::at(120.0, -30.0), Site::default()).unwrap();
    assert_eq!(pilot.update(20.1, state.at(30.6, -6.0)).guidance, Guidance::OnTarget);
    let (plan, start) = pilot.plan().unwrap();
    assert!(plan.end.distance_to(120.0, -30.0) < 0.05 && (20.1..20.31).contains(&start));
}

#[test]
fn inside_the_clearance_it_says_so_and_steers_out() {
    let site = Site::new(vec![[0.0, 0.0]], vec![], 2.0).unwrap();
    let planner = HybridPlanner::new(Vehicle::default()).unwrap();
    let mut pilot = Replanner::new(planner, Goal::at(60.0, 3.0), site).unwrap();
    assert_eq!(pilot.update(0.0, State::level(9.0).at(0.0, 1.8)).guidance, Guidance::Recovering);
    let (model, (plan, _)) = (model(), pilot.plan().unwrap());
    assert!(plan.setpoints(&model, 0.05).all(|point| point.time < 2.0 || point.state.z > 2.0));
}

#[cfg(feature = "train")]
#[test]
fn the_loop_does_not_give_away_its_clearance() {
    let site = Site::new(vec![[0.0, 0.0]], vec![], 2.0).unwrap();
    let problem = Problem::new(State::level(7.0).at(0.0, 3.0), Goal::at(80.0, 3.0)).with_site(site);
    let mut settings = orni_planner::SimulationSettings::default();
    (settings.runs, settings.disturbances.gust) = (4, 0.0);
    let planner = HybridPlanner::new(Vehicle::default()).unwrap();
    let closed = orni_planner::simulate(&planner, &problem, &settings, || ()).unwrap().closed_loop;
    let lowest =
        closed.runs.iter().flat_map(|run| &run.path).fold(f64::MAX, |z, point| z.min(point[1]));
    assert!(lowest > 1.9 && closed.miss.max < 0.1, "{lowest} {:?}", closed.miss);
}
