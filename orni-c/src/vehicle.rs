//! Vehicles, and stepping their models.

use alloc::boxed::Box;
use core::mem::MaybeUninit;

use orni::dynamics::Wind;
use orni::planner::{AveragedProposer, Proposer};
use orni::{AveragedVehicle, Vehicle};

use crate::call::{create, finite, given, guard, proposer_bytes};
use crate::error::{OrniCode, OrniError};
use crate::handles::OrniVehicle;
use crate::site::OrniSite;
use crate::state::{OrniFlight, OrniManeuver};

/// Makes the default vehicle, of the published model.
#[unsafe(no_mangle)]
pub extern "C" fn orni_vehicle_default(
    out: Option<&mut MaybeUninit<Option<Box<OrniVehicle>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || OrniVehicle::new(Vehicle::default()))
}

/// Makes the bird, a 700 g vehicle of the averaged model.
#[unsafe(no_mangle)]
pub extern "C" fn orni_vehicle_bird(
    out: Option<&mut MaybeUninit<Option<Box<OrniVehicle>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || OrniVehicle::new(AveragedVehicle::bird()))
}

/// Makes the sparrow, a small vehicle of the averaged model.
#[unsafe(no_mangle)]
pub extern "C" fn orni_vehicle_sparrow(
    out: Option<&mut MaybeUninit<Option<Box<OrniVehicle>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || OrniVehicle::new(AveragedVehicle::sparrow()))
}

/// Makes the vehicle, of the published model, that the bytes of a proposer's file hold.
///
/// # Safety
/// `proposer` must hold `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_vehicle_of_published_proposer(
    proposer: *const u8,
    size: usize,
    out: Option<&mut MaybeUninit<Option<Box<OrniVehicle>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || {
        // SAFETY: the caller's promise.
        let bytes = unsafe { proposer_bytes(proposer, size) }?;
        OrniVehicle::new(*Proposer::from_bytes(bytes)?.vehicle())
    })
}

/// Makes the vehicle, of the averaged model, that the bytes of a proposer's file hold.
///
/// # Safety
/// `proposer` must hold `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_vehicle_of_averaged_proposer(
    proposer: *const u8,
    size: usize,
    out: Option<&mut MaybeUninit<Option<Box<OrniVehicle>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    create(out, error, || {
        // SAFETY: the caller's promise.
        let bytes = unsafe { proposer_bytes(proposer, size) }?;
        OrniVehicle::new(*AveragedProposer::from_bytes(bytes)?.vehicle())
    })
}

/// Frees a vehicle, unless it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn orni_vehicle_free(vehicle: Option<Box<OrniVehicle>>) {
    drop(vehicle);
}

/// Advances `flight` by one maneuver, in the wind of `site`, or in still air if that is NULL. It
/// enforces no limit and sees no solid. After a failure, `flight` is as it was.
///
/// `elapsed` is the time since the wing's phase was zero (s): 0 for a whole maneuver of a plan, and
/// the time since a command's `since`. Only the published model follows the stroke.
#[unsafe(no_mangle)]
pub extern "C" fn orni_step(
    vehicle: Option<&OrniVehicle>,
    site: Option<&OrniSite>,
    maneuver: Option<&OrniManeuver>,
    elapsed: f64,
    flight: Option<&mut OrniFlight>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    guard(error, || {
        let (vehicle, flight) = (given(vehicle, "vehicle")?, given(flight, "flight")?);
        let maneuver = *given(maneuver, "maneuver")?;
        finite(&flight.state.values(), "the flight's state")?;
        finite(&[flight.time, flight.energy], "flight")?;
        finite(&[maneuver.tail, maneuver.frequency, maneuver.roll, maneuver.duration], "maneuver")?;
        finite(&[elapsed], "elapsed")?;
        let wind = site.map_or(Wind::default(), |OrniSite(site)| {
            Wind::from(site.wind_vector()).by_height(site.wind_by_height())
        });
        *flight = vehicle.0.step(flight, maneuver, elapsed, wind)?;
        Ok(())
    })
}
