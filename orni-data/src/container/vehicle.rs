//! A vehicle's place in a file.

use orni_dynamics::Vehicle;
use serde::{Deserialize, Serialize};

use super::FormatError;

/// A [`Vehicle`] as files store it: 28 numbers in a fixed order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredVehicle([f64; 28]);

/// The order in the file, which must never change.
fn fields(vehicle: &mut Vehicle) -> [&mut f64; 28] {
    [
        &mut vehicle.mass,
        &mut vehicle.pitch_inertia,
        &mut vehicle.body_drag,
        &mut vehicle.heave_amplitude,
        &mut vehicle.downwash,
        &mut vehicle.air_density,
        &mut vehicle.gravity,
        &mut vehicle.wing.area,
        &mut vehicle.wing.span,
        &mut vehicle.wing.forward_arm,
        &mut vehicle.wing.upward_arm,
        &mut vehicle.wing.drag,
        &mut vehicle.wing.stall_angle,
        &mut vehicle.tail.area,
        &mut vehicle.tail.span,
        &mut vehicle.tail.forward_arm,
        &mut vehicle.tail.upward_arm,
        &mut vehicle.tail.drag,
        &mut vehicle.tail.stall_angle,
        &mut vehicle.power.idle,
        &mut vehicle.power.flapping,
        &mut vehicle.limits.min_tail,
        &mut vehicle.limits.max_tail,
        &mut vehicle.limits.min_frequency,
        &mut vehicle.limits.max_frequency,
        &mut vehicle.limits.min_duration,
        &mut vehicle.limits.max_pitch,
        &mut vehicle.limits.min_flapping_speed,
    ]
}

impl From<Vehicle> for StoredVehicle {
    fn from(mut vehicle: Vehicle) -> Self {
        Self(fields(&mut vehicle).map(|field| *field))
    }
}

impl StoredVehicle {
    /// The vehicle, if each of its parameters is in range.
    pub fn to_vehicle(&self) -> Result<Vehicle, FormatError> {
        let mut vehicle = Vehicle::default();
        fields(&mut vehicle).into_iter().zip(self.0).for_each(|(field, value)| *field = value);
        vehicle.check_ranges().or(Err(FormatError::Invalid("its vehicle cannot be modelled")))?;
        Ok(vehicle)
    }
}
