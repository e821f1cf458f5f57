//! A vehicle of either model.

use alloc::boxed::Box;

use orni::HybridPlanner;
use orni::dynamics::{Airframe, Flight, ModelExt, Segment, Wind};
use orni::planner::NeuralProposer;

use super::model::BuiltIn;
use super::planner::OrniPlanner;
use crate::error::{Failure, Result};
use crate::settings::OrniPlannerSettings;
use crate::state::{OrniFlight, OrniManeuver, OrniState};

/// A vehicle of the published or the averaged model. What is made from one does not need it again.
pub struct OrniVehicle(pub(crate) Box<dyn AnyVehicle>);

pub(crate) trait AnyVehicle: Send + Sync {
    fn planner(&self, settings: OrniPlannerSettings) -> Result<OrniPlanner>;

    fn planner_with(&self, proposer: &[u8], settings: OrniPlannerSettings) -> Result<OrniPlanner>;

    fn step(
        &self,
        flight: &OrniFlight,
        maneuver: OrniManeuver,
        elapsed: f64,
        wind: Wind<'_>,
    ) -> Result<OrniFlight>;

    #[cfg(feature = "files")]
    fn scenario(&self, path: &str) -> Result<orni::Problem<orni::AveragedState>>;
}

impl OrniVehicle {
    pub(crate) fn new(vehicle: impl Airframe<Model: BuiltIn>) -> Result<Self> {
        Ok(Self(Box::new(vehicle.model()?)))
    }
}

impl<M: BuiltIn> AnyVehicle for M {
    fn planner(&self, settings: OrniPlannerSettings) -> Result<OrniPlanner> {
        let planner = HybridPlanner::with_settings(*self.vehicle(), settings.into())?;
        Ok(OrniPlanner::new(planner, settings))
    }

    fn planner_with(&self, proposer: &[u8], settings: OrniPlannerSettings) -> Result<OrniPlanner> {
        let (proposer, vehicle) = (NeuralProposer::<M>::from_bytes(proposer)?, self.vehicle());
        let planner = if proposer.vehicle() == vehicle {
            // This never holds the built-in network as well, for which firmware has no room.
            HybridPlanner::from_proposer(proposer, settings.into())?
        } else if proposer.serves(vehicle) {
            HybridPlanner::with_settings(*vehicle, settings.into())?.with_proposer(proposer)
        } else {
            return Err(Failure::Invalid("the proposer learned from another vehicle"));
        };
        Ok(OrniPlanner::new(planner, settings))
    }

    fn step(
        &self,
        before: &OrniFlight,
        maneuver: OrniManeuver,
        elapsed: f64,
        wind: Wind<'_>,
    ) -> Result<OrniFlight> {
        let mut flight = Flight::new(self, M::own_state(before.state.into())?).with_wind(wind);
        let (from, maneuver) = (flight.motion(), maneuver.to_model::<M>());
        flight.resume(maneuver, elapsed, |_| Ok::<_, Failure>(()))?;
        let (to, duration) = (flight.motion(), maneuver.duration());
        Ok(OrniFlight {
            time: before.time + duration,
            state: OrniState::of(flight.state()),
            ground_velocity: self.ground_velocity(&to, wind).into(),
            energy: before.energy + self.energy(&from, &to, &maneuver.control(), duration),
        })
    }

    #[cfg(feature = "files")]
    fn scenario(&self, path: &str) -> Result<orni::Problem<orni::AveragedState>> {
        let orni::Problem { start, goal, site, waypoints, disturbances, .. } =
            orni::planner::load_scenario(path, self.vehicle())?;
        let mut mission = orni::Problem::new(start.into(), goal);
        (mission.site, mission.waypoints, mission.disturbances) = (site, waypoints, disturbances);
        Ok(mission)
    }
}
