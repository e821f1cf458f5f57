use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use super::support::*;
use crate::OrniCode::{File, Invalid, Null, Panic, ShortBuffer, Unavailable};
use crate::*;

const NAN: f64 = f64::NAN;

/// Checks a call's code, and that its message has these `words`.
#[track_caller]
fn refused<T>(
    code: OrniCode,
    words: &str,
    call: impl FnOnce(Slot<'_, T>, Slot<'_, OrniError>) -> OrniCode,
) {
    let mut error = MaybeUninit::new(OrniError { message: [0; ORNI_MESSAGE_SIZE] });
    let found = call(Some(&mut MaybeUninit::uninit()), Some(&mut error));
    let message = unsafe { CStr::from_ptr(error.assume_init_ref().message.as_ptr()) };
    let message = message.to_str().unwrap();
    assert!(found == code && message.contains(words), "{found:?}: {message}");
}

#[test]
fn null_pointers_are_errors() {
    let (bird, layout) = (bird(), OrniLayout { rod_count: 1, ..empty_layout() });
    let (mut planner, mut mission) = (planner(&bird), scenario(&bird, HALL));
    let mut pilot = pilot(&bird, &mission);
    plan(&mut planner, &mission);
    unsafe {
        refused::<()>(Null, "out is NULL", |_, e| orni_vehicle_bird(None, e));
        refused(Null, "path", |out, e| orni_vehicle_load(null(), out, e));
        refused(Null, "proposer", |out, e| orni_vehicle_of_published_proposer(null(), 9, out, e));
        refused(Null, "vehicle", |out, e| orni_planner_new(None, None, out, e));
        refused(Null, "layout", |out, e| orni_site_new(None, out, e));
        refused(Null, "rods", |out, e| orni_site_new(Some(&layout), out, e));
        refused(Null, "start", |out, e| orni_mission_new(None, None, None, out, e));
        refused::<()>(Null, "waypoints", |_, e| {
            orni_mission_set_waypoints(Some(&mut mission), null(), 1, e)
        });
        refused(Null, "planner", |out, e| orni_plan(None, Some(&mission), None, out, e));
        refused(Null, "mission", |out, e| orni_plan(Some(&mut planner), None, None, out, e));
        refused::<()>(Null, "maneuvers", |_, e| {
            orni_plan_maneuvers(Some(&planner), null_mut(), 999, e)
        });
        refused(Null, "planner", |out, e| {
            orni_pilot_new(Some(&mut None), Some(&mission), None, out, e)
        });
        refused(Null, "measurement", |out, e| {
            orni_pilot_update(Some(&mut pilot), 0.0, 0.0, None, out, e)
        });
        refused::<()>(Null, "flight", |_, e| orni_step(Some(&bird), None, None, 0.0, None, e));
        refused(Null, "odometry", |out, e| orni_measurement_from_ned(None, None, out, e));
    }
    orni_pilot_free(None);
}

#[test]
fn a_handle_is_null_after_a_failure() {
    let mut handle = MaybeUninit::new(Some(std::ptr::NonNull::<OrniPlanner>::dangling()));
    let out = unsafe { &mut *handle.as_mut_ptr().cast() };
    assert_eq!(orni_planner_new(None, None, Some(out), None), Null);
    assert_eq!(unsafe { handle.assume_init() }, None);
}

#[test]
fn a_nan_in_any_part_of_a_state_is_an_error() {
    for vehicle in [default_vehicle(), bird()] {
        let mut mission = scenario(&vehicle, "../scenarios/wind-1.toml");
        for index in 0..11 {
            let mut values = [0.0, 0.0, 0.0, 5.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
            values[index] = NAN;
            let state: OrniState = unsafe { std::mem::transmute(values) };
            let (flight, held) =
                (&mut OrniFlight { state, ..Default::default() }, OrniManeuver::default());
            refused::<()>(Invalid, "finite", |_, e| {
                orni_step(Some(&vehicle), None, Some(&held), 0.0, Some(flight), e)
            });
            refused::<()>(Invalid, "finite", |_, e| {
                orni_mission_set_start(Some(&mut mission), Some(&state), e)
            });
            refused(Invalid, "finite", |out, e| orni_pose_to_ned(Some(&state), out, e));
        }
    }
}

#[test]
fn a_wild_state_is_refused_and_not_stepped_for_ever() {
    let state = OrniState { u: 5.0, pitch_rate: 1e9, ..OrniState::default() };
    let mut flight = OrniFlight { state, ..OrniFlight::default() };
    let held = OrniManeuver { duration: 1.0, ..OrniManeuver::default() };
    refused::<()>(Invalid, "too fast", |_, e| {
        orni_step(Some(&default_vehicle()), None, Some(&held), 0.0, Some(&mut flight), e)
    });
    assert_eq!(flight.state, state);
}

#[test]
fn bad_values_name_their_cause() {
    let (bird, published) = (bird(), default_vehicle());
    let (mut planner, mut mission) = (planner(&published), scenario(&bird, HALL));
    let kept = mission.0.clone();
    let goal = OrniGoal { position: [9.0, NAN, 0.0].into(), tolerance: 0.05, ..Default::default() };
    let waypoint = OrniWaypoint::default();
    let gusty = OrniDisturbances { gust: NAN, ..orni_disturbances_default() };
    let narrow = OrniPlannerSettings { window: 0, ..orni_planner_settings_small() };
    let layouts = [
        ("clearance is NaN", OrniLayout { clearance: NAN, ..empty_layout() }),
        ("wind", OrniLayout { wind: [0.0, NAN, 0.0].into(), ..empty_layout() }),
        ("ceiling is NaN", OrniLayout { has_ceiling: true, ceiling: NAN, ..empty_layout() }),
        ("from 0 to 100000", OrniLayout { prism_count: usize::MAX, ..empty_layout() }),
    ];
    unsafe {
        for (words, layout) in layouts {
            refused(Invalid, words, |out, e| orni_site_new(Some(&layout), out, e));
        }
        refused::<()>(Invalid, "goal y is NaN", |_, e| {
            orni_mission_set_goal(Some(&mut mission), Some(&goal), e)
        });
        refused::<()>(Invalid, "tolerance is 0", |_, e| {
            orni_mission_set_waypoints(Some(&mut mission), &waypoint, 1, e)
        });
        refused::<()>(Invalid, "gust is NaN", |_, e| {
            orni_mission_set_disturbances(Some(&mut mission), Some(&gusty), e)
        });
        refused(Invalid, "window is 0", |out, e| {
            orni_planner_new(Some(&bird), Some(&narrow), out, e)
        });
        refused(Invalid, "needs an averaged vehicle", |out, e| {
            orni_plan(Some(&mut planner), Some(&mission), None, out, e)
        });
    }
    assert_eq!(mission.0, kept);
}

#[test]
fn files_and_proposers_that_do_not_serve_are_refused() {
    let [missing, published, birds] =
        ["none.toml", "../orni-planner/models/proposer.orni", "../orni-planner/models/bird.orni"]
            .map(path);
    let (bird, sparrow) = (bird(), made(|out| orni_vehicle_sparrow(out, None)));
    unsafe {
        refused(File, "none.toml", |out, e| orni_vehicle_load(missing.as_ptr(), out, e));
        refused(File, "proposer.orni", |out, e| {
            orni_planner_load(Some(&bird), published.as_ptr(), None, out, e)
        });
        refused(Invalid, "another vehicle", |out, e| {
            orni_planner_load(Some(&sparrow), birds.as_ptr(), None, out, e)
        });
        refused(File, "cannot be read", |out, e| {
            orni_vehicle_of_averaged_proposer([0; 9].as_ptr(), 9, out, e)
        });
        // A message that is too long is cut between characters.
        refused(File, "éé", |out, e| orni_vehicle_load(path(&"é".repeat(200)).as_ptr(), out, e));
    }
}

#[test]
fn a_short_buffer_is_left_alone() {
    let bird = bird();
    let mut planner = planner(&bird);
    refused(Unavailable, "no plan yet", |out, e| orni_plan_sample(Some(&planner), 0.0, out, e));
    let count = plan(&mut planner, &scenario(&bird, HALL)).maneuver_count - 1;
    let mut short = vec![OrniManeuver::default(); count];
    refused::<()>(ShortBuffer, &format!("room for {count}"), |_, e| unsafe {
        orni_plan_maneuvers(Some(&planner), short.as_mut_ptr(), count, e)
    });
    assert_eq!(short, vec![OrniManeuver::default(); count]);
    refused(Invalid, "time", |out, e| orni_plan_sample(Some(&planner), NAN, out, e));
}

#[test]
fn a_bad_measurement_or_clock_still_gets_a_command() {
    let bird = bird();
    let mission = scenario(&bird, HALL);
    let mut pilot = pilot(&bird, &mission);
    refused(Unavailable, "measured", |out, e| orni_pilot_estimate(Some(&pilot), out, e));
    let good = OrniMeasurement { state: OrniState::of(mission.0.start), ..Default::default() };
    got(|out| orni_pilot_update(Some(&mut pilot), 0.0, 0.0, Some(&good), out, None));
    let bad =
        OrniMeasurement { has_ground_velocity: true, ground_velocity: [NAN; 3].into(), ..good };
    for (now, measured) in [(0.02, bad), (NAN, good)] {
        let mut out = MaybeUninit::zeroed();
        let code =
            orni_pilot_update(Some(&mut pilot), 0.02, now, Some(&measured), Some(&mut out), None);
        let command = unsafe { out.assume_init() };
        assert_eq!((code, command.guidance), (Invalid, OrniGuidance::LastGoodPlan));
        assert!(command.is_warning && command.tail.is_finite());
    }
}

#[test]
fn a_panic_stops_at_the_boundary() {
    refused::<()>(Panic, "a fault in orni: the cause", |_, e| {
        crate::call::guard(e, || panic!("the cause"))
    });
}
