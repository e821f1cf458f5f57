use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::support::*;
use crate::*;

unsafe extern "C" fn has_expired(_: *mut c_void) -> bool {
    true
}

/// Plans, flies to the goal and makes mistakes, all after set-up.
fn assert_allocates_nothing(vehicle: &OrniVehicle, file: &str) {
    let mut mission = scenario(vehicle, file);
    let (mut planner, mut pilot) = (planner(vehicle), pilot(vehicle, &mission));
    let site = made(|out| orni_mission_site(Some(&mission), out, None));
    let (mut error, mut buffer) = (MaybeUninit::uninit(), [OrniManeuver::default(); 768]);
    let counts = allocation_counter::measure(|| {
        let start = got(|out| orni_mission_start(Some(&mission), out, None));
        let goal = got(|out| orni_mission_goal(Some(&mission), out, None));
        let hurried =
            OrniBudget { work: 0, has_expired: Some(has_expired), context: std::ptr::null_mut() };
        let cut = got(|out| unsafe {
            orni_plan(Some(&mut planner), Some(&mission), Some(&hurried), out, None)
        });
        assert!(cut.status == OrniStatus::OutOfBudget && cut.fault[0] != 0);

        let lost = OrniState { pitch: 3.0, ..start };
        orni_mission_set_start(Some(&mut mission), Some(&lost), None);
        let out = &mut MaybeUninit::uninit();
        let code = unsafe {
            orni_plan(Some(&mut planner), Some(&mission), None, Some(out), Some(&mut error))
        };
        assert_eq!(code, OrniCode::Invalid);
        orni_mission_set_start(Some(&mut mission), Some(&start), None);
        orni_mission_set_goal(Some(&mut mission), Some(&goal), None);
        orni_mission_set_site(Some(&mut mission), Some(&site), None);
        assert_eq!(plan(&mut planner, &mission).status, OrniStatus::Reached);
        got(|out| orni_plan_sample(Some(&planner), 1.0, out, None));
        for (room, expected) in [(buffer.len(), OrniCode::Ok), (0, OrniCode::ShortBuffer)] {
            let code = unsafe {
                orni_plan_maneuvers(Some(&planner), buffer.as_mut_ptr(), room, Some(&mut error))
            };
            assert_eq!(code, expected);
        }

        got(|out| orni_pilot_prepare(Some(&mut pilot), out, None));
        let mut flight = OrniFlight { state: start, ..OrniFlight::default() };
        let is_finished = (0..3000).any(|tick| {
            let (time, mut measured) =
                (flight.time, OrniMeasurement { state: flight.state, ..Default::default() });
            let is_faulty = tick == 10;
            if is_faulty {
                measured.state.u = f64::NAN;
                assert_eq!(
                    orni_pilot_retarget(Some(&mut pilot), Some(&goal), Some(&site), None),
                    OrniCode::Ok
                );
            }
            let code =
                orni_pilot_observe(Some(&mut pilot), time, time, Some(&measured), Some(&mut error));
            assert_eq!(code == OrniCode::Invalid, is_faulty);
            unsafe { orni_pilot_replan(Some(&mut pilot), None, Some(&mut error)) };
            let OrniCommand { tail, frequency, roll, since, guidance, .. } =
                got(|out| orni_pilot_command(Some(&mut pilot), time, out, None));
            let held = OrniManeuver { tail, frequency, roll, duration: 0.02 };
            orni_step(
                Some(vehicle),
                Some(&site),
                Some(&held),
                time - since,
                Some(&mut flight),
                None,
            );
            guidance == OrniGuidance::Finished
        });
        assert!(is_finished);
    });
    assert_eq!(counts.count_total, 0);
}

#[test]
fn the_published_model_allocates_nothing_after_set_up() {
    assert_allocates_nothing(&default_vehicle(), "../scenarios/wind-1.toml");
}

#[test]
fn the_averaged_model_allocates_nothing_after_set_up() {
    assert_allocates_nothing(&bird(), HALL);
}
