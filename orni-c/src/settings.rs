//! Settings, budgets and disturbances, and their defaults.

use core::ffi::c_void;

use orni::planner::Disturbances;
use orni::{Budget, HybridSettings, ReplanSettings};

use crate::error::{Failure, Result};

/// The sizes of a planner's memory, all of which it takes when it is made.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OrniPlannerSettings {
    /// The bands of height in its widest search, from 1 to 20,000.
    pub bands: usize,
    /// The most maneuvers that it optimises at once, from 12 to 128. Memory grows with the square.
    pub window: usize,
    /// The most maneuvers in a plan, from `window` to 4,096.
    pub max_maneuvers: usize,
    /// Whether to drop the network, which saves its memory and plans more slowly.
    pub search_only: bool,
}

/// The settings of a pilot.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrniPilotSettings {
    /// Multiplies the room that is kept for the expected gusts, from 0 to 5.
    pub margin: f64,
    /// The work that one update may spend on a new plan, for each 100 m to the goal.
    pub work: u64,
}

/// A bound on planning: by work or by your clock, and not both. Zeroed, it has no bound.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct OrniBudget {
    /// About the most integration steps, unless 0. It gives the same plan every time.
    pub work: u64,
    /// Unless NULL, it is asked every few hundred steps whether to stop. It must not call orni,
    /// throw or jump.
    pub has_expired: Option<unsafe extern "C" fn(context: *mut c_void) -> bool>,
    /// What `has_expired` is given.
    pub context: *mut c_void,
}

/// What a pilot should expect. Noise is a standard deviation.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrniDisturbances {
    /// Gusts on each axis, RMS (m/s).
    pub gust: f64,
    /// Their correlation time (s).
    pub gust_time: f64,
    /// Noise on each coordinate of position (m).
    pub position_noise: f64,
    /// Noise on each component of air and ground velocity (m/s).
    pub velocity_noise: f64,
    /// Noise on each angle (rad).
    pub pitch_noise: f64,
    /// Noise on pitch rate (rad/s).
    pub pitch_rate_noise: f64,
    /// The time constant of the published model's tail servo (s).
    pub tail_lag: f64,
    /// The greatest relative error in mass.
    pub mass_error: f64,
    /// The greatest relative error in parasite drag.
    pub drag_error: f64,
    /// The age of each measurement (s).
    pub latency: f64,
    /// How far an averaged vehicle's lift swings with the stroke at full frequency, in weights.
    pub ripple: f64,
}

/// The default sizes.
#[unsafe(no_mangle)]
pub extern "C" fn orni_planner_settings_default() -> OrniPlannerSettings {
    HybridSettings::default().into()
}

/// A small search, for a microcontroller.
#[unsafe(no_mangle)]
pub extern "C" fn orni_planner_settings_small() -> OrniPlannerSettings {
    HybridSettings::SMALL.into()
}

/// The default settings of a pilot.
#[unsafe(no_mangle)]
pub extern "C" fn orni_pilot_settings_default() -> OrniPilotSettings {
    let ReplanSettings { margin, work, .. } = ReplanSettings::default();
    OrniPilotSettings { margin, work }
}

impl From<HybridSettings> for OrniPlannerSettings {
    fn from(HybridSettings { bands, window, max_maneuvers, .. }: HybridSettings) -> Self {
        Self { bands, window, max_maneuvers, search_only: false }
    }
}

impl From<OrniPlannerSettings> for HybridSettings {
    fn from(given: OrniPlannerSettings) -> Self {
        let mut own = Self::default();
        (own.bands, own.window, own.max_maneuvers) =
            (given.bands, given.window, given.max_maneuvers);
        own
    }
}

impl From<OrniPilotSettings> for ReplanSettings {
    fn from(given: OrniPilotSettings) -> Self {
        let mut own = Self::default();
        (own.margin, own.work) = (given.margin, given.work);
        own
    }
}

/// Disturbances of an outdoor flight with good sensors: gusts of 0.3 m/s, and no latency or ripple.
#[unsafe(no_mangle)]
pub extern "C" fn orni_disturbances_default() -> OrniDisturbances {
    Disturbances::default().into()
}

macro_rules! same_fields {
    ($($field:ident),*) => {
        impl From<Disturbances> for OrniDisturbances {
            fn from(own: Disturbances) -> Self {
                Self { $($field: own.$field),* }
            }
        }

        impl From<OrniDisturbances> for Disturbances {
            fn from(given: OrniDisturbances) -> Self {
                let mut own = Self::default();
                $(own.$field = given.$field;)*
                own
            }
        }
    };
}

same_fields! {
    gust, gust_time, position_noise, velocity_noise, pitch_noise, pitch_rate_noise, tail_lag,
    mass_error, drag_error, latency, ripple
}

impl OrniBudget {
    /// Does `work` within this budget.
    ///
    /// # Safety
    /// Any `has_expired` must be safe to call with `context`.
    pub(crate) unsafe fn spend<T>(&self, work: impl FnOnce(Budget<'_>) -> Result<T>) -> Result<T> {
        match (self.work, self.has_expired) {
            (0, None) => work(Budget::default()),
            (steps, None) => work(Budget::work(steps)),
            // SAFETY: the caller's promise.
            (0, Some(ask)) => work(Budget::until(&|| unsafe { ask(self.context) })),
            _ => Err(Failure::Invalid("the budget has both work and has_expired; give only one")),
        }
    }
}
