//! What a flyer must tell the planners.

use core::fmt::Debug;

use orni_math::{Element, OutOfRange, Real, Vector, each};

use crate::{Conditions, Limit, MAX_DURATION, Segment, VehicleError, Violation, Wind};

/// The most surfaces across which a model's rates may jump.
pub const MAX_SWITCHES: usize = 2;

/// A flyer's equations of motion, cost and limits. Shooting, refinement and verification need
/// nothing else. `examples/glider.rs` is a whole one.
///
/// Methods over [`Real`] run on `f64` and on lanes of `f32`. Mark them, and every function and
/// closure that they call, `#[inline(always)]`.
///
/// Sensitivities take one lane for each input of a maneuver. So the motion past its position, the
/// controls and the duration may have 14 values between them.
pub trait Model: Clone + Debug + Send + Sync + 'static {
    /// The state in the coordinates of the equations. It begins with the position (m): x and z, or
    /// x, y and z; see [`AXES`](Self::AXES).
    type Motion<T: Element>: Vector<T>;
    /// The controls.
    type Control<T: Element>: Vector<T>;
    /// One value for each limit on the motion.
    type Residuals<T: Element>: Vector<T>;
    /// The state as users give it. It may be the motion itself.
    type State: Copy
        + Debug
        + Default
        + PartialEq
        + Send
        + Sync
        + From<Self::Motion<f64>>
        + Into<Self::Motion<f64>>;
    /// Controls with the time that they are held for. [`Hold`](crate::Hold) serves any model.
    type Maneuver: Segment<Self::Control<f64>>;

    /// The coordinates of position: 2 for a flyer in the vertical plane, or 3. The rates must not
    /// depend on them.
    const AXES: usize = 2;
    /// Whether [`rates`](Self::rates) allows for [wind shear](Conditions::shear).
    const FEELS_SHEAR: bool = false;
    /// How many values at the end of the motion [`lagged`](Self::lagged) gives exactly.
    const LAGS: usize = 0;
    /// The number of separate ranges of the controls, such as gliding and flapping. Refinement keeps
    /// each maneuver in its own.
    const MODES: usize = 1;
    /// The index of the control that turns, which a planar problem holds at 0.
    const TURNING_CONTROL: Option<usize> = None;

    /// The rate of change of the motion. The position's is the velocity through the air, and the
    /// integrator adds the wind.
    fn rates<R: Real>(
        &self,
        motion: &Self::Motion<R>,
        control: &Self::Control<R>,
        conditions: &Conditions<R>,
    ) -> Self::Motion<R>;

    /// The cost to minimise (J), of a maneuver that leads `from` one motion `to` another. A power
    /// with no closed integral can be integrated as one more value of the motion.
    fn energy<R: Real>(
        &self,
        from: &Self::Motion<R>,
        to: &Self::Motion<R>,
        control: &Self::Control<R>,
        duration: R,
    ) -> R;

    /// How far the motion is past each limit; none may be above 0. Scale them so that 1 matters about
    /// as much as a miss of 1 m: 10 for each radian and 2 for each m/s serve.
    fn residuals<R: Real>(
        &self,
        motion: &Self::Motion<R>,
        control: &Self::Control<R>,
    ) -> Self::Residuals<R>;

    /// Pitch, nose up (rad), for a goal's limit on it.
    fn pitch(&self, motion: &Self::Motion<f64>) -> f64;

    /// The least and the greatest controls of a [`mode`](Self::mode).
    fn control_range(&self, mode: usize) -> [Self::Control<f64>; 2];

    /// The shortest maneuver, other than a plan's last (s).
    fn min_duration(&self) -> f64;

    /// Improves a first guess at a flight from `start` to `goal`, which is `[x, y, z]` in metres.
    /// The `maneuvers` come with mid-range controls and equal durations.
    fn first_guess(&self, start: &Self::State, goal: [f64; 3], maneuvers: &mut [Self::Maneuver]) {
        let _ = (start, goal, maneuvers);
    }

    /// Heading, anticlockwise from x (rad), for a goal's limit on it.
    fn heading(&self, motion: &Self::Motion<f64>) -> f64 {
        let _ = motion;
        0.0
    }

    /// Whether a flight from `start` stays in the vertical plane along x while no wind blows across
    /// it and its [turning control](Self::TURNING_CONTROL) is 0.
    fn is_in_plane(&self, start: &Self::Motion<f64>) -> bool {
        let _ = start;
        Self::AXES == 2
    }

    /// Describes the residual at `index`.
    fn limit(index: usize) -> Limit {
        let _ = index;
        Limit::new("limit of the motion", Violation::Motion)
    }

    /// What it is to put the control at `index` outside its range.
    fn control_violation(index: usize) -> Violation {
        let _ = index;
        Violation::Control
    }

    /// Which of the [`MODES`](Self::MODES) the controls ask for.
    fn mode(&self, control: &Self::Control<f64>) -> usize {
        let _ = control;
        0
    }

    /// Checks a start beyond its being finite, with a message that names the value.
    fn check_start(&self, start: &Self::State) -> Result<(), OutOfRange> {
        let _ = start;
        Ok(())
    }

    /// A change in each value that matters about as much as a miss of 1 m. Integration errors and
    /// finite differences are measured in these.
    #[inline(always)]
    fn scale(&self, motion: &Self::Motion<f64>) -> Self::Motion<f64> {
        let _ = motion;
        Vector::filled(1.0)
    }

    /// The time constant of the fastest motion (s), which bounds the step. Zero or NaN stops the
    /// flight, as outside the model's range. `rates` are the latest, and `elapsed` is the time into
    /// the maneuver; both are 0 at its first step.
    #[inline(always)]
    fn time_constant<R: Real>(
        &self,
        motion: &Self::Motion<R>,
        control: &Self::Control<R>,
        rates: &Self::Motion<R>,
        elapsed: R,
    ) -> R {
        let _ = (motion, control, rates);
        elapsed.constant(self.min_duration() / 8.0)
    }

    /// The frequency of a wing stroke that the rates follow (Hz), if there is one under these
    /// controls. Its [phase](Conditions::phase) restarts with each maneuver.
    #[inline(always)]
    fn stroke_frequency<R: Real>(&self, control: &Self::Control<R>) -> Option<R> {
        let _ = control;
        None
    }

    /// The motion with its last [`LAGS`](Self::LAGS) values as they are `elapsed` seconds later.
    /// A lag that is solved here does not shorten the step.
    #[inline(always)]
    fn lagged<R: Real>(
        &self,
        motion: &Self::Motion<R>,
        control: &Self::Control<R>,
        elapsed: R,
    ) -> Self::Motion<R> {
        let _ = (control, elapsed);
        *motion
    }

    /// Smooth functions that change sign wherever the `f64` rates jump, so that the integrator can
    /// find each jump. Unused ones are 1.
    #[inline(always)]
    fn switches(
        &self,
        motion: &Self::Motion<f64>,
        control: &Self::Control<f64>,
    ) -> [f64; MAX_SWITCHES] {
        let _ = (motion, control);
        [1.0; MAX_SWITCHES]
    }
}

/// A vehicle as data, from which its [`Model`] is made.
pub trait Airframe: Copy + Debug + PartialEq + Send + Sync + 'static {
    /// Its flight model.
    type Model: Model;

    /// Checks the parameters and prepares the equations.
    fn model(&self) -> Result<Self::Model, VehicleError>;
}

/// What follows from any [`Model`].
pub trait ModelExt: Model {
    /// A state in the coordinates of the equations.
    #[inline(always)]
    fn motion_of(state: Self::State) -> Self::Motion<f64> {
        state.into()
    }

    /// A motion as users give it.
    #[inline(always)]
    fn state_of(motion: Self::Motion<f64>) -> Self::State {
        motion.into()
    }

    /// The position in a motion, or the velocity in its rates, as `[x, y, z]`.
    #[inline(always)]
    fn position<R: Real>(motion: &Self::Motion<R>) -> [R; 3] {
        let (x, second) = (motion.at(0), motion.at(1));
        if Self::AXES == 3 { [x, second, motion.at(2)] } else { [x, x.constant(0.0), second] }
    }

    /// The same motion at `[x, y, z]`.
    #[inline(always)]
    fn moved_to<R: Real>(motion: &Self::Motion<R>, position: [R; 3]) -> Self::Motion<R> {
        each!(|i| if i < Self::AXES { position[Self::axis(i)] } else { motion.at(i) })
    }

    /// Which of x, y and z the motion's coordinate `index` is.
    #[inline(always)]
    fn axis(index: usize) -> usize {
        if Self::AXES == 3 { index } else { 2 * index }
    }

    /// The velocity over the ground in a `wind`, as `[x, y, z]` (m/s).
    #[inline]
    fn ground_velocity(&self, motion: &Self::Motion<f64>, wind: Wind<'_>) -> [f64; 3] {
        let rates = self.rates(motion, &self.control_range(0)[0], &Conditions::still(0.0));
        let (through_air, wind) = (Self::position(&rates), wind.at(Self::position(motion)[2]));
        each!(|i| through_air[i] + wind[i])
    }

    /// Checks a maneuver's controls and duration. The `last` of a plan may be as short as it likes.
    fn check_maneuver(&self, maneuver: Self::Maneuver, last: bool) -> Result<(), Violation> {
        let control = maneuver.control();
        let [low, high] = self.control_range(self.mode(&control));
        let outside = |&i: &usize| !(low.at(i)..=high.at(i)).contains(&control.at(i));
        if let Some(index) = (0..Self::Control::<f64>::LEN).find(outside) {
            return Err(Self::control_violation(index));
        }
        let shortest = if last { 0.0 } else { self.min_duration() };
        (shortest..=MAX_DURATION)
            .contains(&maneuver.duration())
            .then_some(())
            .ok_or(Violation::Duration)
    }

    /// The nearest maneuver of the same mode that passes [`check_maneuver`](Self::check_maneuver).
    fn clamp_maneuver(&self, maneuver: Self::Maneuver, last: bool) -> Self::Maneuver {
        let control = maneuver.control();
        let [low, high] = self.control_range(self.mode(&control));
        let shortest = if last { 0.0 } else { self.min_duration() };
        // `max` then `min`, unlike `f64::clamp`, maps NaN to the lower bound and cannot panic.
        Segment::new(
            each!(|i| control.at(i).max(low.at(i)).min(high.at(i))),
            maneuver.duration().max(shortest).min(MAX_DURATION),
        )
    }
}

impl<M: Model> ModelExt for M {}
