use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_3, FRAC_PI_6};
use std::mem::MaybeUninit;

use approx::assert_abs_diff_eq;

use super::support::*;
use crate::*;

fn odometry([w, x, y, z]: [f64; 4], velocity: [f64; 3], is_velocity_in_body: bool) -> OrniOdometry {
    OrniOdometry {
        pose: OrniPose {
            position: [1.0, 2.0, 3.0].into(),
            orientation: OrniQuaternion { w, x, y, z },
        },
        velocity: velocity.into(),
        is_velocity_in_body,
        angular_velocity: [0.1, 0.2, 0.3].into(),
    }
}

#[track_caller]
fn assert_near(found: OrniState, expected: OrniState) {
    assert_abs_diff_eq!(found.values()[..], expected.values()[..], epsilon = 1e-8);
}

#[test]
fn px4_flying_east_and_sinking_into_a_headwind() {
    // A yaw of +90°, which is clockwise from north.
    let ned = odometry([FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2], [0.0, 5.0, 1.0], false);
    let wind = [0.0, -2.0, 0.0].into();
    let measured = got(|out| orni_measurement_from_ned(Some(&ned), Some(&wind), out, None));
    let place = OrniState { x: 1.0, y: -2.0, z: -3.0, ..OrniState::default() };
    assert_near(
        measured.state,
        OrniState { u: 7.0, w: 1.0, pitch_rate: 0.2, heading: -FRAC_PI_2, ..place },
    );
    assert_eq!(measured.ground_velocity, [0.0, -5.0, -1.0].into());
}

#[test]
fn ros_flying_north_and_sinking_into_a_headwind() {
    // A yaw of +90°, which is anticlockwise from east.
    let enu = odometry([FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2], [5.0, 0.0, -1.0], true);
    let wind = [0.0, -2.0, 0.0].into();
    let measured = got(|out| orni_measurement_from_enu(Some(&enu), Some(&wind), out, None));
    let place = OrniState { x: 1.0, y: 2.0, z: 3.0, ..OrniState::default() };
    assert_near(
        measured.state,
        OrniState { u: 7.0, w: 1.0, pitch_rate: -0.2, heading: FRAC_PI_2, ..place },
    );
    let ground: [f64; 3] = measured.ground_velocity.into();
    assert_abs_diff_eq!(ground[..], [0.0, 5.0, -1.0][..], epsilon = 1e-12);
}

#[test]
fn the_same_euler_angles_have_opposite_pitch_and_heading() {
    // SciPy's `Rotation.from_euler("ZYX", [-90, 30, 60], degrees=True)`: yaw, pitch and roll.
    let turned = odometry([0.5, 0.5, -0.183_012_702, -0.683_012_702], [0.0; 3], false);
    let ned = got(|out| orni_measurement_from_ned(Some(&turned), None, out, None)).state;
    let enu = got(|out| orni_measurement_from_enu(Some(&turned), None, out, None)).state;
    assert_near(ned, OrniState { roll: FRAC_PI_3, pitch: FRAC_PI_6, heading: FRAC_PI_2, ..ned });
    assert_near(enu, OrniState { roll: FRAC_PI_3, pitch: -FRAC_PI_6, heading: -FRAC_PI_2, ..enu });
}

#[test]
fn odometry_of_the_models_own_flight_gives_back_its_state() {
    let start =
        OrniState { u: 6.0, w: 0.9, pitch: 0.3, roll: 0.4, heading: 2.0, ..Default::default() };
    let mut flight = OrniFlight { state: start, ..OrniFlight::default() };
    let turn = OrniManeuver { tail: -0.1, frequency: 4.0, roll: 0.5, duration: 0.3 };
    orni_step(Some(&bird()), None, Some(&turn), 0.0, Some(&mut flight), None);
    let OrniFlight { state, ground_velocity, .. } = flight;

    let enu = OrniOdometry {
        pose: got(|out| orni_pose_to_enu(Some(&state), out, None)),
        velocity: ground_velocity,
        is_velocity_in_body: false,
        angular_velocity: [0.0, -state.pitch_rate, 0.0].into(),
    };
    let ned = OrniOdometry {
        pose: got(|out| orni_pose_to_ned(Some(&state), out, None)),
        velocity: [state.u, 0.0, state.w].into(),
        is_velocity_in_body: true,
        angular_velocity: [0.0, state.pitch_rate, 0.0].into(),
    };
    for measured in [
        got(|out| orni_measurement_from_enu(Some(&enu), None, out, None)),
        got(|out| orni_measurement_from_ned(Some(&ned), None, out, None)),
    ] {
        assert_near(measured.state, OrniState { tail: 0.0, frequency: 0.0, ..state });
        let [found, expected] = [measured.ground_velocity, ground_velocity].map(<[f64; 3]>::from);
        assert_abs_diff_eq!(found[..], expected[..], epsilon = 1e-8);
    }
}

#[test]
fn an_unset_or_unknown_attitude_or_velocity_is_refused() {
    let level = [1.0, 0.0, 0.0, 0.0];
    for (orientation, speed) in
        [([0.0; 4], 1.0), ([f64::NAN, 0.0, 0.0, 0.0], 1.0), (level, f64::NAN)]
    {
        let (given, out) = (odometry(orientation, [speed; 3], false), &mut MaybeUninit::uninit());
        assert_eq!(
            orni_measurement_from_ned(Some(&given), None, Some(out), None),
            OrniCode::Invalid
        );
    }
}
