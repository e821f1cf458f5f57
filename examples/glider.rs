//! A flyer of your own: the flat-plate glider of Moore, Cory and Tedrake, "Robust post-stall perching
//! with a simple fixed-wing glider using LQR-Trees" (2014). It needs only the `Model` trait.
//!
//! The limits are this example's: the elevator moves at up to 13 rad/s between 60° up and 22.5° down,
//! the pitch stays within 80°, and a command is held for at least 40 ms.

use orni::dynamics::{Conditions, Hold};
use orni::math::{Element, Real, sin_cos};
use orni::{Goal, HybridPlanner, HybridSettings, Model, Problem};

const MASS: f64 = 0.08;
const INERTIA: f64 = 0.0015;
const WING_AREA: f64 = 0.0885;
const ELEVATOR_AREA: f64 = 0.0147;
/// From the centre of mass back to the hinge, and from there to the elevator's centre (m).
const ARMS: [f64; 2] = [0.27, 0.022];
const AIR_DENSITY: f64 = 1.225;
const GRAVITY: f64 = 9.81;

#[derive(Clone, Debug)]
struct Glider;

/// The force on a plate along its normal (N): ρ·S·V²·sin α, from its own velocity.
#[inline(always)]
fn plate_force<R: Real>(area: f64, [vx, vz]: [R; 2], (sin, cos): (R, R)) -> R {
    (vx * vx + vz * vz).sqrt() * (vx * sin - vz * cos) * vx.constant(AIR_DENSITY * area)
}

impl Model for Glider {
    /// x, z, pitch, elevator angle, velocity forward and up through the air, and pitch rate.
    type Motion<T: Element> = [T; 7];
    /// The elevator's rate (rad/s).
    type Control<T: Element> = [T; 1];
    type Residuals<T: Element> = [T; 3];
    type State = [f64; 7];
    type Maneuver = Hold<1>;

    #[inline(always)]
    fn rates<R: Real>(&self, motion: &[R; 7], &[rate]: &[R; 1], _: &Conditions<R>) -> [R; 7] {
        let [x, _, pitch, elevator, vx, vz, q] = *motion;
        let (body, plate) = (sin_cos(pitch), sin_cos(pitch + elevator));
        let (hinge, centre) = (x.constant(ARMS[0]), x.constant(ARMS[1]));
        let (swing, flick) = (hinge * q, centre * (q + rate));
        let velocity =
            [vx + swing * body.0 + flick * plate.0, vz - swing * body.1 - flick * plate.1];
        let wing = plate_force(WING_AREA, [vx, vz], body);
        let tail = plate_force(ELEVATOR_AREA, velocity, plate);
        let ax = -(wing * body.0 + tail * plate.0) / x.constant(MASS);
        let az = (wing * body.1 + tail * plate.1) / x.constant(MASS) - x.constant(GRAVITY);
        let torque = -tail * (hinge * sin_cos(elevator).1 + centre);
        [vx, vz, q, rate, ax, az, torque / x.constant(INERTIA)]
    }

    /// The servo draws 0.1 W at rest, and more with the square of its rate.
    #[inline(always)]
    fn energy<R: Real>(&self, _: &[R; 7], _: &[R; 7], &[rate]: &[R; 1], duration: R) -> R {
        (rate.constant(0.1) + rate.constant(0.01) * rate * rate) * duration
    }

    #[inline(always)]
    fn residuals<R: Real>(&self, &[_, _, pitch, elevator, ..]: &[R; 7], _: &[R; 1]) -> [R; 3] {
        let (per_radian, degree) = (pitch.constant(10.0), 1f64.to_radians());
        [
            (pitch.constant(-60.0 * degree) - elevator) * per_radian,
            (elevator - pitch.constant(22.5 * degree)) * per_radian,
            (pitch.abs() - pitch.constant(80.0 * degree)) * per_radian,
        ]
    }

    fn pitch(&self, motion: &[f64; 7]) -> f64 {
        motion[2]
    }

    fn control_range(&self, _: usize) -> [[f64; 1]; 2] {
        [[-13.0], [13.0]]
    }

    fn min_duration(&self) -> f64 {
        0.04
    }

    /// Raises the elevator over the first half of a flight of 0.8 s.
    fn first_guess(&self, _: &[f64; 7], _: [f64; 3], maneuvers: &mut [Hold<1>]) {
        let count = maneuvers.len();
        for (index, maneuver) in maneuvers.iter_mut().enumerate() {
            let rate = if 2 * index < count { -1.5 } else { 0.0 };
            *maneuver = Hold { control: [rate], duration: 0.8 / count as f64 };
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let launch = [-3.5, 0.1, 0.0, 0.0, 7.0, 0.0, 0.0];
    let perch =
        Goal::at(0.0, 0.0).with_max_speed(2.8).with_pitch(30f64.to_radians(), 57f64.to_radians());
    let mut planner = HybridPlanner::for_model(Glider, HybridSettings::default())?;
    let plan = planner.plan(&Problem::new(launch, perch))?;
    for Hold { control: [rate], duration } in &plan.maneuvers {
        println!("elevator {rate:6.2} rad/s for {duration:.3} s");
    }
    let (speed, pitch) = (plan.arrival_speed(&Glider), plan.end[2].to_degrees());
    println!("{}: {:.3} m off, at {speed:.2} m/s and {pitch:.0}° nose up", plan.status, plan.miss);
    plan.fault.map_or(Ok(()), |fault| Err(fault.into()))
}

#[test]
fn the_glider_perches() {
    main().unwrap();
}
