//! Vehicles, proposers and scenarios on disk.

use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;

use orni::data::{FileError, read_limited};
use orni::planner::{AnyVehicle, load_airframe};

use crate::call::{MAX_PROPOSER_BYTES, create, given};
use crate::error::{Failure, OrniCode, OrniError, Result};
use crate::handles::{OrniPlanner, OrniVehicle};
use crate::mission::OrniMission;
use crate::planner::or_default;
use crate::settings::OrniPlannerSettings;

/// # Safety
/// Unless it is null, `path` must be a C string that outlives `'a`.
unsafe fn text<'a>(path: *const c_char) -> Result<&'a str> {
    if path.is_null() {
        return Err(Failure::Null("path"));
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(path) }.to_str().or(Err(Failure::Invalid("the path is not UTF-8")))
}

/// Reads a vehicle file of either model. Paths are UTF-8.
///
/// # Safety
/// `path` must end with a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_vehicle_load(
    path: *const c_char,
    out: Option<&mut MaybeUninit<Option<Box<OrniVehicle>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    // SAFETY: the caller's promise.
    create(out, error, || match load_airframe(unsafe { text(path) }?)? {
        AnyVehicle::Published(vehicle) => OrniVehicle::new(vehicle),
        AnyVehicle::Averaged(vehicle) => OrniVehicle::new(vehicle),
    })
}

/// As `orni_planner_with_proposer`, from the proposer's file.
///
/// # Safety
/// `path` must end with a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_planner_load(
    vehicle: Option<&OrniVehicle>,
    path: *const c_char,
    settings: Option<&OrniPlannerSettings>,
    out: Option<&mut MaybeUninit<Option<Box<OrniPlanner>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || {
        // SAFETY: the caller's promise.
        let (vehicle, path) = (given(vehicle, "vehicle")?, unsafe { text(path) }?);
        let bytes = read_limited(path, MAX_PROPOSER_BYTES as u64)?;
        vehicle.0.planner_with(&bytes, or_default(settings)).map_err(|failure| match failure {
            Failure::Format(cause) => FileError::new(path, cause).into(),
            other => other,
        })
    })
}

/// Reads a scenario file, and checks it for `vehicle`.
///
/// # Safety
/// `path` must end with a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_mission_load(
    vehicle: Option<&OrniVehicle>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<Option<Box<OrniMission>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || {
        // SAFETY: the caller's promise.
        let path = unsafe { text(path) }?;
        given(vehicle, "vehicle")?.0.scenario(path).map(OrniMission)
    })
}
