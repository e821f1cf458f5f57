//! PX4's and ROS's frames.
//!
//! orni's world is ROS's, with x to the east. From PX4's it is half a turn about north, and the same
//! half turn takes PX4's body axes to ROS's. So all is converted as ROS has it, after that turn.

use core::mem::MaybeUninit;

use libm::{asin, atan2, sincos, sqrt};
use orni::dynamics::OutOfRange;
use orni::math::Vector;

use crate::call::{answer, finite, given};
use crate::error::{OrniCode, OrniError, Result};
use crate::state::{OrniMeasurement, OrniState, OrniVector};

/// Wide enough for rounding, and narrow enough to refuse a quaternion that was never set.
const QUATERNION_LENGTH: [f64; 2] = [0.9, 1.1];

/// A unit quaternion, in Hamilton's convention. PX4's arrays have this order; ROS puts w last.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrniQuaternion {
    /// The real part.
    pub w: f64,
    /// Along x.
    pub x: f64,
    /// Along y.
    pub y: f64,
    /// Along z.
    pub z: f64,
}

/// A pose in NED, with the body's axes forward, right and down; or in ENU, with them forward, left
/// and up.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrniPose {
    /// The position (m).
    pub position: OrniVector,
    /// Turns vectors from the body's axes to the world's.
    pub orientation: OrniQuaternion,
}

/// What PX4's `VehicleOdometry` or ROS's `nav_msgs/Odometry` holds.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrniOdometry {
    /// The pose.
    pub pose: OrniPose,
    /// Velocity over the ground (m/s).
    pub velocity: OrniVector,
    /// Whether that is in the body's axes, as in ROS, or the world's, as is usual in PX4.
    pub is_velocity_in_body: bool,
    /// The rates of turn about the body's axes (rad/s).
    pub angular_velocity: OrniVector,
}

/// A position, velocity or wind in NED, as orni's: x north, y west and z up. It is its own inverse.
/// One in ENU needs no change.
#[unsafe(no_mangle)]
pub extern "C" fn orni_vector_from_ned(vector: OrniVector) -> OrniVector {
    OrniVector { x: vector.x, y: -vector.y, z: -vector.z }
}

/// Converts odometry in NED. `wind` is the air's velocity in NED (m/s), or NULL for still air.
#[unsafe(no_mangle)]
pub extern "C" fn orni_measurement_from_ned(
    odometry: Option<&OrniOdometry>,
    wind: Option<&OrniVector>,
    out: Option<&mut MaybeUninit<OrniMeasurement>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || {
        let ned = given(odometry, "odometry")?;
        let turned = OrniOdometry {
            pose: half_turn(ned.pose),
            velocity: orni_vector_from_ned(ned.velocity),
            is_velocity_in_body: ned.is_velocity_in_body,
            angular_velocity: orni_vector_from_ned(ned.angular_velocity),
        };
        measure(&turned, orni_vector_from_ned(wind.copied().unwrap_or_default()))
    })
}

/// Converts odometry in ENU. `wind` is the air's velocity in ENU (m/s), or NULL for still air.
#[unsafe(no_mangle)]
pub extern "C" fn orni_measurement_from_enu(
    odometry: Option<&OrniOdometry>,
    wind: Option<&OrniVector>,
    out: Option<&mut MaybeUninit<OrniMeasurement>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || measure(given(odometry, "odometry")?, wind.copied().unwrap_or_default()))
}

/// Gives the pose of a state in NED.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pose_to_ned(
    state: Option<&OrniState>,
    out: Option<&mut MaybeUninit<OrniPose>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || pose(given(state, "state")?).map(half_turn))
}

/// Gives the pose of a state in ENU.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pose_to_enu(
    state: Option<&OrniState>,
    out: Option<&mut MaybeUninit<OrniPose>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    answer(out, error, || pose(given(state, "state")?))
}

fn half_turn(OrniPose { position, orientation: q }: OrniPose) -> OrniPose {
    let orientation = OrniQuaternion { y: -q.y, z: -q.z, ..q };
    OrniPose { position: orni_vector_from_ned(position), orientation }
}

/// The body's forward, left and up axes, in the world's.
fn body_axes(OrniQuaternion { w, x, y, z }: OrniQuaternion) -> Result<[[f64; 3]; 3]> {
    let square = w * w + x * x + y * y + z * z;
    OutOfRange::check("the orientation's length", sqrt(square), QUATERNION_LENGTH, "(no unit)")?;
    let s = 2.0 / square;
    Ok([
        [1.0 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)],
        [s * (x * y - w * z), 1.0 - s * (x * x + z * z), s * (y * z + w * x)],
        [s * (x * z + w * y), s * (y * z - w * x), 1.0 - s * (x * x + y * y)],
    ])
}

fn measure(odometry: &OrniOdometry, wind: OrniVector) -> Result<OrniMeasurement> {
    let vectors = [odometry.pose.position, odometry.velocity, odometry.angular_velocity, wind];
    let vectors @ [[x, y, z], velocity, rates, wind] = vectors.map(<[f64; 3]>::from);
    finite(&wind, "wind")?;
    finite(vectors.as_flattened(), "odometry")?;
    let [forward, left, up] = body_axes(odometry.pose.orientation)?;
    let ground = match odometry.is_velocity_in_body {
        true => [0.0; 3].plus(velocity[0], forward).plus(velocity[1], left).plus(velocity[2], up),
        false => velocity,
    };
    // The models have no sideslip, so the air's velocity to the side is dropped.
    let air = ground.plus(-1.0, wind);
    let along = |axis: [f64; 3]| (0..3).map(|i| axis[i] * air[i]).sum::<f64>();
    let state = OrniState {
        x,
        y,
        z,
        u: along(forward),
        w: -along(up),
        pitch: asin(forward[2].clamp(-1.0, 1.0)),
        // A turn about the left axis lowers the nose.
        pitch_rate: -rates[1],
        roll: atan2(left[2], up[2]),
        heading: atan2(forward[1], forward[0]),
        ..OrniState::default()
    };
    Ok(OrniMeasurement { state, has_ground_velocity: true, ground_velocity: ground.into() })
}

fn pose(state: &OrniState) -> Result<OrniPose> {
    finite(&state.values(), "state")?;
    let [(sr, cr), (sp, cp), (sh, ch)] =
        [state.roll, -state.pitch, state.heading].map(|angle| sincos(angle / 2.0));
    let orientation = OrniQuaternion {
        w: cr * cp * ch + sr * sp * sh,
        x: sr * cp * ch - cr * sp * sh,
        y: cr * sp * ch + sr * cp * sh,
        z: cr * cp * sh - sr * sp * ch,
    };
    Ok(OrniPose { position: [state.x, state.y, state.z].into(), orientation })
}
