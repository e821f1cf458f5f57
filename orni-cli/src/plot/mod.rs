//! SVG plots.

mod fan;
mod figure;
mod fit;
mod flight;
mod loss;
mod scene;
mod thin;

pub use fan::fan;
pub use fit::fit;
pub use flight::{flight, prediction};
pub use loss::losses;

type Point = (f64, f64);
