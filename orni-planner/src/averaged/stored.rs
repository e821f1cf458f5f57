//! An averaged vehicle's place in a proposer's file.

use orni_data::container::FormatError;
use orni_dynamics::AveragedVehicle;
use serde::{Deserialize, Serialize};

/// 42 numbers in a fixed order, in two halves since serde's arrays end at 32.
#[derive(Serialize, Deserialize)]
pub struct StoredAveraged([[f64; 21]; 2]);

/// The order in the file, which must never change.
fn fields(vehicle: &mut AveragedVehicle) -> [&mut f64; 42] {
    [
        &mut vehicle.mass,
        &mut vehicle.pitch_inertia,
        &mut vehicle.body_drag,
        &mut vehicle.downwash,
        &mut vehicle.air_density,
        &mut vehicle.gravity,
        &mut vehicle.wing.area,
        &mut vehicle.wing.span,
        &mut vehicle.wing.forward_arm,
        &mut vehicle.wing.upward_arm,
        &mut vehicle.wing.drag,
        &mut vehicle.wing.stall_angle,
        &mut vehicle.wing.lift_slope,
        &mut vehicle.wing.incidence,
        &mut vehicle.tail.area,
        &mut vehicle.tail.span,
        &mut vehicle.tail.forward_arm,
        &mut vehicle.tail.upward_arm,
        &mut vehicle.tail.drag,
        &mut vehicle.tail.stall_angle,
        &mut vehicle.tail.lift_slope,
        &mut vehicle.tail.incidence,
        &mut vehicle.flapping.thrust,
        &mut vehicle.flapping.advance,
        &mut vehicle.flapping.wash,
        &mut vehicle.flapping.moment,
        &mut vehicle.actuators.tail_lag,
        &mut vehicle.actuators.tail_rate,
        &mut vehicle.actuators.motor_lag,
        &mut vehicle.actuators.roll_lag,
        &mut vehicle.power.idle,
        &mut vehicle.power.flapping,
        &mut vehicle.limits.min_tail,
        &mut vehicle.limits.max_tail,
        &mut vehicle.limits.max_frequency,
        &mut vehicle.limits.max_roll,
        &mut vehicle.limits.min_duration,
        &mut vehicle.limits.max_pitch,
        &mut vehicle.limits.min_airspeed,
        &mut vehicle.limits.max_airspeed,
        &mut vehicle.limits.max_attack,
        &mut vehicle.limits.max_load,
    ]
}

impl From<AveragedVehicle> for StoredAveraged {
    fn from(mut vehicle: AveragedVehicle) -> Self {
        let mut stored = [[0.0; 21]; 2];
        stored.as_flattened_mut().copy_from_slice(&fields(&mut vehicle).map(|field| *field));
        Self(stored)
    }
}

impl StoredAveraged {
    pub(super) fn to_vehicle(&self) -> Result<AveragedVehicle, FormatError> {
        let mut vehicle = AveragedVehicle::bird();
        fields(&mut vehicle)
            .into_iter()
            .zip(self.0.as_flattened())
            .for_each(|(field, value)| *field = *value);
        vehicle.check_ranges().or(Err(FormatError::Invalid("its vehicle cannot be modelled")))?;
        Ok(vehicle)
    }
}
