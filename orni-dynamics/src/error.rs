//! Why a vehicle cannot be modelled.

use orni_math::OutOfRange;

/// Why a vehicle cannot be modelled.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum VehicleError {
    /// A parameter is outside the range that the model supports.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// The pitching motion is so fast that no flight could be integrated in useful time.
    #[error(
        "pitch settles within {0:.4} m of flight, but the model needs at least 0.005 m; \
         check pitch_inertia (kg·m²), mass (kg) and the arms (m)"
    )]
    TooStiff(f64),
    /// Flapping could do more work than the power law charges for it.
    #[error(
        "power.flapping is {given} W/Hz³, so flapping could gain more energy than it draws; \
         it must be at least {least} for this wing"
    )]
    FreeEnergy {
        /// The vehicle's `power.flapping` (W/Hz³).
        given: f64,
        /// The least that is valid (W/Hz³), rounded up.
        least: f64,
    },
}

impl VehicleError {
    /// The key of the vehicle's file to look at first, such as `wing.area`.
    pub fn key(&self) -> &'static str {
        match self {
            Self::OutOfRange(range) => range.key,
            Self::TooStiff(_) => "pitch_inertia",
            Self::FreeEnergy { .. } => "power.flapping",
        }
    }

    /// `stiffness` is the fastest pitching mode's rate per airspeed (1/m).
    pub(crate) fn check_stiffness(stiffness: f64) -> Result<(), Self> {
        if stiffness <= 200.0 { Ok(()) } else { Err(Self::TooStiff(1.0 / stiffness)) }
    }

    pub(crate) fn check_power(given: f64, least: f64) -> Result<(), Self> {
        if given >= least {
            return Ok(());
        }
        // Three figures, rounded up so that the value in the message is itself valid.
        let shift = libm::pow(10.0, (2.0 - libm::floor(libm::log10(least))).max(0.0));
        Err(Self::FreeEnergy { given, least: libm::ceil(least * shift) / shift })
    }
}
