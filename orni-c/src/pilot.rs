//! The closed loop.

use alloc::boxed::Box;
use core::mem::MaybeUninit;

use crate::call::{answer, create, finite, given, guard};
use crate::error::{Failure, OrniCode, OrniError};
use crate::goal::OrniGoal;
use crate::handles::{OrniPilot, OrniPlanner};
use crate::mission::OrniMission;
use crate::reports::{OrniCommand, OrniEstimate, OrniPlan};
use crate::settings::{OrniBudget, OrniPilotSettings};
use crate::site::OrniSite;
use crate::state::OrniMeasurement;

/// Makes a pilot for a copy of `mission`. It takes the planner and sets `*planner` to NULL, even if
/// it fails. `settings` may be NULL, for the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pilot_new(
    planner: Option<&mut Option<Box<OrniPlanner>>>,
    mission: Option<&OrniMission>,
    settings: Option<&OrniPilotSettings>,
    out: Option<&mut MaybeUninit<Option<Box<OrniPilot>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    let planner = planner.and_then(Option::take);
    create(out, error, || {
        let settings = settings.map(|&settings| settings.into()).unwrap_or_default();
        given(planner, "planner")?.0.into_pilot(&given(mission, "mission")?.0, settings)
    })
}

/// Frees a pilot, unless it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pilot_free(pilot: Option<Box<OrniPilot>>) {
    drop(pilot);
}

/// Plans from the mission's start, with room for the disturbances and no bound on the work, so that
/// the first update need not. If the plan reaches the goal, it is flown from the next measurement.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pilot_prepare(
    pilot: Option<&mut OrniPilot>,
    out: Option<&mut MaybeUninit<OrniPlan>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || given(pilot, "pilot")?.0.prepare())
}

/// Takes in a measurement made at `time`, replans if that is due, and gives the command for `now`
/// (s, on any clock that only goes forward). Call it at least 5 times a second, and 50 to perch.
///
/// After `ORNI_CODE_INVALID`, as for a NaN from a sensor, `out` still holds a command to apply.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pilot_update(
    pilot: Option<&mut OrniPilot>,
    time: f64,
    now: f64,
    measurement: Option<&OrniMeasurement>,
    out: Option<&mut MaybeUninit<OrniCommand>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        let (OrniPilot(pilot), out) = (given(pilot, "pilot")?, given(out, "out")?);
        let outcome = pilot
            .observe(time, now, given(measurement, "measurement")?)
            .and_then(|()| pilot.replan(None));
        out.write(pilot.command(now));
        outcome
    })
}

/// The first part of an update: takes in a measurement. Its work is small and bounded.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pilot_observe(
    pilot: Option<&mut OrniPilot>,
    time: f64,
    now: f64,
    measurement: Option<&OrniMeasurement>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || given(pilot, "pilot")?.0.observe(time, now, given(measurement, "measurement")?))
}

/// The second part: improves the feedback, and makes a new plan if one is needed. `budget` may be
/// NULL, for the work in the pilot's settings. It fails while the last measurement was refused.
///
/// # Safety
/// Any `has_expired` of the budget must be safe to call with its `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_pilot_replan(
    pilot: Option<&mut OrniPilot>,
    budget: Option<&OrniBudget>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        let OrniPilot(pilot) = given(pilot, "pilot")?;
        match budget {
            // SAFETY: the caller's promise.
            Some(budget) => unsafe { budget.spend(|budget| pilot.replan(Some(budget))) },
            None => pilot.replan(None),
        }
    })
}

/// The third part: gives the command at `time` (s). Its work is small and bounded, so it may also be
/// called at the servos' rate.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pilot_command(
    pilot: Option<&mut OrniPilot>,
    time: f64,
    out: Option<&mut MaybeUninit<OrniCommand>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || {
        finite(&[time], "time")?;
        Ok(given(pilot, "pilot")?.0.command(time))
    })
}

/// Changes the goal and the site in flight. The site is taken in even if the goal is invalid, and
/// the old goal then stands.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pilot_retarget(
    pilot: Option<&mut OrniPilot>,
    goal: Option<&OrniGoal>,
    site: Option<&OrniSite>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        let (goal, site) = (*given(goal, "goal")?, given(site, "site")?);
        given(pilot, "pilot")?.0.retarget(goal.into(), site.0.clone())
    })
}

/// Gives what the pilot believes. It is unavailable if nothing has been measured lately.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pilot_estimate(
    pilot: Option<&OrniPilot>,
    out: Option<&mut MaybeUninit<OrniEstimate>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || {
        given(pilot, "pilot")?
            .0
            .estimate()
            .ok_or(Failure::Unavailable("nothing has been measured lately"))
    })
}
