//! What to fly.

use alloc::boxed::Box;
use core::mem::MaybeUninit;

use orni::planner::Disturbances;
use orni::trajectory::MAX_WAYPOINTS;
use orni::{AveragedState, Goal, Problem};

use crate::call::{answer, array, create, finite, given, guard};
use crate::error::{OrniCode, OrniError, Result};
use crate::goal::{OrniGoal, OrniWaypoint};
use crate::settings::OrniDisturbances;
use crate::site::OrniSite;
use crate::state::OrniState;

/// A start, a goal, waypoints, a site and disturbances. Whether they suit each other and the vehicle
/// is checked when the mission is planned. A change that is refused leaves it as it was.
pub struct OrniMission(pub(crate) Problem<AveragedState>);

fn checked_start(start: Option<&OrniState>) -> Result<AveragedState> {
    let start = *given(start, "start")?;
    finite(&start.values(), "start").map(|()| start.into())
}

fn checked_goal(goal: Option<&OrniGoal>) -> Result<Goal> {
    let goal = Goal::from(*given(goal, "goal")?);
    goal.validate()?;
    Ok(goal)
}

/// Makes a mission. `site` may be NULL, for still air and empty space.
#[unsafe(no_mangle)]
pub extern "C" fn orni_mission_new(
    start: Option<&OrniState>,
    goal: Option<&OrniGoal>,
    site: Option<&OrniSite>,
    out: Option<&mut MaybeUninit<Option<Box<OrniMission>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || {
        let site = site.map(|site| site.0.clone()).unwrap_or_default();
        Ok(OrniMission(Problem::new(checked_start(start)?, checked_goal(goal)?).with_site(site)))
    })
}

/// Frees a mission, unless it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn orni_mission_free(mission: Option<Box<OrniMission>>) {
    drop(mission);
}

/// Gives the start.
#[unsafe(no_mangle)]
pub extern "C" fn orni_mission_start(
    mission: Option<&OrniMission>,
    out: Option<&mut MaybeUninit<OrniState>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || Ok(OrniState::of(given(mission, "mission")?.0.start)))
}

/// Gives the goal.
#[unsafe(no_mangle)]
pub extern "C" fn orni_mission_goal(
    mission: Option<&OrniMission>,
    out: Option<&mut MaybeUninit<OrniGoal>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || Ok(given(mission, "mission")?.0.goal.into()))
}

/// Makes a handle to the site, such as that of a scenario file.
#[unsafe(no_mangle)]
pub extern "C" fn orni_mission_site(
    mission: Option<&OrniMission>,
    out: Option<&mut MaybeUninit<Option<Box<OrniSite>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || Ok(OrniSite(given(mission, "mission")?.0.site.clone())))
}

/// Replaces the start.
#[unsafe(no_mangle)]
pub extern "C" fn orni_mission_set_start(
    mission: Option<&mut OrniMission>,
    start: Option<&OrniState>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        given(mission, "mission")?.0.start = checked_start(start)?;
        Ok(())
    })
}

/// Replaces the goal.
#[unsafe(no_mangle)]
pub extern "C" fn orni_mission_set_goal(
    mission: Option<&mut OrniMission>,
    goal: Option<&OrniGoal>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        given(mission, "mission")?.0.goal = checked_goal(goal)?;
        Ok(())
    })
}

/// Replaces the site.
#[unsafe(no_mangle)]
pub extern "C" fn orni_mission_set_site(
    mission: Option<&mut OrniMission>,
    site: Option<&OrniSite>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        given(mission, "mission")?.0.site = given(site, "site")?.0.clone();
        Ok(())
    })
}

/// Replaces the waypoints with up to 200, which need an averaged vehicle. It allocates only if the
/// mission has never had so many.
///
/// # Safety
/// `waypoints` must hold `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_mission_set_waypoints(
    mission: Option<&mut OrniMission>,
    waypoints: *const OrniWaypoint,
    count: usize,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        let own = &mut given(mission, "mission")?.0.waypoints;
        // SAFETY: the caller's promise.
        let waypoints = unsafe { array(waypoints, count, MAX_WAYPOINTS, "waypoints") }?;
        let waypoints = waypoints.iter().map(|&waypoint| orni::Waypoint::from(waypoint));
        waypoints.clone().try_for_each(|waypoint| waypoint.validate())?;
        own.clear();
        own.extend(waypoints);
        Ok(())
    })
}

/// States what a pilot should expect, in place of `orni_disturbances_default`.
#[unsafe(no_mangle)]
pub extern "C" fn orni_mission_set_disturbances(
    mission: Option<&mut OrniMission>,
    disturbances: Option<&OrniDisturbances>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        let disturbances = Disturbances::from(*given(disturbances, "disturbances")?);
        disturbances.validate()?;
        given(mission, "mission")?.0.disturbances = Some(disturbances);
        Ok(())
    })
}
