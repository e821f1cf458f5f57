//! The record of what a planning call tried.

use orni_optim::Summary;
use orni_trajectory::{Fault, Route};
use serde::Serialize;

/// Where a guess came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// A few words for it.
    pub name: &'static str,
    /// The route of a plan that comes of it.
    pub route: Route,
}

impl Source {
    pub(crate) const fn network(name: &'static str) -> Self {
        Self { name, route: Route::Network }
    }

    pub(crate) const fn search(name: &'static str) -> Self {
        Self { name, route: Route::Search }
    }
}

/// One guess, and what refining and verifying it gave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// Where the guess came from.
    pub source: Source,
    /// Why the solver stopped, and after how many iterations.
    pub solver: Summary,
    /// What it cost, with the making of the guess, in the steps of [`Budget::work`](crate::Budget::work).
    pub work: u64,
    /// Why it does not reach the goal, if it does not.
    pub fault: Option<Fault>,
    /// Its energy (J).
    pub energy: f64,
    /// Its miss (m).
    pub miss: f64,
}
