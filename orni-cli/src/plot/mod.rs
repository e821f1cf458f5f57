//! SVG plots.

mod envelope;
mod fan;
mod figure;
mod fit;
mod flight;
mod loss;
mod outline;
mod scene;
mod site;
mod thin;
mod trace;

pub use envelope::{envelope, glides};
pub use fan::fan;
pub use fit::fit;
pub use flight::{flight, prediction};
pub use loss::losses;

type Point = (f64, f64);
