//! Planning.

use alloc::boxed::Box;
use core::mem::MaybeUninit;

use orni::Budget;

use crate::call::{answer, create, finite, given, guard, proposer_bytes};
use crate::error::{Failure, OrniCode, OrniError};
use crate::handles::{OrniPlanner, OrniVehicle};
use crate::mission::OrniMission;
use crate::reports::{OrniPlan, OrniSetpoint};
use crate::settings::{OrniBudget, OrniPlannerSettings, orni_planner_settings_default};
use crate::state::OrniManeuver;

pub(crate) fn or_default(settings: Option<&OrniPlannerSettings>) -> OrniPlannerSettings {
    settings.copied().unwrap_or_else(|| orni_planner_settings_default())
}

/// Makes a planner. The default vehicle and the bird get a built-in proposer, and others are
/// planned for by search. `settings` may be NULL, for the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn orni_planner_new(
    vehicle: Option<&OrniVehicle>,
    settings: Option<&OrniPlannerSettings>,
    out: Option<&mut MaybeUninit<Option<Box<OrniPlanner>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || given(vehicle, "vehicle")?.0.planner(or_default(settings)))
}

/// As `orni_planner_new`, with the bytes of a file from `orni train proposer`. It fails if that
/// proposer does not serve the vehicle.
///
/// # Safety
/// `proposer` must hold `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_planner_with_proposer(
    vehicle: Option<&OrniVehicle>,
    proposer: *const u8,
    size: usize,
    settings: Option<&OrniPlannerSettings>,
    out: Option<&mut MaybeUninit<Option<Box<OrniPlanner>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || {
        // SAFETY: the caller's promise.
        let bytes = unsafe { proposer_bytes(proposer, size) }?;
        given(vehicle, "vehicle")?.0.planner_with(bytes, or_default(settings))
    })
}

/// Frees a planner, unless it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn orni_planner_free(planner: Option<Box<OrniPlanner>>) {
    drop(planner);
}

/// Plans a mission. `budget` may be NULL, for no bound. Fly the plan only if its status is
/// `ORNI_STATUS_REACHED`. After a failure, the last plan stands.
///
/// # Safety
/// Any `has_expired` of the budget must be safe to call with its `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_plan(
    planner: Option<&mut OrniPlanner>,
    mission: Option<&OrniMission>,
    budget: Option<&OrniBudget>,
    out: Option<&mut MaybeUninit<OrniPlan>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || {
        let (planner, mission) = (given(planner, "planner")?, given(mission, "mission")?);
        let mut plan = |budget: Budget<'_>| planner.0.plan(&mission.0, budget);
        match budget {
            // SAFETY: the caller's promise.
            Some(budget) => unsafe { budget.spend(plan) },
            None => plan(Budget::default()),
        }
    })
}

/// Copies the last plan's maneuvers, of which there are its `maneuver_count`. If they do not all
/// fit, it copies none.
///
/// # Safety
/// `maneuvers` must have room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_plan_maneuvers(
    planner: Option<&OrniPlanner>,
    maneuvers: *mut OrniManeuver,
    capacity: usize,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        let planner = given(planner, "planner")?;
        let needed = planner.0.maneuver_count()?;
        if needed > capacity {
            return Err(Failure::ShortBuffer { capacity, needed });
        }
        if needed > 0 {
            let start = given(core::ptr::NonNull::new(maneuvers), "maneuvers")?.cast().as_ptr();
            // SAFETY: the caller promises room for at least so many, which need not be initialised.
            planner.0.copy_maneuvers(unsafe { core::slice::from_raw_parts_mut(start, needed) });
        }
        Ok(())
    })
}

/// Gives the last plan's setpoint at `time` (s), which is held to the plan's span. It flies the
/// plan up to there; `orni_step` is quicker for many in order.
#[unsafe(no_mangle)]
pub extern "C" fn orni_plan_sample(
    planner: Option<&OrniPlanner>,
    time: f64,
    out: Option<&mut MaybeUninit<OrniSetpoint>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || {
        finite(&[time], "time")?;
        given(planner, "planner")?.0.sample(time)
    })
}
