use std::ffi::CString;
use std::mem::MaybeUninit;

use crate::*;

pub type Slot<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub const HALL: &str = "../scenarios/bird/hall.toml";

/// What a call that must succeed gives.
#[track_caller]
pub fn got<T>(call: impl FnOnce(Slot<'_, T>) -> OrniCode) -> T {
    let mut out = MaybeUninit::uninit();
    assert_eq!(call(Some(&mut out)), OrniCode::Ok);
    unsafe { out.assume_init() }
}

#[track_caller]
pub fn made<T>(call: impl FnOnce(Slot<'_, Option<Box<T>>>) -> OrniCode) -> Box<T> {
    got(call).unwrap()
}

pub fn path(text: &str) -> CString {
    CString::new(text).unwrap()
}

pub fn default_vehicle() -> Box<OrniVehicle> {
    made(|out| orni_vehicle_default(out, None))
}

pub fn bird() -> Box<OrniVehicle> {
    made(|out| orni_vehicle_bird(out, None))
}

pub fn planner(vehicle: &OrniVehicle) -> Box<OrniPlanner> {
    made(|out| orni_planner_new(Some(vehicle), None, out, None))
}

pub fn scenario(vehicle: &OrniVehicle, file: &str) -> Box<OrniMission> {
    made(|out| unsafe { orni_mission_load(Some(vehicle), path(file).as_ptr(), out, None) })
}

pub fn pilot(vehicle: &OrniVehicle, mission: &OrniMission) -> Box<OrniPilot> {
    let mut planner = Some(planner(vehicle));
    let pilot = made(|out| orni_pilot_new(Some(&mut planner), Some(mission), None, out, None));
    assert!(planner.is_none());
    pilot
}

pub fn plan(planner: &mut OrniPlanner, mission: &OrniMission) -> OrniPlan {
    got(|out| unsafe { orni_plan(Some(planner), Some(mission), None, out, None) })
}

pub fn maneuvers(planner: &OrniPlanner, plan: &OrniPlan) -> Vec<OrniManeuver> {
    let mut all = vec![OrniManeuver::default(); plan.maneuver_count];
    let code = unsafe { orni_plan_maneuvers(Some(planner), all.as_mut_ptr(), all.len(), None) };
    assert_eq!(code, OrniCode::Ok);
    all
}

/// Still air and empty space, as `{0}` is in C.
pub fn empty_layout() -> OrniLayout {
    unsafe { std::mem::zeroed() }
}

pub fn outline(points: &[[f64; 2]]) -> OrniOutline {
    OrniOutline { points: points.as_ptr(), count: points.len() }
}
