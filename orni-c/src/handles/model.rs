//! The one thing that the handles do differently for each model.

use alloc::borrow::Cow;

use orni::planner::{Flyer, Instruments, Ornithopter};
use orni::{AveragedModel, AveragedState, FlightModel, Problem, ProblemError};

use crate::error::Result;

pub(crate) trait BuiltIn: Ornithopter + Flyer {
    /// A mission as this model's problem. It allocates nothing.
    fn problem(mission: &Problem<AveragedState>) -> Result<Cow<'_, Problem<Self::State>>>;
}

impl BuiltIn for AveragedModel {
    fn problem(mission: &Problem<AveragedState>) -> Result<Cow<'_, Problem<AveragedState>>> {
        Ok(Cow::Borrowed(mission))
    }
}

impl BuiltIn for FlightModel {
    fn problem(mission: &Problem<AveragedState>) -> Result<Cow<'_, Problem>> {
        // The planner would refuse them too, but copying them for it would allocate.
        if !mission.waypoints.is_empty() {
            return Err(ProblemError::NeedsAveraged("waypoints").into());
        }
        let mut problem = Problem::new(Self::own_state(mission.start)?, mission.goal);
        (problem.site, problem.disturbances) = (mission.site.clone(), mission.disturbances);
        Ok(Cow::Owned(problem))
    }
}
